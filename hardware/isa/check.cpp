// The rules about single CF instructions and fetches.
#include "hardware/isa/check.h"

#include <algorithm>
#include <bitset>

#include <fmt/format.h>

#include "hardware/isa/disassemble.h"
#include "hardware/isa/findings.h"

namespace r600cl::hw {
namespace {

class InstructionChecker {
 public:
  InstructionChecker(const Program& program, size_t address, const Chip& chip, unsigned gprs,
                     Findings& findings)
      : program_(program), address_(address), chip_(chip), gprs_(gprs), findings_(findings) {}

  void operator()(const Control& control) {
    findings_.require(control.op != (chip_.is_cayman() ? CfOp::Vtx : CfOp::End),
                      Rule::MissingOpcode, name(control.op));
    check_common(control);
    findings_.require(!control.valid_pixel_mode, Rule::ValidPixelMode);
    findings_.require(control.pop_count <= 1, Rule::MergedPops);
    reserved(control.condition == 0 && !control.whole_quad_mode, "COND or WHOLE_QUAD_MODE");
  }

  void operator()(const AluClause& clause) {
    findings_.require(clause.barrier, Rule::BarrierBit);
    if (clause.op == CfAluOp::Break) {
      findings_.require(!chip_.is_cayman(), Rule::MissingOpcode, name(clause.op));
      findings_.require(chip_.push_erratum == PushErratum::None, Rule::PushErratum);
    } else {
      findings_.require(clause.op < CfAluOp::Extended, Rule::UnsafeClauseKind);
    }
    findings_.require(clause.op != CfAluOp::Pop2After, Rule::MergedPops);
    findings_.require(clause.size > 0 && clause.size <= kMaxAluClauseSlots, Rule::SplitGroup,
                      "the clause is empty or too long");
    reserved(!clause.alt_const && !clause.whole_quad_mode, "ALT_CONST or WHOLE_QUAD_MODE");
    check_kcache(clause.kcache);
    if (!findings_.first()) check_alu_clause(program_, address_, chip_, gprs_, findings_);
  }

  void operator()(const AluExtension& extension) {
    findings_.require(extension.barrier, Rule::BarrierBit);
    reserved(extension.buffer_index_modes == 0, "KCACHE_BANK_INDEX_MODE");
    check_kcache(extension.kcache);
    findings_.require(address_ + 1 < program_.cf.size() &&
                          std::holds_alternative<AluClause>(program_.cf[address_ + 1]),
                      Rule::KcacheRange, "no ALU clause follows");
  }

  void operator()(const FetchClause& clause) {
    (*this)(clause.control);
    findings_.require(clause.control.address % kFetchSlots == 0 && !clause.fetches.empty() &&
                          clause.fetches.size() <= kMaxFetchClauseLength,
                      Rule::FetchClauseShape);
    for (size_t i = 0; i < clause.fetches.size() && !findings_.first(); ++i) {
      std::visit(*this, clause.fetches[i]);
      findings_.found([&] { return describe(program_, address_, i); });
    }
  }

  void operator()(const RatWrite& write) {
    const MemoryAccess& access = write.access;
    findings_.require(chip_.is_cayman() ? write.op != RatOp::StoreRaw : !is_cayman_store(write.op),
                      Rule::MissingOpcode, name(write.op));
    check_access(access);
    reserved(write.rat_index_mode == 0, "RAT_INDEX_MODE");
    reserved(access.indexed && access.element_dwords == 1, "TYPE or ELEM_SIZE");

    const bool raw = write.op == RatOp::StoreRaw || write.op == RatOp::StoreDword;
    if (write.path == CfOp::MemRatCacheless) {
      findings_.require(raw, Rule::RatPath, "this is no raw store");
      findings_.require(access.mask == 0x1 || access.mask == 0x3 || access.mask == 0xF,
                        Rule::RatPath, "the store is not of 1, 2 or 4 dwords");
    } else {
      findings_.require(!raw || access.mask == 0x1, Rule::RatPath, "the store has several dwords");
    }
  }

  void operator()(const ScratchWrite& write) { check_access(write.access); }

  void operator()(const VertexFetch& fetch) {
    reserved(!fetch.whole_quad && !fetch.alt_const && fetch.resource_index_mode == 0 &&
                 fetch.endian_swap == 0,
             "FETCH_WHOLE_QUAD, ALT_CONST, BUFFER_INDEX_MODE or ENDIAN_SWAP");
    reserved(!chip_.is_cayman() || (!fetch.mega_fetch && fetch.mega_fetch_count == 0),
             "MEGA_FETCH");
    if (fetch.op == VertexOp::Fetch) {
      if (!fetch.use_const_fields) check_format(fetch.format);
      check_address(fetch.src, fetch.src_chan);
    }
    check_destination(fetch.dst);
  }

  void operator()(const TextureFetch& fetch) {
    reserved(!fetch.whole_quad && !fetch.alt_const && fetch.resource_index_mode == 0 &&
                 fetch.sampler_index_mode == 0,
             "FETCH_WHOLE_QUAD, ALT_CONST or an index mode");
    for (const Select select : fetch.src_select) {
      if (select <= Select::W) check_address(fetch.src, static_cast<unsigned>(select));
    }
    check_destination(fetch.dst);
  }

  void operator()(const ScratchRead& read) {
    reserved(
        read.memory_op == 0 && read.burst_count == 1 && !read.whole_quad && read.endian_swap == 0,
        "MEM_OP, BURST_COUNT, FETCH_WHOLE_QUAD or ENDIAN_SWAP");
    check_format(read.format);
    if (read.indexed) check_address(read.src, read.src_chan);
    check_destination(read.dst);
  }

 private:
  void reserved(bool clear, std::string_view fields) {
    findings_.require(clear, Rule::ReservedBits, fields);
  }

  void check_common(const auto& instruction) {
    findings_.require(instruction.barrier, Rule::BarrierBit);
    reserved(!instruction.end_of_program || !chip_.is_cayman(), "END_OF_PROGRAM");
  }

  void check_kcache(const std::array<KcacheSet, 2>& sets) {
    reserved(sets[0].lines <= 2 && sets[1].lines <= 2, "KCACHE_MODE");
  }

  void check_register(unsigned gpr, bool rel) {
    reserved(!rel, "REL outside an ALU clause");
    findings_.require(gpr < kFirstClauseTemporary, Rule::ClauseTemporary);
    if (gpr >= gprs_)
      findings_.require(false, Rule::GprRange, fmt::format("R{} is used, of {}", gpr, gprs_));
  }

  void check_access(const MemoryAccess& access) {
    check_common(access);
    reserved(access.burst_count == 1, "BURST_COUNT");
    check_register(access.data_gpr, access.data_rel);
    if (access.indexed) check_register(access.index_gpr, false);
  }

  void check_format(const FetchFormat& format) {
    const FormatInfo shape = info(format.data);
    const bool garbage = shape.components == 3 && shape.component_bytes < 4;
    findings_.require(shape.bytes() != 0 && !garbage && format.number <= NumberFormat::Scaled,
                      Rule::FetchFormat);
  }

  void check_address(const FetchSource& source, unsigned chan) {
    check_register(source.gpr, source.rel);
    findings_.require(!fetched_[chan][source.gpr], Rule::FetchDependency);
  }

  void check_destination(const FetchDestination& destination) {
    for (unsigned chan = 0; chan < kChannels; ++chan) {
      const Select select = destination.select[chan];
      if (select == Select::Masked) continue;
      reserved(select <= Select::One, "DST_SEL");
      check_register(destination.gpr, destination.rel);
      fetched_[chan].set(destination.gpr);
    }
  }

  const Program& program_;
  size_t address_;
  const Chip& chip_;
  unsigned gprs_;
  Findings& findings_;
  std::array<std::bitset<kGprs>, kChannels> fetched_;  // what this clause has written so far
};

}  // namespace

std::optional<Violation> check_program(const Program& program, const Chip& chip,
                                       ProgramResources resources, const RuleSet& ignored) {
  if (program.cf.empty() || !ends_program(program.cf.back(), program.isa))
    return Violation{Rule::NoEnd};

  Findings findings(ignored);
  for (size_t address = 0; address < program.cf.size(); ++address) {
    findings.require(!std::ranges::binary_search(program.reserved_bits_at, address),
                     Rule::ReservedBits);
    std::visit(InstructionChecker(program, address, chip, resources.gprs, findings),
               program.cf[address]);
    if (findings.found([&] { return describe(program, address); })) return findings.first();
  }
  check_flow(program, chip, resources.stack_size, findings);
  return findings.first();
}

}  // namespace r600cl::hw
