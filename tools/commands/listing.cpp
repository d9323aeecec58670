#include "tools/commands/listing.h"

#include <fmt/format.h>

#include "compiler/binary/listing.h"
#include "tools/common/files.h"
#include "tools/common/report.h"
#include "tools/common/usage_error.h"

namespace r600cl::tool {

std::span<const compiler::Kernel> chosen_kernels(const compiler::Program& program,
                                                 const std::string& name) {
  if (name.empty()) return program.kernels;
  if (const compiler::Kernel* kernel = program.find_kernel(name)) return {kernel, 1};
  std::string names;
  for (const compiler::Kernel& kernel : program.kernels)
    names += (names.empty() ? "" : ", ") + kernel.name;
  throw UsageError(fmt::format("'{}' is no kernel of this program, which has {}", name,
                               names.empty() ? "none" : names));
}

void print_listing(const compiler::Program& program, const std::string& kernel_name, bool as_json) {
  const hw::Chip& chip = hw::chip_of(program.family);
  Json records = Json::array();
  std::string text;
  for (const compiler::Kernel& kernel : chosen_kernels(program, kernel_name)) {
    for (const compiler::Variant& variant : kernel.variants) {
      records.push_back({{"name", kernel.name},
                         {"largest_group", variant.max_work_group_size},
                         {"assumes_disjoint_buffers", variant.assumes_disjoint_buffers},
                         {"assumes_usual_values", !variant.assumptions.empty()},
                         {"registers", variant.gprs},
                         {"listing", compiler::listing_of(variant, chip, program.sources)}});
    }
    text += compiler::listing_of(kernel, chip, program.sources);
  }
  write_file("-", as_json ? json_text({{"chip", chip.name}, {"kernels", records}}) : text);
}

}  // namespace r600cl::tool
