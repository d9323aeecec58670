#include "runtime/gpu/pace.h"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace r600cl::runtime {
namespace {

// Groups that share a SIMD hide each other's waits, so several rounds often take no longer than
// one. To fill the SIMDs, a piece may be this long at worst.
constexpr double kFillingNs = 5.0 * kBatchNs;

// A worst case is seldom near the truth, so an untimed piece may be this long by it.
constexpr double kUntimedNs = 3.0 * kBatchNs;

// Well within the kernel's usual limit.
constexpr double kSurvivableNs = 40.0 * kBatchNs;

// Later groups may cost far more than earlier ones. So what is untimed of a trial launch is at most
// kGrowth times what is timed, and a large one has at least kFewestTrialPieces.
constexpr u64 kGrowth = 8;
constexpr u64 kFewestTrialPieces = 8;
constexpr u64 kSmallTrialRounds = 128;

// Within an eighth of each other as integers, and within a half as floats.
bool are_near(i64 a, i64 b) {
  constexpr i64 kHalfOfAFloat = 1 << 22;
  return std::abs(a - b) <= std::min(std::abs(a) / 8, kHalfOfAFloat);
}

// The distances between the values count too: a loop may run from one of them to another.
bool are_alike(const LaunchInputs& a, const LaunchInputs& b) {
  if (a.contents != b.contents || !std::ranges::equal(a.values, b.values, are_near)) return false;
  for (size_t i = 0; i < a.values.size(); ++i) {
    for (size_t j = 0; j < a.values.size() && a.values[i] != b.values[i]; ++j) {
      if (!are_near(i64{a.values[i]} - a.values[j], i64{b.values[i]} - b.values[j])) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<double> CostHistory::round_ns(const LaunchInputs& inputs) const {
  for (const Measured& launch : std::span(measured_).first(count_)) {
    if (are_alike(launch.inputs, inputs)) return launch.round_ns;
  }
  return std::nullopt;
}

void CostHistory::learn(LaunchInputs&& inputs, double round_ns) noexcept {
  const auto last = measured_.begin() + std::min(count_, measured_.size() - 1);
  const auto replaced = std::ranges::find(measured_.begin(), last, inputs, &Measured::inputs);
  *replaced = {std::move(inputs), round_ns};
  count_ = std::max<size_t>(count_, replaced - measured_.begin() + 1);
  std::rotate(measured_.begin(), replaced, replaced + 1);
}

Piece known_piece(const LaunchShape& shape, u64 groups_left, double round_ns) {
  if (static_cast<double>(shape.rounds(groups_left)) * round_ns <= kBatchNs) {
    return {.groups = groups_left, .round_ns = round_ns};
  }
  u64 rounds = round_down<u64>(static_cast<u64>(kBatchNs / round_ns), shape.resident_rounds);
  if (rounds == 0) {
    rounds = std::clamp<u64>(static_cast<u64>(kFillingNs / round_ns), 1, shape.resident_rounds);
  }
  return {.groups = std::min(groups_left, rounds * shape.simds), .round_ns = round_ns};
}

Pace::Pace(std::shared_ptr<CostHistory> history, LaunchInputs inputs, const LaunchShape& shape)
    : history_(std::move(history)), inputs_(std::move(inputs)), shape_(shape) {}

std::optional<Piece> Pace::next(u64 groups_left) {
  if (sent_rounds_ == 0) {
    round_ns_ = history_->round_ns(inputs_);
    trusted_ = round_ns_.has_value();
  }
  if (trusted_) return known_piece(shape_, groups_left, *round_ns_);

  if (sent_rounds_ == 0) {
    const u64 groups = std::min(groups_left, std::max<u64>(safe_rounds(), 1) * shape_.simds);
    if (safe_rounds() == 0) return Piece{.groups = groups, .is_trial = true};
    return Piece{.groups = groups, .round_ns = shape_.worst_round_ns};
  }
  if (!round_ns_) return std::nullopt;

  Piece piece = known_piece(shape_, groups_left, *round_ns_);
  const u64 rounds = std::min(shape_.rounds(piece.groups), most_trial_rounds());
  const u64 untimed = sent_rounds_ - measured_rounds_;
  const u64 allowed = kGrowth * measured_rounds_;
  if (untimed > 0 && untimed + rounds > allowed) return std::nullopt;
  piece.groups = std::min(piece.groups, std::min(rounds, allowed) * shape_.simds);
  piece.is_trial = true;
  return piece;
}

u64 Pace::safe_rounds() const { return static_cast<u64>(kUntimedNs / shape_.worst_round_ns); }

u64 Pace::most_trial_rounds() const {
  const u64 share = std::max(shape_.rounds(shape_.groups) / kFewestTrialPieces, kSmallTrialRounds);
  const auto survivable = static_cast<u64>(kSurvivableNs / shape_.worst_round_ns);
  // A worst case that no piece could survive says nothing.
  if (survivable == 0) return share;
  return std::max({safe_rounds(), u64{shape_.resident_rounds}, std::min(share, survivable)});
}

bool Pace::wants_time(const Piece& piece, u64 batch) {
  return !trusted_ || piece.groups < shape_.groups || history_->take_sample(batch);
}

void Pace::measured(u64 groups, u64 ns, bool is_last) noexcept {
  const u64 rounds = shape_.rounds(groups);
  const double round_ns = std::max(static_cast<double>(ns) / static_cast<double>(rounds), 1.0);
  measured_rounds_ += rounds;
  // A small piece fills the GPU badly and so overstates the cost; a larger one corrects it.
  if (rounds > largest_measured_) {
    largest_measured_ = rounds;
    round_ns_ = round_ns;
  } else if (!is_last || rounds >= std::min<u64>(largest_measured_, shape_.resident_rounds)) {
    round_ns_ = std::max(*round_ns_, round_ns);
  }
  if (is_last) history_->learn(std::move(inputs_), *round_ns_);
}

}  // namespace r600cl::runtime
