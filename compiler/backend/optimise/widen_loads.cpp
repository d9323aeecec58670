// Load widening: a block's loads of nearby bytes or shorts read whole dwords, which merge_loads
// then reads four at a time. A fetch costs as much as twenty ALU slots.
//
//   a = p[0]; b = p[5]; c = p[9]   =>   (x, y, z) = dwords at p
//                                       a = x & 255; b = y >> 8 & 255; c = z >> 8 & 255
//
// Where p's alignment is not known, the dwords are those around it, and BYTE_ALIGN_INT shifts them
// into place. Each dword that is read has a byte that the program reads, or lies between two that
// do, so it is in the same buffer; and nothing writes that.
#include <map>
#include <set>

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using ir::literal;
using ir::Operand;

constexpr i64 kDword = 4;
constexpr i64 kFetchBytes = 16;
constexpr i64 kMaxGap = 8;
constexpr i64 kMaxBytes = 128;

// Loads of one base that lie close together.
struct Run {
  std::vector<size_t> loads;  // their positions
  ir::Access access;
  Operand base;
  i64 start = 0;
  i64 end = 0;
  bool is_aligned = false;  // base + start is a multiple of four
  std::vector<Operand> dwords{};
};

class Widener {
 public:
  Widener(ir::Function& function, const Values& values, ir::Block& block)
      : function_(function), values_(values), code_(block.instructions) {}

  void run() {
    std::map<std::pair<u32, Operand>, std::multimap<i64, size_t>> chains;
    for (size_t position = 0; position < code_.size(); ++position) {
      const auto* load = code_[position].as<ir::Load>();
      if (load == nullptr || load->access.space != ir::Space::Global || !load->access.read_only ||
          load->access.element_bytes == kDword || code_[position].results.size() != 1)
        continue;
      const Footprint place(code_[position]);
      chains[{place.access.object, place.base}].emplace(place.start(), position);
    }
    for (const auto& [_, chain] : chains) find_runs(chain);
    if (!runs_.empty()) rewrite();
  }

 private:
  // An offset at which the base gives a multiple of four.
  std::optional<i64> aligned_offset(const std::multimap<i64, size_t>& chain) const {
    for (const auto& [offset, position] : chain) {
      const Footprint place(code_[position]);
      if (place.access.alignment >= kDword) return offset;
      if (values_.known(place.base).trailing_zeros() >= 2) return 0;
    }
    return std::nullopt;
  }

  void find_runs(const std::multimap<i64, size_t>& chain) {
    const std::optional<i64> aligned = aligned_offset(chain);
    std::optional<Run> run;
    for (const auto& [offset, position] : chain) {
      const Footprint place(code_[position]);
      if (run && (offset - run->end >= kMaxGap || place.end() - run->start > kMaxBytes))
        keep_if_faster(*std::exchange(run, std::nullopt));
      if (!run) {
        const i64 start = aligned ? offset - ((offset - *aligned) & (kDword - 1)) : offset;
        run = Run{{}, place.access, place.base, start, start, aligned.has_value()};
      }
      run->loads.push_back(position);
      run->end = std::max(run->end, place.end());
    }
    keep_if_faster(*run);
  }

  // Four elements of an aligned dword can share a fetch as they are.
  void keep_if_faster(const Run& run) {
    std::set<i64> fetches;
    for (const size_t position : run.loads) {
      const Footprint place(code_[position]);
      const i64 offset = place.start() - run.start;
      if (offset % place.bytes != 0) return;
      fetches.insert(run.is_aligned ? offset / kDword : offset);
    }
    const i64 bytes = run.end - run.start;
    if (divide_up(bytes, kFetchBytes) + (run.is_aligned ? 0 : 2) < std::ssize(fetches))
      runs_.push_back(run);
  }

  static void load_dwords(const ir::Builder& b, Run& run) {
    const auto load = [&](Operand base, i64 offset) {
      ir::Access access = run.access;
      access.element_bytes = access.alignment = kDword;
      access.offset = offset;
      return Operand(b.emit(ir::Load{access}, {base}, 1)[0]);
    };
    const i64 count = divide_up(run.end - run.start, kDword);
    if (run.is_aligned) {
      for (i64 i = 0; i < count; ++i) run.dwords.push_back(load(run.base, run.start + i * kDword));
      return;
    }
    const auto dword_of = [&](Operand byte) { return b.bit_and(byte, literal(-kDword)); };
    const Operand first = b.add(run.base, literal(run.start));
    const Operand around = dword_of(first);
    for (i64 i = 0; i < count; ++i) run.dwords.push_back(load(around, i * kDword));
    // The last byte lies in the last of those or in the next, which may be beyond the buffer.
    const bool may_spill_over = (run.end - run.start) % kDword != 1;
    run.dwords.push_back(may_spill_over ? load(dword_of(b.add(run.base, literal(run.end - 1))), 0)
                                        : ir::kFalse);
    for (i64 i = 0; i < count; ++i)
      run.dwords[i] = b.alu(hw::AluOp::ByteAlignInt, run.dwords[i + 1], run.dwords[i], first);
  }

  void rewrite() {
    std::vector<Run*> run_at(code_.size());
    for (Run& run : runs_) {
      for (const size_t position : run.loads) run_at[position] = &run;
    }
    ir::Region result;
    const ir::Builder b(function_, result);
    for (size_t position = 0; position < code_.size(); ++position) {
      const ir::Instruction& instruction = code_[position];
      function_.origin = instruction.origin;
      Run* const run = run_at[position];
      if (run == nullptr) {
        b.append(instruction);
        continue;
      }
      if (run->dwords.empty()) load_dwords(b, *run);
      const Footprint place(instruction);
      const i64 offset = place.start() - run->start;
      b.define(instruction.results[0],
               b.extract(run->dwords[offset / kDword], offset % kDword * 8, place.bytes * 8,
                         instruction.as<ir::Load>()->sign_extend));
    }
    code_ = std::get<ir::Block>(std::move(result.front())).instructions;
  }

  ir::Function& function_;
  const Values& values_;
  std::vector<ir::Instruction>& code_;
  std::vector<Run> runs_;
};

}  // namespace

void widen_loads(ir::Function& function) {
  const Values values(function);
  ir::for_each_block(function.body,
                     [&](ir::Block& block) { Widener(function, values, block).run(); });
}

}  // namespace r600cl::backend
