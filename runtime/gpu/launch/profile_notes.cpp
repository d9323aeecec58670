#include "runtime/gpu/launch/profile_notes.h"

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/ranges.h>
#include <unistd.h>

#include "support/profile_notes.h"
#include "support/record_log.h"
#include "support/settings.h"

namespace r600cl::runtime {
namespace {

using compiler::Variant;

std::string notes_path() { return settings().sim_profile + std::string(profile_notes::kSuffix); }

// Writes it unless this process has done so before. Returns its id.
std::string note(const char* kind, Record texts) {
  size_t hash = 0;
  for (const std::string& text : texts) hash = hash * 31 + std::hash<std::string>()(text);
  std::string id = fmt::format("{}{:x}", profile_notes::kIdMark, hash);

  static std::mutex mutex;
  static auto* const written = new std::set<size_t>;  // launches may follow exit handlers
  const std::lock_guard lock(mutex);
  if (written->insert(hash).second) {
    texts.insert(texts.begin(), {kind, id});
    append_record(notes_path(), texts);
  }
  return id;
}

template <class T>
std::string bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

std::string name_of(const Launch& launch) {
  const Variant& variant = *launch.variant;
  std::string name = variant.assumes_disjoint_buffers ? "disjoint" : "general";
  if (!variant.assumptions.empty()) name = "usual";
  if (launch.kernel->part) name = launch.kernel->part->description;
  return variant.is_preemptible ? name + ", preemptible" : name;
}

std::string why_unmet(const Variant& variant, const Launch& launch) {
  const compiler::ParameterAssumption& assumed = *std::ranges::find_if_not(
      variant.assumptions, [&](const auto& each) { return each.holds(launch.parameters); });
  std::string what = "a size or an offset of the launch";
  for (const compiler::Argument& argument : launch.kernel->arguments) {
    if (assumed.dword * sizeof(u32) - argument.offset < argument.size) {
      what = fmt::format("argument '{}'", argument.name);
    }
  }
  const u32 value = launch.parameters[assumed.dword];
  if (value % assumed.alignment != 0) {
    return fmt::format("{} is {}, not a multiple of {}", what, static_cast<i32>(value),
                       assumed.alignment);
  }
  return fmt::format("{} is {}, outside the usual {} to {}", what, static_cast<i32>(value),
                     assumed.min, assumed.max);
}

std::string explain(Objection objection, const Variant& variant, const Launch& launch) {
  switch (objection) {
    case Objection::OverlappingBuffers: return "a written buffer overlaps another";
    case Objection::UnmetAssumption: return why_unmet(variant, launch);
    case Objection::TooManyRegisters:
      return fmt::format("code with more registers takes work-groups of up to {}",
                         variant.max_work_group_size);
    case Objection::NoRoomForMarks:
      return "local memory has no room left to track work-items that end early";
    case Objection::NotProvenShort: return "the launch is not proven to be short";
  }
  return {};
}

std::string why_no_faster(const Launch& launch) {
  std::vector<std::string> reasons;
  if (!launch.why_untuned.empty())
    reasons.push_back(fmt::format("not tuned: {}", launch.why_untuned));
  for (size_t i = 0; i < launch.objections.size(); ++i) {
    std::string reason = explain(launch.objections[i], launch.kernel->variants[i], launch);
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(std::move(reason));
  }
  return fmt::to_string(fmt::join(reasons, "; "));
}

}  // namespace

void note_for_profile(Launch& launch, const compiler::Program& program,
                      const compiler::LaunchHeader& whole) {
  static const bool is_wanted =
      !settings().sim_profile.empty() && ::access(notes_path().c_str(), W_OK) == 0;
  if (!is_wanted) return;

  Record code{"", ""};
  for (const compiler::SourceFile& file : program.sources) {
    code.push_back(note("source", {file.name, file.text}));
  }
  std::vector<u32> local;
  for (u32 axis = 0; axis < whole.work_dim; ++axis)
    local.push_back(whole.dimensions[axis].local_size);
  const std::span global = std::span(whole.global_size).first(whole.work_dim);
  for (Launch* part = &launch; part != nullptr; part = part->next_part.get()) {
    code[0] = bytes_of(part->variant->code);
    code[1] = bytes_of(part->variant->lines);
    part->label = note("launch", {part->kernel->name, fmt::to_string(fmt::join(global, " x ")),
                                  fmt::to_string(fmt::join(local, " x ")), name_of(*part),
                                  why_no_faster(*part), note("code", code)});
  }
}

}  // namespace r600cl::runtime
