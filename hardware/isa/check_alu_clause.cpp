// The rules about what passes from one ALU group to later ones of its clause.
#include <bitset>
#include <deque>

#include <fmt/format.h>

#include "hardware/isa/disassemble.h"
#include "hardware/isa/findings.h"

namespace r600cl::hw {
namespace {

class ClauseChecker {
 public:
  ClauseChecker(const std::array<KcacheSet, kKcacheSets>& kcache, unsigned gprs, Findings& findings)
      : kcache_(kcache), gprs_(gprs), findings_(findings) {}

  // An ALU group reads before it writes, so all its checks come before any of its effects.
  void next(const AluGroup& group, bool last) {
    bool relative = false;
    bool loads_address = false;
    bool pops = false;
    for (const auto& alu : group.slots) {
      if (!alu) continue;
      for (const AluSource& source : alu->sources()) {
        check_source(source);
        relative |= source.rel;
        pops |= source.pops();
      }
      if (alu->writes() && !alu->dst.rel && alu->dst.gpr != kDiscardGpr) check_range(alu->dst.gpr);
      if (alu->writes() && alu->dst.rel) check_base(alu->dst.gpr);
      relative |= alu->writes() && alu->dst.rel;
      loads_address |= alu->op == AluOp::MovaInt;
      findings_.require(alu->pred_sel == PredicateSelect::Always || has_predicate_, Rule::Predicate,
                        "no earlier group of the clause sets the predicate");
      findings_.require(last || !alu->update_exec_mask, Rule::MaskUpdate);
      findings_.require(last || alu->op != AluOp::GroupBarrier, Rule::BarrierEndsClause);
    }
    findings_.require(!relative || has_address_, Rule::AddressRegister, "AR has not been loaded");
    findings_.require(!loads_address || !relative, Rule::AddressRegister,
                      "MOVA_INT stands beside a use of AR");
    findings_.require(!loads_address || !last, Rule::AddressRegister, "MOVA_INT ends the clause");

    has_address_ |= loads_address;
    if (pops && !queued_.empty()) queued_.pop_front();
    for (const auto& alu : group.slots) {
      if (alu) take_effect(*alu);
    }
    previous_ = &group;
    findings_.require(queued_.size() <= kLdsQueueDepth, Rule::LdsQueue,
                      "too many results are queued");
    findings_.require(!last || queued_.empty(), Rule::LdsQueue,
                      "the clause ends with results queued");
  }

 private:
  static size_t temporary_bit(unsigned gpr, unsigned chan) {
    return ((gpr - kFirstClauseTemporary) * kChannels) + chan;
  }

  void check_range(unsigned gpr) {
    if (gpr >= gprs_ && (gpr < kFirstClauseTemporary || gpr >= kGprs)) {
      findings_.require(false, Rule::GprRange, fmt::format("R{} is used, of {}", gpr, gprs_));
    }
  }

  // Which register AR then chooses, only running can tell.
  void check_base(unsigned gpr) {
    findings_.require(gpr < gprs_, Rule::GprRange, "AR is added to a number beyond NUM_GPRS");
  }

  void check_source(const AluSource& source) {
    switch (source.kind()) {
      case SourceKind::Gpr: return check_register(source);
      case SourceKind::Kcache:
        return findings_.require(
            source.kcache_index() < kcache_[source.kcache_set()].lines * kKcacheLineConstants,
            Rule::KcacheRange, "the line is not locked");
      case SourceKind::PreviousVector: return check_previous(source.chan);
      case SourceKind::PreviousScalar: return check_previous(kTransSlot);
      case SourceKind::LdsQueue:
        return findings_.require(
            !queued_.empty() && (!source.is_queue_b() || queued_.front() == LdsOp::Read2Ret),
            Rule::LdsQueue, "the queue is empty");
      case SourceKind::Unknown: return findings_.require(false, Rule::UnknownOpcode, "an operand");
      default: return;
    }
  }

  void check_register(const AluSource& source) {
    if (source.rel) return check_base(source.sel);
    check_range(source.sel);
    findings_.require(
        source.sel < kFirstClauseTemporary || temporaries_[temporary_bit(source.sel, source.chan)],
        Rule::ClauseTemporary, "it is read before the clause writes it");
  }

  void check_previous(unsigned slot) {
    const bool has_result = previous_ != nullptr && previous_->slots[slot] &&
                            previous_->slots[slot]->operands() > 0 &&
                            !previous_->slots[slot]->is_lds();
    findings_.require(has_result, Rule::PreviousResult);
  }

  void take_effect(const AluInstruction& alu) {
    has_predicate_ |= alu.update_pred;
    if (alu.writes() && !alu.dst.rel && alu.dst.gpr >= kFirstClauseTemporary &&
        alu.dst.gpr < kGprs) {
      temporaries_.set(temporary_bit(alu.dst.gpr, alu.dst.chan));
    }
    if (alu.is_lds() && returns(alu.lds_op)) queued_.push_back(alu.lds_op);
  }

  std::array<KcacheSet, kKcacheSets> kcache_;
  unsigned gprs_;
  Findings& findings_;

  const AluGroup* previous_ = nullptr;
  std::bitset<(kGprs - kFirstClauseTemporary) * kChannels> temporaries_;  // those written so far
  bool has_address_ = false;
  bool has_predicate_ = false;
  std::deque<LdsOp> queued_;  // the instructions whose results wait
};

}  // namespace

void check_alu_clause(const Program& program, size_t address, const Chip& chip, unsigned gprs,
                      Findings& findings) {
  const auto& groups = std::get<AluClause>(program.cf[address]).groups;
  ClauseChecker checker(program.kcache_sets(address), gprs, findings);
  for (size_t i = 0; i < groups.size(); ++i) {
    check_group(groups[i], chip, findings);
    checker.next(groups[i], i + 1 == groups.size());
    if (findings.found([&] { return describe(program, address, i); })) return;
  }
}

}  // namespace r600cl::hw
