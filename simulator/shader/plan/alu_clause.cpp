#include "simulator/shader/plan/alu_clause.h"

#include <algorithm>
#include <deque>

#include "hardware/isa/evaluate.h"
#include "hardware/isa/slots.h"
#include "simulator/shader/plan/value_graph.h"
#include "simulator/shader/state/fault.h"

namespace r600cl::sim {
namespace {

using hw::AluInstruction;
using hw::AluOp;
using hw::AluSource;
using hw::LdsOp;
using hw::Rule;

using Operands = std::array<Value, 3>;
using SlotValues = std::array<std::optional<Value>, hw::kSlots>;

// What one instruction leaves in the two LDS queues.
struct LdsResult {
  Value a;
  std::optional<Value> b;
};

bool uses_address_register(const hw::AluGroup& alu_group) {
  return std::ranges::any_of(alu_group.slots, [](const auto& slot) {
    return slot && ((slot->writes() && slot->dst.rel) ||
                    std::ranges::any_of(slot->sources(), &AluSource::rel));
  });
}

bool is_multiply_add(AluOp op) {
  return op == AluOp::MulAdd || op == AluOp::MulAddIeee || op == AluOp::Fma;
}

class Translator {
 public:
  Translator(Plan& plan, Layout& layout, u32 address)
      : plan_(plan),
        layout_(layout),
        address_(address),
        clause_(std::get<hw::AluClause>(plan.program.cf[address])),
        kcache_(plan.program.kcache_sets(address)),
        writes_through_(std::ranges::any_of(clause_.groups, uses_address_register)),
        graph_(layout) {}

  TranslatedClause translate(const Channels& needed) {
    for (; alu_group_ < clause_.groups.size(); ++alu_group_)
      translate_alu_group(clause_.groups[alu_group_]);
    if (!writes_through_) {
      for (const auto& [channel, value] : registers_) {
        const auto [gpr, chan] = channel;
        if (needed[channel_number(gpr, chan)]) graph_.commit(layout_.row(gpr, chan), value);
      }
    }
    result_.micro_ops = graph_.emit();
    return std::move(result_);
  }

 private:
  // All slots read before any writes.
  void translate_alu_group(const hw::AluGroup& alu_group) {
    graph_.start_alu_group(alu_group_);
    ++result_.cost.alu_groups;
    std::array<Operands, hw::kSlots> operands{};
    pops_ = false;
    for (u32 slot = 0; slot < hw::kSlots; ++slot) {
      if (!alu_group.slots[slot]) continue;
      const AluInstruction& instruction = *alu_group.slots[slot];
      count(instruction);
      for (u32 i = 0; i < operands[slot].size(); ++i) {
        operands[slot][i] =
            i < instruction.operands() ? read(instruction.src[i], alu_group) : literal(0);
      }
    }
    if (pops_) queued_.pop_front();

    SlotValues results;
    for (u32 slot = 0; slot < hw::kSlots; ++slot) {
      if (!alu_group.slots[slot] || results[slot]) continue;
      if (info(alu_group.slots[slot]->op).is_double()) {
        compute_double(alu_group, slot, operands, results);
      } else if (info(alu_group.slots[slot]->op).is_reduction()) {
        compute_reduction(alu_group, slot, operands, results);
      } else {
        results[slot] = compute(*alu_group.slots[slot], operands[slot]);
      }
    }
    for (u32 slot = 0; slot + 1 < hw::kChannels; ++slot) {
      if (results[slot + 1] && results[slot] &&
          alu_group.slots[slot]->op == AluOp::Mbcnt32loAccumPrevInt) {
        results[slot] = alu(AluOp::AddInt, {*results[slot], *results[slot + 1]});
      }
    }
    finish_alu_group(alu_group, results);
  }

  void finish_alu_group(const hw::AluGroup& alu_group, const SlotValues& results) {
    std::vector<std::pair<hw::AluDestination, Value>> writes;
    std::optional<Value> predicate = predicate_;
    std::optional<Value> address_register = address_register_;
    for (u32 slot = 0; slot < hw::kSlots; ++slot) {
      if (!results[slot]) continue;
      const AluInstruction& instruction = *alu_group.slots[slot];
      if (instruction.op == AluOp::MovaInt) address_register = results[slot];
      if (instruction.update_pred && info(instruction.op).sets_predicate()) {
        predicate = predicated(instruction, *results[slot], predicate_.value_or(*results[slot]));
      }
      previous_[slot] = modified(instruction, *results[slot]);
      if (!sets_register(instruction)) continue;
      const hw::AluDestination& dst = instruction.dst;
      Value value = *previous_[slot];
      if (is_predicated(instruction)) {
        value = predicated(instruction, value, read_register(dst.gpr, dst.chan, dst.rel));
      }
      writes.emplace_back(dst, value);
    }
    last_writes_.clear();
    for (const auto& [dst, value] : writes) write_register(dst, value);
    predicate_ = predicate;
    address_register_ = address_register;
  }

  void count(const AluInstruction& instruction) {
    result_.cost.alu_slots += instruction.op != AluOp::Nop ? 1 : 0;
    result_.cost.multiply_adds += is_multiply_add(instruction.op) ? 1 : 0;
    result_.cost.lds_accesses += instruction.is_lds() ? access_count(instruction.lds_op) : 0;
  }

  Value read(const AluSource& source, const hw::AluGroup& alu_group) {
    const auto known = [&](u32 bits) {
      return literal(hw::modify_operand(bits, source.abs, source.neg));
    };
    if (source.kind() == hw::SourceKind::Literal) return known(alu_group.literals[source.chan]);
    if (source.kind() == hw::SourceKind::Inline) return known(source.inline_value());
    const Value value = read_unmodified(source);
    if (!source.abs && !source.neg) return value;
    return graph_.compute(code_of(Special::ModifyOperand), {value},
                          (source.abs ? kAbs : 0) | (source.neg ? kNeg : 0));
  }

  Value read_unmodified(const AluSource& source) {
    switch (source.kind()) {
      case hw::SourceKind::Gpr: return read_register(source.sel, source.chan, source.rel);
      case hw::SourceKind::Kcache: return read_kcache(source);
      case hw::SourceKind::PreviousVector: return read_previous(source.chan);
      case hw::SourceKind::PreviousScalar: return read_previous(hw::kTransSlot);
      case hw::SourceKind::LdsQueue: return read_queue(source);
      case hw::SourceKind::Time:
        result_.reads_clock = true;
        return graph_.stored(place_of_row(row::kClock + (source.sel == hw::sel::kTimeHi ? 1 : 0)));
      case hw::SourceKind::HardwareId:
        plan_.reads_hardware_ids = true;
        return graph_.stored(place_of_row(row::kHardwareIds + source.sel - hw::sel::kHwWaveId));
      default: refuse(Rule::UnknownOpcode, "an operand has an unknown select");
    }
  }

  Value read_register(u32 gpr, u32 chan, bool relative) {
    // The chip forwards a result only between two accesses that both use AR, or both do not.
    for (const hw::AluDestination& dst : last_writes_) {
      if (dst.chan != chan || dst.rel == relative) continue;
      graph_.perform(code_of(Special::ReadAfterRelative),
                     {address_register(), literal(relative ? gpr : dst.gpr),
                      literal(relative ? dst.gpr : gpr)});
    }
    if (relative) {
      return graph_.observe(code_of(Special::ReadRelative), {address_register(), literal(gpr)},
                            chan);
    }
    const auto written = registers_.find({gpr, chan});
    return written != registers_.end() ? written->second : graph_.stored(layout_.row(gpr, chan));
  }

  // Where AR may reach any register, each is kept up to date in its row.
  void write_register(const hw::AluDestination& dst, Value value) {
    last_writes_.push_back(dst);
    if (dst.rel) {
      graph_.perform(code_of(Special::WriteRelative), {address_register(), literal(dst.gpr), value},
                     dst.chan);
      std::erase_if(registers_, [&](const auto& entry) { return entry.first.second == dst.chan; });
      return;
    }
    registers_[{dst.gpr, dst.chan}] = value;
    if (writes_through_) graph_.copy_to(layout_.row(dst.gpr, dst.chan), value);
  }

  Value read_kcache(const AluSource& source) {
    const hw::KcacheSet& set = kcache_[source.kcache_set()];
    if (source.rel) refuse(Rule::ReservedBits, "a kcache operand is relative");
    const u32 index = set.line * hw::kKcacheLineConstants + source.kcache_index();
    return graph_.stored(layout_.constant({.buffer = set.buffer,
                                           .value = index * hw::kChannels + source.chan,
                                           .address = address_,
                                           .alu_group = alu_group_}));
  }

  Value read_previous(u32 slot) {
    if (!previous_[slot]) refuse(Rule::PreviousResult, "no earlier ALU group has filled the slot");
    return *previous_[slot];
  }

  Value read_queue(const AluSource& source) {
    if (queued_.empty() || (source.is_queue_b() && !queued_.front().b)) {
      refuse(Rule::LdsQueue, "the queue is empty");
    }
    pops_ |= source.pops();
    return source.is_queue_b() ? *queued_.front().b : queued_.front().a;
  }

  Value address_register() const {
    if (!address_register_) refuse(Rule::AddressRegister, "the clause has not loaded AR");
    return *address_register_;
  }

  std::optional<Value> compute(const AluInstruction& instruction, Operands operands) {
    const AluOp op = instruction.op;
    switch (op) {
      case AluOp::Nop: return std::nullopt;
      case AluOp::GroupBarrier: graph_.perform(code_of(Special::Barrier), {}); return std::nullopt;
      case AluOp::LdsIdxOp: access_lds(instruction, operands); return std::nullopt;
      case AluOp::Mov:
      case AluOp::MovaInt:
        // A row may be overwritten, so its value has to be taken out.
        return graph_.is_row(operands[0]) ? alu(AluOp::Mov, {operands[0]}) : operands[0];
      case AluOp::Mbcnt32hiInt:
      case AluOp::Mbcnt32loAccumPrevInt:
        return graph_.compute(code_of(Special::CountLowerLanes), {operands[0]},
                              static_cast<u8>(op));
      default: break;
    }
    // Strict mode limits the operand of some of these, but not in lanes that skip them.
    if (info(op).operands == 1) operands[0] = predicated(instruction, operands[0], literal(0));
    const Value value = alu(op, {operands[0], operands[1], operands[2]});
    if (instruction.update_exec_mask && info(op).sets_predicate()) {
      if (is_predicated(instruction)) {
        graph_.perform(test_of(AluOp::PredSetEInt),
                       {predicated(instruction, value, literal(0)), literal(0)});
      } else {
        graph_.perform(test_of(op), {operands[0], operands[1]});
      }
    }
    return value;
  }

  // Of an instruction that fills those slots.
  void require_slots(const hw::AluGroup& alu_group, u32 slot, u32 slots) const {
    if ((slots >> slot & 1) == 0) refuse(Rule::WrongSlot, "the opcode cannot stand there");
    for (u32 at = 0; at < hw::kSlots; ++at) {
      if ((slots >> at & 1) == 0) continue;
      if (!alu_group.slots[at] || alu_group.slots[at]->op != alu_group.slots[slot]->op)
        refuse(Rule::IncompleteForm, "the opcode lacks one of its slots");
    }
  }

  void compute_reduction(const hw::AluGroup& alu_group, u32 slot,
                         const std::array<Operands, hw::kSlots>& operands, SlotValues& results) {
    const AluOp op = alu_group.slots[slot]->op;
    require_slots(alu_group, slot, hw::slots_filled(op, plan_.program.isa, 0));
    for (u32 i = 0; i < 2 * hw::kChannels; ++i) {
      graph_.copy_to(place_of_row(row::kSlotOperands + i), operands[i / 2][i % 2]);
    }
    std::fill_n(results.begin(), hw::kChannels,
                graph_.observe(code_of(Special::Reduction), {}, static_cast<u8>(op)));
  }

  void compute_double(const hw::AluGroup& alu_group, u32 slot,
                      const std::array<Operands, hw::kSlots>& operands, SlotValues& results) {
    const AluOp op = alu_group.slots[slot]->op;
    const hw::Isa isa = plan_.program.isa;
    u32 first = info(op).slots(isa) == hw::SlotClass::Pair ? slot & 2 : 0;
    if (info(op).slots(isa) == hw::SlotClass::Trans) first = hw::kTransSlot;
    if (info(op).slots(isa) == hw::SlotClass::Three && slot == 3) {
      results[slot] = results[0];
      return;
    }
    require_slots(alu_group, slot, hw::slots_filled(op, isa, first));

    const auto roles = hw::expand(op, isa, first);
    std::array<std::optional<Value>, hw::kMaxOperandDwords> dwords;
    for (u32 at = 0; at < hw::kSlots; ++at) {
      for (u32 i = 0; roles[at] && i < info(op).operands; ++i) {
        const u8 dword = roles[at]->operands[i];
        if (dword == hw::SlotRole::kNone || dwords[dword]) continue;
        graph_.copy_to(place_of_row(row::kSlotOperands + dword),
                       dwords[dword].emplace(operands[at][i]));
      }
    }
    graph_.perform(code_of(Special::Double), {}, static_cast<u8>(op));

    // A double comes out in each pair of slots, and a truth value or a rough result in every slot.
    const auto result_in = [&](u32 at) -> std::optional<u32> {
      if (op == AluOp::Frexp64) return at == 0 ? std::nullopt : std::optional(at - 1);
      if (op == AluOp::Flt64ToFlt32 && at % 2 == 1) return std::nullopt;
      return at % hw::result_dwords(op);
    };
    for (u32 at = 0; at < hw::kSlots; ++at) {
      if (!roles[at]) continue;
      if (alu_group.slots[at]->clamp || alu_group.slots[at]->omod != hw::OutputModifier::None)
        refuse(Rule::ReservedBits, "output modifiers of doubles are not simulated");
      const std::optional<u32> dword = result_in(at);
      results[at] = dword
                        ? graph_.observe(value_of(AluOp::Mov),
                                         {graph_.stored(place_of_row(row::kSlotResults + *dword))})
                        : literal(0);
    }
  }

  void access_lds(const AluInstruction& instruction, const Operands& operands) {
    const auto access = [&](LdsOp op, Value address, Value data, Value more) {
      if (is_predicated(instruction)) {
        graph_.perform(code_of(Special::Guard), {predicated(instruction, literal(1), literal(0))});
      }
      return graph_.perform(code_of(Special::Lds), {address, data, more}, static_cast<u8>(op));
    };
    const auto [a, b, c] = operands;
    const LdsOp op = instruction.lds_op;
    if (op == LdsOp::WriteRel || op == LdsOp::Write2) {
      const u32 dwords = instruction.lds_offset * (op == LdsOp::Write2 ? 64 : 1);
      access(LdsOp::Write, a, b, b);
      access(LdsOp::Write, alu(AluOp::AddInt, {a, literal(4 * dwords)}), c, c);
    } else if (instruction.lds_offset != 0) {
      refuse(Rule::ReservedBits, "what this LDS offset does is not known");
    } else if (op == LdsOp::Read2Ret) {
      queued_.push_back({access(LdsOp::ReadRet, a, a, a), access(LdsOp::ReadRet, b, b, b)});
    } else if (const Value old = access(op, a, b, c); returns(op)) {
      queued_.push_back({old, std::nullopt});
    }
  }

  Value modified(const AluInstruction& instruction, Value value) {
    if (instruction.omod == hw::OutputModifier::None && !instruction.clamp) return value;
    return graph_.compute(code_of(Special::ModifyResult), {value},
                          static_cast<u8>(instruction.omod) | (instruction.clamp ? kClamp : 0));
  }

  static bool is_predicated(const AluInstruction& instruction) {
    return instruction.pred_sel != hw::PredicateSelect::Always;
  }

  // `value` in the lanes that run the instruction, and `otherwise` in the rest.
  Value predicated(const AluInstruction& instruction, Value value, Value otherwise) {
    if (!is_predicated(instruction)) return value;
    if (!predicate_) refuse(Rule::Predicate, "the clause has set no predicate");
    static_assert(hw::predicate_holds(0));
    if (instruction.pred_sel == hw::PredicateSelect::WhereZero) std::swap(value, otherwise);
    return alu(AluOp::CndEInt, {*predicate_, value, otherwise});
  }

  Value alu(AluOp op, std::initializer_list<Value> operands) {
    return graph_.compute(value_of(op), operands);
  }
  Value literal(u32 bits) { return graph_.stored(layout_.constant({.value = bits})); }

  [[noreturn]] void refuse(Rule rule, const char* detail) const {
    throw Fault{rule, detail, alu_group_, address_};
  }

  Plan& plan_;
  Layout& layout_;
  u32 address_;
  const hw::AluClause& clause_;
  std::array<hw::KcacheSet, hw::kKcacheSets> kcache_;
  bool writes_through_;
  ValueGraph graph_;
  TranslatedClause result_;
  u32 alu_group_ = 0;

  std::map<std::pair<u32, u32>, Value> registers_;  // by number and channel, where written
  SlotValues previous_;
  std::optional<Value> predicate_;  // the result of a PRED_SET
  std::optional<Value> address_register_;
  std::vector<hw::AluDestination> last_writes_;  // of the previous ALU group
  std::deque<LdsResult> queued_;
  bool pops_ = false;  // this ALU group does
};

}  // namespace

TranslatedClause translate_alu_clause(Plan& plan, Layout& layout, u32 address,
                                      const Channels& needed) {
  return Translator(plan, layout, address).translate(needed);
}

}  // namespace r600cl::sim
