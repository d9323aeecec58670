#include "compiler/backend/machine/schedule/dependences.h"

#include <algorithm>
#include <unordered_map>

namespace r600cl::backend::machine {
namespace {

std::vector<Step> find_steps(const Code& code) {
  std::vector<Step> steps;
  for (u32 position = 0; position < code.size(); ++position) {
    const Instruction& instruction = code[position];
    if (instruction.in_alu_group()) continue;
    const bool continues = !steps.empty() && steps.back().end == position &&
                           (instruction.is_control() ? code[position - 1].is_control()
                                                     : instruction.kind == code[position - 1].kind);
    if (!continues) steps.push_back({position});
    steps.back().end = position + 1;
  }
  steps.push_back({code.size(), code.size()});
  return steps;
}

}  // namespace

Dependences::Dependences(const Code& code, const Liveness& liveness)
    : steps(find_steps(code)),
      predecessor_count(code.size()),
      deadline(code.size(), kNone),
      height(code.size(), 1),
      shares_location(code.value_count()),
      clobbers_other_path(code.value_count()) {
  find_edges(code, liveness);
  find_deadlines(code);
  Lists<u32>::Entries due;
  for (u32 position = 0; position < code.size(); ++position) {
    if (code[position].in_alu_group()) due.emplace_back(deadline[position], position);
  }
  work = {static_cast<u32>(steps.size()), due};
}

void Dependences::find_edges(const Code& code, const Liveness& liveness) {
  std::vector<u32> residents(size_t{code.register_count()} * hw::kChannels);
  for (const Instruction& instruction : code.instructions) {
    for (const Value result : instruction.results) ++residents[code.location(result).index()];
  }

  struct Accesses {
    u32 writer = kNone;
    u32 needed_until = 0;
    std::vector<u32> readers;
  };
  std::unordered_map<u32, Accesses> shared;
  std::vector<u32> definitions(code.value_count());
  Lists<u32>::Entries edges;
  Lists<u32>::Entries overwritten;
  const auto order = [&](u32 before, u32 after) {
    if (before == kNone) return;
    edges.emplace_back(before, after);
    ++predecessor_count[after];
  };
  u32 last_local = kNone;  // local memory is used in program order, and only where the program does
  u32 last_boundary = kNone;  // the clock is read between the same barriers and branches
  std::vector<u32> clock_reads;
  for (u32 position = 0; position < code.size(); ++position) {
    const Instruction& instruction = code[position];
    for_each_read(instruction, [&](Value value) {
      order(definitions[value.id], position);
      if (shares_location[value.id])
        shared[code.location(value).index()].readers.push_back(position);
    });
    for (const Value result : instruction.results) {
      definitions[result.id] = position;
      if (residents[code.location(result).index()] < 2) continue;
      shares_location[result.id] = true;
      Accesses& accesses = shared[code.location(result).index()];
      clobbers_other_path[result.id] = accesses.needed_until > position;
      accesses.needed_until = std::max(accesses.needed_until, liveness.end(result));
      order(std::exchange(accesses.writer, position), position);
      for (const u32 reader : std::exchange(accesses.readers, {})) {
        if (reader != position) overwritten.emplace_back(position, reader);
      }
    }
    if (instruction.kind == Kind::Lds || instruction.kind == Kind::Barrier ||
        instruction.is_control()) {
      order(std::exchange(last_local, position), position);
    }
    if (instruction.reads_clock()) {
      order(last_boundary, position);
      clock_reads.push_back(position);
    } else if (instruction.kind == Kind::Barrier || instruction.is_control()) {
      for (const u32 read : std::exchange(clock_reads, {})) order(read, position);
      last_boundary = position;
    }
  }
  successors = {code.size(), edges};
  readers = {code.size(), overwritten};
}

// Backwards: work is due when its earliest successor is, and at the end of its block at the latest.
void Dependences::find_deadlines(const Code& code) {
  auto step = static_cast<u32>(steps.size() - 1);
  u32 block_end = step;
  const auto require = [&](u32 position, u32 by, u32 groups) {
    if (by < deadline[position]) height[position] = 0;
    deadline[position] = std::min(deadline[position], by);
    if (by == deadline[position]) height[position] = std::max(height[position], groups);
  };
  for (u32 position = code.size(); position-- > 0;) {
    const Instruction& instruction = code[position];
    if (instruction.in_alu_group()) {
      const u32 latency = instruction.kind == Kind::Lds && !instruction.results.empty() ? 2 : 1;
      require(position, block_end, latency);
      for (const u32 successor : successors[position]) {
        require(position, deadline[successor], height[successor] + latency);
      }
    } else {
      if (position < steps[step].begin) --step;
      if (instruction.is_control()) block_end = step;
      deadline[position] = step;
      height[position] = 0;
    }
    for (const u32 reader : readers[position]) {
      require(reader, deadline[position], height[position]);
    }
  }
}

u32 Dependences::edges_between(u32 before, u32 after) const {
  return static_cast<u32>(std::ranges::equal_range(successors[before], after).size());
}

}  // namespace r600cl::backend::machine
