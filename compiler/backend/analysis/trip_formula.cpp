#include "compiler/backend/analysis/trip_formula.h"

#include <map>
#include <unordered_map>

#include "compiler/backend/analysis/addresses.h"
#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/header.h"
#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using compiler::BoundTerm;
using ir::Operand;
using Kind = BoundTerm::Kind;

// An index among the terms, or nothing if no launch could tell.
using Term = std::optional<u32>;

constexpr size_t kMaxTerms = 256;  // each costs time at every launch
constexpr u32 kMaxDepth = 32;
// What is known of a value in general is of use as a bound if its range is narrower than this.
constexpr i64 kUsefulRange = i64{1} << 24;

// The arithmetic of an iteration that follows from one variable of the loop and from invariants.
struct Recurrence {
  static constexpr size_t kMaxValues = 24;

  const Varying& varying;
  ir::Value variable;
  std::vector<u32> values{};  // each after those that it uses
  size_t visits = 0;

  // Adds what these need, and tells whether that is all such arithmetic.
  bool covers(const Values& known, std::initializer_list<Operand> operands) {
    return std::ranges::all_of(operands, [&](Operand operand) {
      if (operand.has_modifiers()) return false;
      if (!varying.contains(operand) || operand == variable ||
          std::ranges::find(values, operand.bits) != values.end())
        return true;
      const Expression e = known.definition(operand);
      if (e.op == Nop || ++visits > kMaxValues || !covers(known, {e.a, e.b, e.c})) return false;
      values.push_back(operand.bits);
      return true;
    });
  }
};

class FormulaWriter {
 public:
  FormulaWriter(ir::Function& function, const Values& values)
      : terms_(function.bound_terms),
        uniforms_(function.uniforms),
        values_(values),
        addresses_(values) {
    terms_.clear();
    ir::for_each_node(function.body, [&](const ir::Node& node) {
      std::visit([&](const auto& part) { note(part); }, node);
    });
  }

  Term trips_of(const ir::Loop& loop) {
    if (const auto [entry, is_new] = trips_.try_emplace(&loop); !is_new) return entry->second;
    Term least;
    for (const ExitCondition& limit : exit_conditions_of(loop, values_))
      least = lesser(least, trips_to(limit, loop));
    return trips_[&loop] = least;
  }

  // For a loop with an exit that depends on one of its variables alone.
  Term trips_of_recurrence(const ir::Loop& loop) {
    const Varying varying(loop);
    for (const ir::Node& node : loop.body) {
      const auto* exit = std::get_if<ir::Break>(&node);
      if (exit == nullptr) continue;
      const auto& [compare, operands] = exit->condition;
      for (const ir::Loop::Phi& phi : loop.phis) {
        Recurrence recurrence{varying, phi.result};
        if (!recurrence.covers(values_, {operands[0], operands[1], phi.next})) continue;
        const Term first = term_of(phi.initial);
        if (!first) continue;
        std::unordered_map<u32, Term> terms{{phi.result.id, add({Kind::State})}};
        const auto term = [&](Operand x) {
          return varying.contains(x) ? terms[x.bits] : term_of(x);
        };
        for (const u32 id : recurrence.values) {
          const Expression e = values_.definition(ir::Value{id});
          terms[id] = alu(e.op, term(e.a), term(e.b), term(e.c));
        }
        const Term ends = alu(compare, term(operands[0]), term(operands[1]));
        return add({Kind::RecurrenceTrips}, {first, term(phi.next), ends});
      }
    }
    return std::nullopt;
  }

 private:
  struct Carried {
    const ir::Loop* loop;
    const ir::Loop::Phi* phi;
  };
  using Definition = std::variant<const ir::Instruction*, const ir::If::Phi*, Carried>;

  void note(const ir::Break&) {}
  void note(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (!instruction.results.empty()) definitions_[instruction.results[0].id] = &instruction;
    }
  }
  void note(const ir::If& branch) {
    for (const ir::If::Phi& phi : branch.phis) definitions_[phi.result.id] = &phi;
  }
  void note(const ir::Loop& loop) {
    for (const ir::Loop::Phi& phi : loop.phis) definitions_[phi.result.id] = Carried{&loop, &phi};
  }

  Term add(const BoundTerm& term) {
    if (const auto found = indices_.find(term); found != indices_.end()) return found->second;
    if (terms_.size() == kMaxTerms) return std::nullopt;
    terms_.push_back(term);
    return indices_[term] = terms_.size() - 1;
  }

  Term add(BoundTerm term, const std::array<Term, 4>& operands) {
    for (u32 i = 0; i < term.terms_used(); ++i) {
      if (!operands[i]) return std::nullopt;
      term.operands[i] = *operands[i];
    }
    return add(term);
  }

  Term alu(hw::AluOp op, Term a, Term b, Term c = {}) { return add({Kind::Alu, op}, {a, b, c}); }
  Term below(Term count) { return add({Kind::Below}, {count}); }
  Term lesser(Term a, Term b) { return a && b ? alu(MinUint, a, b) : (a ? a : b); }
  Term exactly(u32 number) { return add(BoundTerm::number(number)); }

  Term range(const Known& known) {
    const auto [low, high] = known.range();
    return add({.operands = {static_cast<u32>(low), static_cast<u32>(high - low), known.zeros()}});
  }

  // Two fields differ between the dispatches of a launch.
  Term parameter(Operand dword) {
    // The runtime computes those only after it has chosen a variant.
    if (std::ranges::count(uniforms_, dword.bits, &ir::Uniform::dword) != 0) return std::nullopt;
    for (u32 d = 0; d < 3; ++d) {
      if (dword == header::first_work_group(d))
        return below(parameter(header::work_group_count(d)));
      if (dword == header::first_global_id(d)) {
        return alu(AddInt, parameter(header::global_offset(d)),
                   below(parameter(header::global_size(d))));
      }
    }
    return add({.kind = Kind::Parameter, .operands = {dword.bits}});
  }

  Term term_of(Operand operand) {
    if (operand.has_modifiers() || operand.is_undefined()) return std::nullopt;
    if (operand.is_literal()) return exactly(operand.bits);
    if (operand.is_constant()) return operand.is_parameter() ? parameter(operand) : std::nullopt;
    // A value that is met while it is being followed stays unknown there.
    if (const auto [entry, is_new] = by_value_.try_emplace(operand.bits); !is_new)
      return entry->second;
    Term term;
    const auto definition = definitions_.find(operand.bits);
    if (definition != definitions_.end() && depth_ < kMaxDepth) {
      ++depth_;
      term = std::visit([&](const auto& how) { return follow(how); }, definition->second);
      --depth_;
    }
    const Known known = values_.known(operand);
    if (!term && known.range().high - known.range().low < kUsefulRange) term = range(known);
    return by_value_[operand.bits] = term;
  }

  Term follow(const ir::Instruction* instruction) {
    if (const auto* input = instruction->as<ir::Input>()) {
      const bool is_local = input->source == ir::Input::Source::LocalId;
      return below(parameter(is_local ? header::local_size(input->dimension)
                                      : header::work_group_count(input->dimension)));
    }
    if (instruction->is<ir::Divide>()) {
      return add({Kind::Quotient},
                 {term_of(instruction->operands[0]), term_of(instruction->operands[1])});
    }
    const Expression e = expression_of(*instruction);
    if (e.op == Nop) return std::nullopt;
    std::array in{term_of(e.a), term_of(e.b), term_of(e.c)};
    // These bound their result though one operand is unknown.
    if (e.op == CndEInt && !in[0]) return add({Kind::Either}, {in[1], in[2]});
    if ((e.op == AndInt || e.op == MinInt || e.op == MinUint) && (in[0] || in[1])) {
      if (!in[0]) in[0] = range(values_.known(e.a));
      if (!in[1]) in[1] = range(values_.known(e.b));
    }
    return alu(e.op, in[0], in[1], in[2]);
  }

  Term follow(const ir::If::Phi* phi) {
    return add({Kind::Either}, {term_of(phi->then_value), term_of(phi->else_value)});
  }

  // An induction variable.
  Term follow(const Carried& carried) {
    const Term start = term_of(carried.phi->initial);
    const Expression next = values_.definition(carried.phi->next);
    if ((next.op == LshrInt || next.op == AshrInt) && next.a == carried.phi->result) {
      // It lies between its start and zero, and any of its bits may be set.
      const Term any = range(Known());
      if (next.op == LshrInt) return alu(MinUint, any, start);
      return alu(MaxInt, alu(MinInt, any, alu(MaxInt, start, exactly(0))),
                 alu(MinInt, start, exactly(0)));
    }
    const Term step = step_of(*carried.phi);
    if (!step || !start) return std::nullopt;
    return alu(AddInt, start, alu(MulLoInt, step, below(trips_of(*carried.loop))));
  }

  Term step_of(const ir::Loop::Phi& phi) {
    if (const std::optional<Operand> step = values_.step_of(phi)) return term_of(*step);
    const Expression next = values_.definition(phi.next);
    if (next.op != SubInt || next.a != phi.result) return std::nullopt;
    return alu(SubInt, exactly(0), term_of(next.b));
  }

  // What the two have in common cancels, as in `for (i = id * n; i < id * n + n; ++i)`.
  Term difference(Operand a, Operand b) {
    Term total = exactly(0);
    const Sum sum = Sum(addresses_.sum_of(a)).add(addresses_.sum_of(b), -1);
    for (const auto& [factors, multiple] : sum.terms()) {
      Term product = exactly(multiple);
      for (const Operand factor : {factors.first, factors.second}) {
        if (factor != ir::literal(1)) product = alu(MulLoInt, product, term_of(factor));
      }
      total = alu(AddInt, total, product);
    }
    return total;
  }

  Term trips_to(const ExitCondition& limit, const ir::Loop& loop) {
    const Operand start = limit.phi->initial;
    BoundTerm term{.op = limit.test.op, .counter_is_second = !limit.is_first};
    const Term step = step_of(*limit.phi);
    if (!step) {
      const Expression next = values_.definition(limit.phi->next);
      const bool shifts = next.op == LshlInt || next.op == LshrInt || next.op == AshrInt;
      if (!shifts || next.a != limit.phi->result || limit.offset != ir::kFalse) return std::nullopt;
      term.kind = Kind::ShiftedTrips;
      return add(term, {term_of(start), term_of(next.b), term_of(limit.bound()),
                        exactly(static_cast<u32>(next.op))});
    }

    term.kind = Kind::SteppedTrips;
    const bool tests_next = (limit.is_first ? limit.test.a : limit.test.b) == limit.phi->next;
    const Term offset = tests_next ? step : term_of(limit.offset);
    const auto trips_until = [&](Operand bound) {
      const Term distance = alu(SubInt, difference(bound, start), offset);
      if (term.op == SetEInt) return add(term, {distance, step, distance, distance});
      return add(term, {alu(AddInt, term_of(start), offset), step, term_of(bound), distance});
    };
    if (term.op == SetNeInt || (term.op == SetEInt && Varying(loop).contains(limit.bound())))
      return std::nullopt;
    // A counter that rises to the lesser of two limits stops at either.
    const Expression bound = values_.definition(limit.bound());
    const bool is_signed = term.op == SetGtInt || term.op == SetGeInt;
    if (term.op != SetEInt && limit.is_first && bound.op == (is_signed ? MinInt : MinUint))
      return lesser(trips_until(bound.a), trips_until(bound.b));
    return trips_until(limit.bound());
  }

  std::vector<BoundTerm>& terms_;
  std::span<const ir::Uniform> uniforms_;
  const Values& values_;
  Addresses addresses_;
  std::unordered_map<u32, Definition> definitions_;
  std::map<BoundTerm, u32> indices_;
  std::unordered_map<u32, Term> by_value_;
  std::unordered_map<const ir::Loop*, Term> trips_;
  u32 depth_ = 0;
};

bool ends_only_by_counting(ir::Loop& loop, const Values& values) {
  const std::vector<ir::Break*> exits = breaks_of(loop);
  const ir::Condition& test = exits.front()->condition;
  return exits.size() == 1 &&
         std::ranges::any_of(exit_conditions_of(loop, values), [&](const ExitCondition& limit) {
           return limit.test == expression_of(test);
         });
}

}  // namespace

void write_trip_formulas(ir::Function& function, const Values& values) {
  constexpr u32 kFewTrips = 8;  // a formula could gain little, and costs time at each launch
  FormulaWriter writer(function, values);
  ir::for_each_node(function.body, [&](ir::Node& node) {
    auto* loop = std::get_if<ir::Loop>(&node);
    if (loop == nullptr || (loop->max_trips != 0 && loop->max_trips <= kFewTrips)) return;
    loop->unrolled = 1;
    if (const Term trips = writer.trips_of(*loop)) {
      loop->counted = {.term = *trips, .is_exact = ends_only_by_counting(*loop, values)};
    } else if (const Term few = writer.trips_of_recurrence(*loop)) {
      loop->counted = {.term = *few};
    }
  });
}

}  // namespace r600cl::backend
