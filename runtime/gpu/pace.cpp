#include "runtime/gpu/pace.h"

#include <algorithm>
#include <new>

namespace r600cl::runtime {
namespace {

// Costs within this factor of each other count as the same.
constexpr double kLikeCost = 3;

// Groups that share a SIMD hide each other's waits, so several rounds often take no longer than
// one. To fill the SIMDs, a piece may be this long at worst.
constexpr double kFillingNs = 5.0 * kBatchNs;

// Later groups may cost far more than earlier ones. So what is untimed of a trial launch is at most
// kGrowth times what is timed, and a large one has at least kFewestTrialPieces.
constexpr u64 kGrowth = 8;
constexpr u64 kFewestTrialPieces = 8;
constexpr u64 kSmallTrialRounds = 128;

}  // namespace

std::optional<double> CostHistory::round_ns(const LaunchInputs& inputs) const {
  if (!round_ns_) return std::nullopt;
  // A value that has varied to no effect may stray as far again, so a counter is soon trusted.
  for (size_t i = 0; i < inputs.values.size(); ++i) {
    const i64 low = lowest_.values[i];
    const i64 high = highest_.values[i];
    if (inputs.values[i] < low - (high - low) || inputs.values[i] > high + (high - low)) return {};
  }
  for (size_t i = 0; i < inputs.contents.size(); ++i) {
    if (inputs.contents[i] < lowest_.contents[i] || inputs.contents[i] > highest_.contents[i]) {
      return std::nullopt;
    }
  }
  return round_ns_;
}

void CostHistory::learn(const LaunchInputs& inputs, double round_ns) noexcept {
  if (round_ns_ && round_ns <= *round_ns_ * kLikeCost && round_ns >= *round_ns_ / kLikeCost) {
    const auto widen = [](const auto& point, auto& low, auto& high) {
      for (size_t i = 0; i < point.size(); ++i) {
        low[i] = std::min(low[i], point[i]);
        high[i] = std::max(high[i], point[i]);
      }
    };
    widen(inputs.values, lowest_.values, highest_.values);
    widen(inputs.contents, lowest_.contents, highest_.contents);
    round_ns_ = std::max(*round_ns_, round_ns);
    return;
  }
  try {
    lowest_ = highest_ = inputs;
    round_ns_ = round_ns;
  } catch (const std::bad_alloc&) {
    round_ns_.reset();  // which only costs the next launch a trial
  }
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
    if (!trusted_)
      return Piece{.groups = std::min<u64>(groups_left, shape_.simds), .is_trial = true};
  }
  if (!round_ns_) return std::nullopt;
  Piece piece = known_piece(shape_, groups_left, *round_ns_);
  if (trusted_) return piece;

  const u64 share = std::max(shape_.rounds(shape_.groups) / kFewestTrialPieces, kSmallTrialRounds);
  const u64 untimed = sent_rounds_ - measured_rounds_;
  const u64 allowed = kGrowth * measured_rounds_;
  const u64 rounds = std::min(shape_.rounds(piece.groups), share);
  if (untimed > 0 && untimed + rounds > allowed) return std::nullopt;
  piece.groups = std::min(piece.groups, std::min(rounds, allowed) * shape_.simds);
  piece.is_trial = true;
  return piece;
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
  if (is_last) history_->learn(inputs_, *round_ns_);
}

}  // namespace r600cl::runtime
