// Spills take whole rows of the private buffer, after the function's own (compiler/abi/abi.h).
// Each quarter of such a row holds one dword of every work-item, so that accesses coalesce.
//
// They are stored with an acknowledgement and read uncached. A WAIT_ACK comes before a reload of a
// dword that is still being written, before it is written again, and before control leaves a block
// that has stored any.
#include "compiler/backend/machine/registers/spill_memory.h"

#include <algorithm>
#include <cstddef>
#include <queue>
#include <set>

#include <fmt/format.h>

#include "compiler/abi/abi.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/header.h"

namespace r600cl::backend::machine {
namespace {

using hw::AluOp;

constexpr u32 kRowShift = std::countr_zero(compiler::kPrivateRowBytes);
static_assert(compiler::kPrivateBufferBudget / 4 < 1 << 24, "24-bit multiplies suffice");

// One buffer is written through one path only.
ir::Rat store_for(const Code& code) {
  const bool complete = std::ranges::any_of(code.instructions, [](const Instruction& instruction) {
    const auto* rat = std::get_if<ir::Rat>(&instruction.operation);
    return rat != nullptr && rat->rat == compiler::kPrivateRat && !rat->cacheless;
  });
  const hw::RatOp raw = code.chip->is_cayman() ? hw::RatOp::StoreDword : hw::RatOp::StoreRaw;
  return {complete ? hw::RatOp::StoreTyped : raw, compiler::kPrivateRat, !complete, true};
}

class Writer {
 public:
  explicit Writer(Code& code) : code_(code), store_(store_for(code)) {
    const auto input = [&](u32 index) { return code[index].results[0]; };
    const auto fold = [&](Operand high, ir::Operand radix, Operand low) {
      return add(AluOp::MulAddUint24, {high, radix, low});
    };
    const Value item =
        fold(fold(input(2), header::local_size(1), input(1)), header::local_size(0), input(0));
    const Value row = fold(input(5), header::kDispatchWorkGroupsY, input(4));
    const Value work_group = fold(row, header::kDispatchWorkGroupsX, input(3));
    const Value place = fold(work_group, header::kWorkGroupSize, item);
    const ir::Operand stride = header::kPrivateStride;
    dwords_ = {place, add(AluOp::LshrInt, {stride, ir::literal(kRowShift)})};
    bytes_ = {add(AluOp::LshlInt, {place, ir::literal(2)}),
              add(AluOp::LshrInt, {stride, ir::literal(kRowShift - 2)})};
  }

  void move_to(u32 position) {
    flush_loads();
    before_ = position;
  }

  void store(u32 dword, Operand value) {
    flush_loads();
    if (unfinished_.contains(dword)) wait();
    insertions.push_back({before_, {Kind::Store, store_, {locate(dwords_, dword), value}, {}}});
    unfinished_.insert(dword);
  }

  // Loads follow all their addresses, and so share a clause.
  void load(u32 dword, Value result) {
    if (unfinished_.contains(dword)) wait();
    const ir::Fetch fetch{.resource = compiler::kPrivateResource};
    loads_.push_back({Kind::Fetch, fetch, {locate(bytes_, dword)}, {result}});
  }

  void wait() {
    if (!unfinished_.empty())
      insertions.push_back({before_, {.kind = Kind::WaitAck, .operation = ir::WaitAck{}}});
    unfinished_.clear();
  }

  std::vector<Code::Insertion> insertions;

 private:
  struct Layout {
    Value place;   // of the work-item in a quarter
    Value stride;  // from one quarter to the next
  };

  Value add(AluOp op, const Operands& operands) {
    insertions.push_back({before_, alu(op, code_.new_value(), operands)});
    return insertions.back().instruction.results[0];
  }

  Value locate(const Layout& layout, u32 dword) {
    const u32 quarter = code_.private_bytes / 4 + dword;
    return add(AluOp::MulAddUint24, {layout.stride, ir::literal(quarter), layout.place});
  }

  void flush_loads() {
    for (const Instruction& load : loads_) insertions.push_back({before_, load});
    loads_.clear();
  }

  Code& code_;
  const ir::Rat store_;
  u32 before_ = kInputs;
  Layout dwords_;
  Layout bytes_;
  std::set<u32> unfinished_;
  std::vector<Instruction> loads_;
};

}  // namespace

u32 SpillMemory::new_slot(u32 position) {
  slots_.push_back({position, position});
  return static_cast<u32>(slots_.size() - 1);
}

void SpillMemory::keep(u32 slot, u32 until) {
  slots_[slot].end = std::max(slots_[slot].end, until);
}

void SpillMemory::evict(u32 before, u32 slot, Value value) {
  accesses_.push_back({before, slot, Purpose::Evict, value});
}

void SpillMemory::store(u32 before, u32 slot, Operand value) {
  accesses_.push_back({before, slot, Purpose::Store, value});
}

void SpillMemory::load(u32 before, u32 slot, Value result) {
  accesses_.push_back({before, slot, Purpose::Load, result});
}

std::vector<u32> SpillMemory::assign_dwords() const {
  std::vector<u32> order(slots_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](u32 slot) { return slots_[slot].start; });
  using Taken = std::pair<u32, u32>;  // until when, and which dword
  std::priority_queue<Taken, std::vector<Taken>, std::greater<>> taken;
  std::vector<u32> dwords(slots_.size());
  for (const u32 slot : order) {
    dwords[slot] = static_cast<u32>(taken.size());
    if (!taken.empty() && taken.top().first < slots_[slot].start) {
      dwords[slot] = taken.top().second;
      taken.pop();
    }
    taken.emplace(slots_[slot].end, dwords[slot]);
  }
  return dwords;
}

void SpillMemory::insert(Code& code, const std::vector<bool>& removed) const {
  if (slots_.empty()) return;
  const std::vector<u32> dwords = assign_dwords();
  std::vector<Access> accesses = accesses_;
  std::ranges::stable_sort(accesses, {}, [](const Access& access) {
    return std::pair(access.before, access.purpose != Purpose::Evict);
  });

  Writer writer(code);
  auto next = accesses.begin();
  for (u32 position = kInputs; position < code.size(); ++position) {
    writer.move_to(position);
    for (; next != accesses.end() && next->before == position; ++next) {
      if (next->purpose == Purpose::Load) {
        writer.load(dwords[next->slot], next->value.value());
      } else {
        writer.store(dwords[next->slot], next->value);
      }
    }
    if (code[position].kind == Kind::SetPredicate || code[position].is_control()) writer.wait();
  }
  writer.move_to(code.size());
  code.edit(std::move(writer.insertions), removed);

  code.spills = std::ranges::max(dwords) + 1;
  code.private_bytes += round_up(4 * code.spills, compiler::kPrivateRowBytes);
  if (code.private_bytes > compiler::kMaxPrivateBytes) {
    throw Unsupported(fmt::format(
        "with the values that do not fit its registers, a work-item needs {} bytes of private "
        "memory; the limit is {}",
        code.private_bytes, compiler::kMaxPrivateBytes));
  }
}

}  // namespace r600cl::backend::machine
