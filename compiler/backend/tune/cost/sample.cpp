#include "compiler/backend/tune/cost/sample.h"

#include <bitset>
#include <unordered_map>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/walk.h"
#include "hardware/isa/evaluate.h"
#include "hardware/timing.h"

namespace r600cl::backend::tune {
namespace {

using hw::LineRequest;
using ir::Operand;
using Lanes = std::bitset<compiler::kMaxWorkGroupSize>;
using Numbers = std::vector<u32>;  // one for each lane, or one for all; none if it is not known

// Of a loop. Those of an innermost one cover at least so many of the source's: a line of dwords.
constexpr u32 kSampledTrips = 3;
constexpr u32 kSampledSourceTrips = 16;
// Those multiply in a nest. After this many in all, each further loop gets one.
constexpr u32 kMaxSampledTrips = 2048;
constexpr double kUsualTrips = 32;
constexpr u32 kLdsCycles = 2;  // that half a wavefront has

u32 at(const Numbers& numbers, u32 lane) { return numbers[numbers.size() == 1 ? 0 : lane]; }

class Sampler {
 public:
  Sampler(const SampleInput& input, const Sizes& group)
      : in_(input),
        group_(group),
        items_(volume(input.grid.local)),
        values_(input.function.value_count) {
    ir::for_each_node(in_.function.body, [&](const ir::Node& node) {
      if (const auto* loop = std::get_if<ir::Loop>(&node))
        levels_.emplace(loop, levels_.size() + 1);
    });
  }

  Sample run() {
    sample_.levels.resize(levels_.size() + 1);
    count_written(in_.function.body, 0);
    Lanes all = ~Lanes() >> (Lanes().size() - items_);
    visit(in_.function.body, all, 0);
    return std::move(sample_);
  }

 private:
  void count_written(const ir::Region& region, size_t level) {
    for (const ir::Node& node : region) {
      const auto* loop = std::get_if<ir::Loop>(&node);
      ir::for_each_child(node, [&](const ir::Region& child) {
        count_written(child, loop != nullptr ? levels_.at(loop) : level);
      });
      const auto* block = std::get_if<ir::Block>(&node);
      sample_.levels[level].all.written += block != nullptr ? block->instructions.size() : 1;
      if (block != nullptr)
        sample_.levels[level].fetches.written +=
            std::ranges::count_if(block->instructions, fetches);
    }
  }

  static bool fetches(const ir::Instruction& i) { return i.is<ir::Fetch>() || i.is<ir::Texture>(); }

  Numbers numbers_of(Operand operand) const {
    if (operand.has_modifiers() || operand.is_undefined()) return {};
    if (operand.is_value()) return values_[operand.bits];
    if (operand.is_literal()) return {operand.bits};
    return operand.bits < in_.parameters.size() ? Numbers{in_.parameters[operand.bits]} : Numbers{};
  }

  Numbers evaluate(hw::AluOp op, std::span<const Operand> operands) const {
    std::array<Numbers, 3> in{Numbers{0}, Numbers{0}, Numbers{0}};
    for (const Operand operand : operands) {
      if (operand.is_value() && values_[operand.bits].empty()) return {};
    }
    std::ranges::transform(operands, in.begin(), [&](Operand x) { return numbers_of(x); });
    if (std::ranges::any_of(in, &Numbers::empty)) return {};
    Numbers result(std::max({in[0].size(), in[1].size(), in[2].size()}));
    for (u32 lane = 0; lane < result.size(); ++lane)
      result[lane] = hw::evaluate(op, at(in[0], lane), at(in[1], lane), at(in[2], lane));
    return result;
  }

  std::optional<Lanes> lanes_where(const ir::Condition& test) const {
    const Numbers truths = evaluate(test.compare, test.operands);
    if (truths.empty()) return std::nullopt;
    Lanes lanes;
    for (u32 lane = 0; lane < items_; ++lane) lanes[lane] = at(truths, lane) != 0;
    return lanes;
  }

  // Calls visit(lanes) for each wavefront, or half of one, that has any.
  template <typename Visit>
  void for_each_run(const Lanes& active, u32 length, const Visit& visit) const {
    std::vector<u32> lanes;
    for (u32 first = 0; first < items_; first += length) {
      lanes.clear();
      for (u32 lane = first; lane < std::min(first + length, items_); ++lane) {
        if (active[lane]) lanes.push_back(lane);
      }
      if (!lanes.empty()) visit(lanes);
    }
  }

  void visit(const ir::Region& region, Lanes& active, size_t level) {
    for (const ir::Node& node : region) {
      double wavefronts = 0;
      for_each_run(active, in_.chip.wave_lanes, [&](const auto&) { wavefronts += weight_; });
      if (active.none()) return;
      const auto* block = std::get_if<ir::Block>(&node);
      Sample::Level& counts = sample_.levels[level];
      const auto add = [&](Sample::Count& count, double instructions) {
        count.run += wavefronts * instructions;
        count.longest += weight_ * instructions;
      };
      add(counts.all, block != nullptr ? block->instructions.size() : 1);
      if (block != nullptr) {
        add(counts.fetches, std::ranges::count_if(block->instructions, fetches));
        visit(*block, active, level);
      } else if (const auto* branch = std::get_if<ir::If>(&node)) {
        visit(*branch, active, level);
      } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        visit(*loop, active);
      } else {
        const auto& exit = std::get<ir::Break>(node);
        const std::optional<Lanes> leaving = lanes_where(exit.condition);
        is_open_ = is_open_ || !leaving;
        if (leaving && (active & *leaving).any()) last_exit_ = &exit;
        active &= ~leaving.value_or(Lanes());
      }
    }
  }

  // The scheduler gathers a block's fetches into clauses, ahead of its stores.
  void visit(const ir::Block& block, const Lanes& active, size_t level) {
    u32 fetched = 0;
    for (const ir::Instruction& instruction : block.instructions) {
      visit(instruction, active);
      const auto* fetch = instruction.as<ir::Fetch>();
      if (fetch == nullptr) continue;
      const bool is_cached = fetch->resource != compiler::kUncachedSlabResource &&
                             fetch->resource != compiler::kPrivateResource;
      const bool starts_clause = fetched++ % in_.clause_lengths[level] == 0;
      note({.instruction = &instruction,
            .level = level,
            .first = {.kind = is_cached ? LineRequest::Kind::CachedLoad
                                        : LineRequest::Kind::UncachedLoad,
                      .starts = starts_clause ? LineRequest::Starts::FetchClause
                                              : LineRequest::Starts::Instruction},
            .bytes = static_cast<u32>(fetch->element_bytes * instruction.results.size())},
           1, fetch->offset, active);
    }
    for (const ir::Instruction& instruction : block.instructions) {
      if (const auto* rat = instruction.as<ir::Rat>()) note_store(instruction, *rat, active, level);
    }
  }

  void visit(const ir::If& branch, const Lanes& active, size_t level) {
    std::optional<Lanes> holds = lanes_where(branch.condition);
    sample_.has_open_branch = sample_.has_open_branch || !holds;
    if (!holds && in_.open_branches == OpenBranches::ShorterArm)
      holds = ir::size_of(branch.then_region) < ir::size_of(branch.else_region) ? active : Lanes();
    Lanes then_lanes = active & holds.value_or(active);
    Lanes else_lanes = active & ~holds.value_or(Lanes());
    visit(branch.then_region, then_lanes, level);
    visit(branch.else_region, else_lanes, level);
    for (const ir::If::Phi& phi : branch.phis) {
      const Numbers a = numbers_of(phi.then_value);
      const Numbers b = numbers_of(phi.else_value);
      Numbers& result = values_[phi.result.id] = else_lanes.none() ? a : b;
      if (then_lanes.none() || else_lanes.none()) continue;
      result.assign(holds && !a.empty() && !b.empty() ? items_ : 0, 0);
      for (u32 lane = 0; lane < result.size(); ++lane)
        result[lane] = at((*holds)[lane] ? a : b, lane);
    }
  }

  u32 trips_to_sample(const ir::Loop& loop) const {
    if (sampled_trips_ >= kMaxSampledTrips) return 1;
    return std::max(kSampledTrips, has_loop(loop.body) ? 0 : kSampledSourceTrips / loop.unrolled);
  }

  // After a few iterations, the last of them stands for all that are left.
  void visit(const ir::Loop& loop, Lanes active) {
    const size_t level = levels_.at(&loop);
    const double outer_weight = weight_;
    const bool outer_is_open = std::exchange(is_open_, false);
    const ir::Break* const outer_exit = std::exchange(last_exit_, nullptr);
    double trips = in_.trips[level - 1];
    const auto guess_trips = [&] {
      trips = std::min((trips + 1) / 2, kUsualTrips / loop.unrolled);
    };
    const u32 sampled = trips_to_sample(loop);
    if (sampled == 1 && std::isinf(trips)) guess_trips();
    for (u32 trip = 0; trip < sampled && trip < trips && active.any(); ++trip) {
      ++sampled_trips_;
      std::vector<Numbers> carried;
      for (const ir::Loop::Phi& phi : loop.phis)
        carried.push_back(numbers_of(trip == 0 ? phi.initial : phi.next));
      for (size_t i = 0; i < carried.size(); ++i) values_[loop.phis[i].result.id] = carried[i];
      if (trip + 1 == sampled) weight_ *= trips - trip;
      visit(loop.body, active, level);
      if (trip == 0 && (is_open_ || std::isinf(trips))) guess_trips();
    }
    sample_.has_open_loop = sample_.has_open_loop || is_open_;
    for (size_t i = 0; i < loop.results.size(); ++i) {
      values_[loop.results[i].id] =
          active.none() && !is_open_ ? numbers_of(last_exit_->values[i]) : Numbers();
    }
    weight_ = outer_weight;
    is_open_ = outer_is_open;
    last_exit_ = outer_exit;
  }

  void visit(const ir::Instruction& instruction, const Lanes& active) {
    for (const ir::Value result : instruction.results) values_[result.id].clear();
    const ir::Operands& in = instruction.operands;
    if (const auto* alu = instruction.as<ir::Alu>()) {
      values_[instruction.results[0].id] = evaluate(alu->op, {in.begin(), in.end()});
    } else if (const auto* input = instruction.as<ir::Input>()) {
      values_[instruction.results[0].id] = ids_of(*input);
    } else if (instruction.is<ir::Lds>()) {
      count_conflicts(numbers_of(in[0]), active);
    }
  }

  Numbers ids_of(const ir::Input& input) const {
    if (input.source == ir::Input::Source::GroupId) return {group_[input.dimension]};
    u32 period = 1;
    for (u32 axis = 0; axis < input.dimension; ++axis) period *= in_.grid.local[axis];
    Numbers ids(items_);
    for (u32 lane = 0; lane < items_; ++lane)
      ids[lane] = lane / period % in_.grid.local[input.dimension];
    return ids;
  }

  void note_store(const ir::Instruction& instruction, const ir::Rat& rat, const Lanes& active,
                  size_t level) {
    const u32 unit = rat.op == hw::RatOp::StoreByte ? 1 : (rat.op == hw::RatOp::StoreShort ? 2 : 4);
    const auto complete =
        returns(rat.op) ? LineRequest::Kind::ReturningAtomic : LineRequest::Kind::CompleteStore;
    if (!rat.cacheless && numbers_of(instruction.operands[0]).empty()) {
      sample_.other_complete_cycles +=
          weight_ * active.count() * hw::complete_path_cycles(returns(rat.op));
    }
    note({.instruction = &instruction,
          .level = level,
          .first = {.kind = rat.cacheless ? LineRequest::Kind::FastStore : complete,
                    .starts = LineRequest::Starts::Instruction},
          .bytes =
              rat.cacheless ? static_cast<u32>(unit * (instruction.operands.size() - 1)) : unit},
         unit, 0, active);
  }

  // The instruction's first operand counts in `unit`s.
  void note(const SampledAccess& like, u32 unit, u32 offset, const Lanes& active) {
    const Numbers indices = numbers_of(like.instruction->operands[0]);
    if (indices.empty()) {
      // They may well be in order, and then a lane that spans several sectors reads lines again.
      const u32 sectors = divide_up(in_.neighbours * like.bytes, hw::kSectorBytes);
      sample_.other_bytes += weight_ * active.count() * like.bytes * sectors;
      return;
    }
    sample_.levels[like.level].lane_accesses += weight_ * active.count();
    for_each_run(active, in_.chip.wave_lanes, [&](const std::vector<u32>& lanes) {
      SampledAccess& access = sample_.accesses.emplace_back(like);
      access.wavefront = lanes.front() / in_.chip.wave_lanes;
      for (const u32 lane : lanes)
        access.addresses.push_back(u64{at(indices, lane)} * unit + offset);
    });
  }

  void count_conflicts(const Numbers& addresses, const Lanes& active) {
    if (addresses.size() <= 1) return;
    for_each_run(active, hw::kMaxLocalBanks, [&](const std::vector<u32>& lanes) {
      std::vector<u32> dwords;
      for (const u32 lane : lanes) dwords.push_back(addresses[lane] / 4);
      std::ranges::sort(dwords);
      dwords.erase(std::ranges::unique(dwords).begin(), dwords.end());
      std::array<u32, hw::kMaxLocalBanks> rows{};
      for (const u32 dword : dwords) ++rows[dword % hw::kMaxLocalBanks];
      sample_.lds_stall_cycles +=
          weight_ * (std::max(std::ranges::max(rows), kLdsCycles) - kLdsCycles);
    });
  }

  const SampleInput& in_;
  const Sizes group_;
  const u32 items_;
  std::unordered_map<const ir::Loop*, size_t> levels_;

  std::vector<Numbers> values_;
  double weight_ = 1;     // the iterations that this one stands for
  bool is_open_ = false;  // the innermost loop has a break that may or may not be taken
  const ir::Break* last_exit_ = nullptr;
  u32 sampled_trips_ = 0;
  Sample sample_;
};

}  // namespace

Sample sample_work_group(const SampleInput& input, const Sizes& group) {
  return Sampler(input, group).run();
}

}  // namespace r600cl::backend::tune
