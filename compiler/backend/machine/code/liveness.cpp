#include "compiler/backend/machine/code/liveness.h"

#include <algorithm>

#include "compiler/backend/error.h"

namespace r600cl::backend::machine {

Structure::Structure(const Code& code)
    : regions_{{.end = code.size()}}, region_at_(code.size()), block_at_(code.size()) {
  u32 current = 0;
  u32 block = 0;
  for (u32 position = 0; position < code.size(); ++position) {
    const Kind kind = code[position].kind;
    const u32 entry = kind == Kind::Else ? regions_[current].entry : position;
    if (kind == Kind::Else || kind == Kind::EndIf || kind == Kind::EndLoop) {
      regions_[current].end = position;
      current = regions_[current].parent;
    }
    region_at_[position] = current;
    if (kind == Kind::If || kind == Kind::Else || kind == Kind::Loop) {
      regions_.push_back({.opened_by = kind,
                          .parent = current,
                          .depth = regions_[current].depth + 1,
                          .loop_depth = regions_[current].loop_depth + (kind == Kind::Loop ? 1 : 0),
                          .entry = entry,
                          .begin = position});
      current = static_cast<u32>(regions_.size() - 1);
    }
    block_at_[position] = block;
    if (code[position].is_control()) block = position + 1;
  }
}

Uses::Uses(const Code& code) : definitions_(code.value_count(), kNone) {
  Lists<u32>::Entries entries;
  entries.reserve(2 * code.instructions.size());
  for (u32 position = 0; position < code.size(); ++position) {
    for_each_read(code[position], [&](Value value) { entries.emplace_back(value.id, position); });
    for (const Value result : code[position].results) definitions_[result.id] = position;
  }
  uses_ = {code.value_count(), entries};
}

namespace {

// A use inside a loop that does not define the value counts as one at the loop's end.
u32 lifted(const Structure& structure, u32 use, u32 defining_region) {
  const u32 loop_depth = structure[defining_region].loop_depth;
  for (u32 region = structure.region_at(use); structure[region].loop_depth > loop_depth;
       region = structure[region].parent) {
    use = structure[region].end;
  }
  return use;
}

}  // namespace

// Walks outwards from the last use. Coming out of an else branch, the value was not needed after
// that if, so in the then branch it is dead after its last use there.
Liveness::Liveness(const Code& code)
    : structure(code), uses(code), size_(code.size()), value_count_(code.value_count()) {
  Lists<Segment>::Entries entries;
  entries.reserve(value_count_);
  for (u32 id = 0; id < value_count_; ++id) {
    const u32 start = uses.definition({id});
    if (start == kNone) continue;
    std::span<const u32> earlier = uses.of({id});
    if (earlier.empty()) {
      entries.push_back({id, {start, start + 1}});
      continue;
    }
    const u32 defining_region = structure.region_at(start);
    if (earlier.front() <= start || earlier.back() > structure[defining_region].end) {
      throw InternalError("liveness: a value is read where its definition may not have run");
    }
    u32 end = lifted(structure, earlier.back(), defining_region);
    for (u32 at = structure.region_at(end); at != defining_region;) {
      const Region& region = structure[at];
      at = region.parent;
      if (region.opened_by != Kind::Else) continue;
      entries.push_back({id, {region.begin, end}});
      while (!earlier.empty() && earlier.back() > region.begin) {
        earlier = earlier.first(earlier.size() - 1);
      }
      end = region.entry;
      if (!earlier.empty() && earlier.back() > region.entry) {
        end = lifted(structure, earlier.back(), defining_region);
        at = structure.region_at(end);
      }
    }
    entries.push_back({id, {start, end}});
  }
  segments_ = {value_count_, entries};
}

std::vector<i32> Liveness::pressure() const {
  std::vector<i32> changes(size_ + 1);
  for (u32 id = 0; id < value_count_; ++id) {
    for (const Segment segment : segments({id})) {
      ++changes[segment.start];
      --changes[segment.end];
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

u32 Liveness::peak_pressure() const { return std::ranges::max(pressure()); }

}  // namespace r600cl::backend::machine
