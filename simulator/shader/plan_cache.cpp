#include "simulator/shader/plan_cache.h"

#include <algorithm>

#include "hardware/isa/check.h"
#include "hardware/isa/disassemble.h"
#include "simulator/shader/jit/routines.h"

namespace r600cl::sim {
namespace {

using hw::Rule;

// A plan takes about 80 bytes for each word of code.
constexpr size_t kMaxWords = 256 * kKiB;
constexpr size_t kMaxEntries = 128;

// Outside strict mode a program is refused only for what is certain to go wrong on a card. Other
// compilers' code breaks some of the remaining rules, and has worked for years.
hw::RuleSet unchecked_rules(const CoreOptions& options) {
  const hw::RuleSet certain{Rule::MissingOpcode, Rule::ReservedBits, Rule::FetchClauseShape,
                            Rule::WrongSlot,     Rule::ReadPorts,    Rule::BankSwizzle,
                            Rule::KcacheRange,   Rule::GprRange,     Rule::FetchFormat};
  hw::RuleSet unchecked = options.allowed;
  for (size_t number = 0; number < hw::kRules.size() && !options.strict; ++number) {
    if (!certain.contains(static_cast<Rule>(number))) unchecked.insert(static_cast<Rule>(number));
  }
  return unchecked;
}

}  // namespace

PlanCache::PlanCache(const hw::Chip& chip, const CoreOptions& options)
    : chip_(chip), options_(options), ignored_(unchecked_rules(options)) {}

std::variant<const Plan*, hw::Violation> PlanCache::find(const Dispatch& dispatch) {
  // Code can change in place, so only its words identify it.
  const auto known = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.gprs == dispatch.gprs && entry.stack_entries == dispatch.stack_entries &&
           entry.code.size() <= dispatch.code.size() &&
           std::equal(entry.code.begin(), entry.code.end(), dispatch.code.begin());
  });
  if (known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    return &known->plan;
  }

  const auto decoded = hw::decode_program(dispatch.code, hw::isa_of(chip_));
  if (const auto* violation = std::get_if<hw::Violation>(&decoded)) return *violation;
  const auto& program = std::get<hw::Program>(decoded);
  if (auto violation =
          hw::check_program(program, chip_, {dispatch.gprs, dispatch.stack_entries}, ignored_)) {
    return std::move(*violation);
  }
  const auto code = dispatch.code.first(std::min(size_in_words(program), dispatch.code.size()));
  try {
    Plan plan = make_plan(program, dispatch.gprs);
    std::shared_ptr<void> routines = jit_compile(plan, options_);
    entries_.push_front({.code = {code.begin(), code.end()},
                         .gprs = dispatch.gprs,
                         .stack_entries = dispatch.stack_entries,
                         .plan = std::move(plan),
                         .routines = std::move(routines)});
  } catch (const Fault& fault) {
    return violation_of(fault, program);
  }
  words_ += code.size();

  while (entries_.size() > 1 && (words_ > kMaxWords || entries_.size() > kMaxEntries)) {
    words_ -= entries_.back().code.size();
    entries_.pop_back();
  }
  return &entries_.front().plan;
}

hw::Violation violation_of(const Fault& fault, const hw::Program& program) {
  hw::Violation violation{fault.rule, fault.detail};
  if (fault.address) {
    violation.where = fault.item ? describe(program, *fault.address, *fault.item)
                                 : describe(program, *fault.address);
  }
  return violation;
}

}  // namespace r600cl::sim
