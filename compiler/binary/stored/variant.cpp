#include "compiler/binary/stored/parts.h"

namespace r600cl::compiler::stored {
namespace {

TableBlock to_table(const compiler::TableBlock& block) { return {block.pointer, block.offset}; }

compiler::TableBlock read_table(const TableBlock& block) {
  return {block.pointer(), block.offset()};
}

Uniform to_uniform(const compiler::Uniform& uniform) {
  const auto operand = [](const compiler::Uniform::Operand& from) {
    return UniformOperand(from.bits, from.is_literal, from.abs, from.neg);
  };
  const auto& [result, op, clamp, in] = uniform;
  return {result, static_cast<u8>(op), clamp, operand(in[0]), operand(in[1]), operand(in[2])};
}

compiler::Uniform read_uniform(const Uniform& uniform) {
  const auto operand = [](const UniformOperand& from) {
    return compiler::Uniform::Operand{from.bits(), from.is_literal(), from.abs(), from.neg()};
  };
  return {uniform.result(),
          static_cast<hw::AluOp>(uniform.op()),
          uniform.clamp(),
          {operand(uniform.a()), operand(uniform.b()), operand(uniform.c())}};
}

BoundTerm to_term(const compiler::BoundTerm& term) {
  const auto& [kind, op, counter_is_second, in] = term;
  return {
      static_cast<u8>(kind), static_cast<u8>(op), counter_is_second, in[0], in[1], in[2], in[3]};
}

compiler::BoundTerm read_term(const BoundTerm& term) {
  return {static_cast<compiler::BoundTerm::Kind>(term.kind()),
          static_cast<hw::AluOp>(term.op()),
          term.counter_is_second(),
          {term.a(), term.b(), term.c(), term.d()}};
}

BoundLoop to_loop(const compiler::TimeBound::Loop& loop) {
  return {loop.parent,
          loop.max_trips,
          loop.term,
          loop.unrolled,
          static_cast<u32>(loop.cycles),
          static_cast<u32>(loop.cycles >> 32)};
}

compiler::TimeBound::Loop read_loop(const BoundLoop& loop) {
  return {loop.parent(), loop.max_trips(), loop.term(), loop.unrolled(),
          (u64{loop.cycles_high()} << 32) | loop.cycles_low()};
}

Offset<TimeBound> write_time(Builder& out, const compiler::TimeBound& time) {
  const auto loops = write_structs(out, time.loops, to_loop);
  const auto terms = write_structs(out, time.terms, to_term);
  return CreateTimeBound(out, time.cycles, loops, terms, time.is_tight);
}

compiler::TimeBound read_time(const TimeBound& time) {
  return {time.cycles(), read_all(time.loops(), read_loop), read_all(time.terms(), read_term),
          time.is_tight()};
}

}  // namespace

ParameterAssumption to_assumption(const compiler::ParameterAssumption& assumed) {
  return {assumed.dword, assumed.min, assumed.max, assumed.alignment};
}

compiler::ParameterAssumption read_assumption(const ParameterAssumption& assumed) {
  return {assumed.dword(), assumed.least(), assumed.most(), assumed.alignment()};
}

SourceLine to_line(const compiler::SourceLine& line) { return {line.file, line.number}; }

compiler::SourceLine read_line(const SourceLine& line) { return {line.file(), line.number()}; }

Offset<Variant> write_variant(Builder& out, const compiler::Variant& variant) {
  const auto& [groups, slots, fetches, clauses, control_flow] = variant.counts;
  const StaticCounts counts(groups, slots, fetches, clauses, control_flow);
  const auto assumptions = write_structs(out, variant.assumptions, to_assumption);
  const auto lines = write_structs(out, variant.lines, to_line);
  const auto code = out.CreateVector(variant.code);
  const auto time = write_time(out, variant.time);
  const auto tables = write_structs(out, variant.tables, to_table);
  const auto uniforms = write_structs(out, variant.uniforms, to_uniform);
  return CreateVariant(out, code, variant.gprs, variant.stack_size, variant.max_work_group_size,
                       variant.spills, variant.private_bytes, variant.assumes_disjoint_buffers,
                       variant.uses_uncached_view, variant.uses_return_buffer, &counts, assumptions,
                       time, variant.is_preemptible, variant.saves_local_memory,
                       variant.has_local_marks, variant.saved_bytes, lines, tables, uniforms);
}

compiler::Variant read_variant(const Variant& variant) {
  const StaticCounts& counts = *variant.counts();
  return {.code = read_dwords(variant.code()),
          .gprs = variant.gprs(),
          .stack_size = variant.stack_size(),
          .max_work_group_size = variant.max_work_group_size(),
          .spills = variant.spills(),
          .private_bytes = variant.private_bytes(),
          .assumes_disjoint_buffers = variant.assumes_disjoint_buffers(),
          .uses_uncached_view = variant.uses_uncached_view(),
          .uses_return_buffer = variant.uses_return_buffer(),
          .counts = {counts.alu_groups(), counts.alu_slots(), counts.fetches(),
                     counts.fetch_clauses(), counts.control_flow()},
          .assumptions = read_all(variant.assumptions(), read_assumption),
          .time = read_time(*variant.time()),
          .is_preemptible = variant.is_preemptible(),
          .saves_local_memory = variant.saves_local_memory(),
          .has_local_marks = variant.has_local_marks(),
          .saved_bytes = variant.saved_bytes(),
          .lines = read_all(variant.lines(), read_line),
          .tables = read_all(variant.tables(), read_table),
          .uniforms = read_all(variant.uniforms(), read_uniform)};
}

}  // namespace r600cl::compiler::stored
