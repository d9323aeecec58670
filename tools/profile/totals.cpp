#include "tools/profile/totals.h"

#include <cmath>

#include "hardware/roofline.h"
#include "support/source_text.h"
#include "tools/profile/line_costs.h"
#include "tools/profile/notes.h"

namespace r600cl::tool {
namespace {

// These describe a dispatch. A kernel's are those of its longest; all other numbers add up.
bool is_property(const std::string& key) {
  return key == "registers" || key == "wavefronts_per_simd";
}

class KernelTotal {
 public:
  void add(const Json& dispatch, const Notes::Launch* launch) {
    const auto cycles = dispatch.at("cycles").get<u64>();
    const bool is_longest = cycles >= longest_cycles_;
    longest_cycles_ = std::max(longest_cycles_, cycles);
    for (const auto& [key, value] : dispatch.items()) {
      if (value.is_number() && !is_property(key)) {
        record_[key] = record_.value(key, u64{0}) + value.get<u64>();
      } else if (is_longest && key != "runs") {
        record_[key] = value;
      }
    }
    if (launch == nullptr) return;

    const auto nanoseconds = dispatch.at("nanoseconds").get<double>();
    Json& kind = kinds_.try_emplace(launch->kind.dump(), launch->kind).first->second;
    kind["launches"] = kind.value("launches", u64{0}) + dispatch.at("launches").get<u64>();
    kind["microseconds"] = kind.value("microseconds", 0.0) + nanoseconds / 1000;

    CodeTotal& total = by_code_[{launch->code, dispatch.at("bound")}];
    const auto runs = dispatch.value("runs", std::vector<u64>());
    total.runs.resize(runs.size());
    std::ranges::transform(runs, total.runs, total.runs.begin(), std::plus());
    total.nanoseconds += nanoseconds;
  }

  Json finish(const Notes& notes) && {
    const hw::Chip& chip = *hw::find_chip(record_["chip"].get<std::string>());
    const double operations = number("slots") * chip.wave_lanes;
    const double bytes = number("read_bytes") + number("written_bytes");
    const double least_cycles = std::max(operations / hw::peak_operations_per_cycle(chip),
                                         bytes / hw::peak_bytes_per_cycle(chip));
    record_["slots_per_group"] = number("slots") / std::max(number("groups"), 1.0);
    record_["microseconds"] = number("nanoseconds") / 1000;
    record_["operations_per_byte"] = operations / std::max(bytes, 1.0);
    record_["operations_per_nanosecond"] = operations / std::max(number("nanoseconds"), 1.0);
    record_["roofline_percent"] = 100 * least_cycles / std::max(number("cycles"), 1.0);

    std::vector<Json> kinds;
    for (auto& [_, kind] : kinds_) kinds.push_back(std::move(kind));
    record_["launch_kinds"] = sorted_by("microseconds", std::move(kinds));
    record_["lines"] = sorted_by("percent", lines(notes, hw::isa_of(chip)));
    return std::move(record_);
  }

  static Json sorted_by(const char* key, std::vector<Json> records) {
    std::ranges::stable_sort(records, std::greater(),
                             [&](const Json& record) { return record[key].get<double>(); });
    return records;
  }

 private:
  struct CodeTotal {
    std::vector<u64> runs;
    double nanoseconds = 0;
  };

  double number(const char* key) const { return record_.at(key).get<double>(); }

  std::vector<Json> lines(const Notes& notes, hw::Isa isa) const {
    LineCosts all;
    for (const auto& [key, total] : by_code_) {
      const Notes::Code& code = notes.codes.at(key.first);
      const auto program = std::get<hw::Program>(hw::decode_program(code.words, isa));
      for (const auto& [line, cost] :
           line_costs(program, code.lines, total.runs, key.second, total.nanoseconds)) {
        if (line) all[line].add(cost);
      }
    }
    std::map<u32, std::vector<std::string_view>> texts;
    std::vector<Json> records;
    for (const auto& [line, cost] : all) {
      const compiler::SourceFile& file = notes.sources[line.file];
      std::vector<std::string_view>& text = texts[line.file];
      if (text.empty()) text = split_lines(file.text);
      records.push_back(
          {{"file", printable(file.name)},
           {"source", line.file},
           {"line", line.number},
           {"text", line.number <= text.size() ? excerpt_of(text[line.number - 1]) : ""},
           {"percent", 100 * cost.nanoseconds / std::max(number("nanoseconds"), 1.0)},
           {"groups", std::llround(cost.alu_groups)},
           {"fetches", std::llround(cost.fetches)},
           {"stores", std::llround(cost.stores)}});
    }
    return records;
  }

  Json record_ = Json::object();
  u64 longest_cycles_ = 0;
  std::map<std::string, Json> kinds_;
  std::map<std::pair<std::string, std::string>, CodeTotal> by_code_;  // and by bound
};

}  // namespace

Profile read_profile(std::istream& counts, std::istream& notes_log) {
  Notes notes = read_notes(notes_log);
  std::map<std::pair<std::string, std::string>, KernelTotal> totals;
  // A command that was killed may leave half a line.
  for (std::string line; std::getline(counts, line) && !counts.eof();) {
    Json dispatch = Json::parse(line);
    const auto noted = notes.launches.find(dispatch.at("name"));
    const Notes::Launch* launch = noted != notes.launches.end() ? &noted->second : nullptr;
    if (launch != nullptr) dispatch["name"] = launch->kernel;
    totals[{dispatch.at("name"), dispatch.at("chip")}].add(dispatch, launch);
  }
  std::vector<Json> kernels;
  for (auto& [_, total] : totals) kernels.push_back(std::move(total).finish(notes));
  return {.kernels = KernelTotal::sorted_by("nanoseconds", std::move(kernels)),
          .sources = std::move(notes.sources)};
}

}  // namespace r600cl::tool
