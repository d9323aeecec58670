#include <filesystem>
#include <iomanip>
#include <sstream>

#include <fmt/format.h>

#include "compiler/client/compiler.h"
#include "hardware/timing.h"
#include "support/log.h"
#include "tools/commands/commands.h"
#include "tools/commands/listing.h"
#include "tools/common/chips.h"
#include "tools/common/files.h"
#include "tools/common/report.h"

namespace r600cl::tool {
namespace {

std::string build_options(const CompileOptions& options) {
  std::ostringstream text;
  for (const std::string& word : options.preprocessor_options) text << ' ' << std::quoted(word);
  for (const std::string& option : options.build_options) text << ' ' << std::quoted(option);
  return text.str();
}

Json statistics(const compiler::Kernel& kernel, const hw::Chip& chip, u32 wanted_group_size) {
  const auto [x, y, z] = kernel.required_work_group_size;
  const u32 group_size =
      std::min(x != 0 ? x * y * z : wanted_group_size, kernel.max_work_group_size());
  const compiler::Variant& variant = *kernel.best_variant(group_size);
  const compiler::StaticCounts& counts = variant.counts;
  const hw::WorkGroupFootprint footprint{group_size, variant.gprs, variant.stack_size,
                                         kernel.local_bytes};
  return {{"name", kernel.name},
          {"groups", counts.alu_groups},
          {"slots", counts.alu_slots},
          {"slots_per_group", 1.0 * counts.alu_slots / std::max(counts.alu_groups, 1U)},
          {"fetches", counts.fetches},
          {"registers", variant.gprs},
          {"spills", variant.spills},
          {"private_bytes", variant.private_bytes},
          {"local_bytes", kernel.local_bytes},
          {"group_size", group_size},
          {"wavefronts_per_simd", hw::occupancy(chip, footprint)}};
}

void print_statistics(const compiler::Program& program, const CompileOptions& options) {
  const hw::Chip& chip = hw::chip_of(program.family);
  Json records = Json::array();
  for (const compiler::Kernel& kernel : chosen_kernels(program, options.kernel)) {
    records.push_back(statistics(kernel, chip, options.group_size));
  }
  const std::vector<Column> columns = {
      {"Kernel", "name"},
      {"ALU groups", "groups"},
      {fmt::format("Slots of {}", chip.alu_slots()), "slots_per_group"},
      {"Fetches", "fetches"},
      {"Registers", "registers"},
      {"Spills", "spills"},
      {"Private bytes", "private_bytes"},
      {"Local bytes", "local_bytes"},
      {"Work-group", "group_size"},
      {"Wavefronts/SIMD", "wavefronts_per_simd"}};
  write_file("-", options.json ? json_text({{"chip", chip.name}, {"kernels", records}})
                               : table_text(columns, records));
}

}  // namespace

int compile(const CompileOptions& options) {
  if (std::error_code missing; std::filesystem::equivalent(options.file, options.output, missing)) {
    throw UsageError("-o would overwrite the source, " + options.file);
  }
  const hw::Family family = chosen_chip(options.chip).family;
  const compiler::BuildResult result =
      compiler::build(read_file(options.file), build_options(options), family,
                      options.file == "-" ? "input.cl" : options.file, compiler::Annotation::Lines);
  if (result.status == compiler::BuildStatus::InvalidOptions) {
    throw UsageError(result.log.substr(0, result.log.find_last_not_of('\n') + 1));
  }
  log_listing(result.log);
  if (!result.ok()) return 1;
  chosen_kernels(*result.program, options.kernel);  // refuse a wrong name before writing

  if (!options.output.empty()) {
    write_file(options.output, std::string(result.binary.begin(), result.binary.end()));
  }
  if (options.stats || (options.json && !options.output.empty())) {
    print_statistics(*result.program, options);
  } else if (options.output.empty()) {
    print_listing(*result.program, options.kernel, options.json);
  }
  return 0;
}

}  // namespace r600cl::tool
