// How much of a launch may go into one submission.
//
// Nothing interrupts a submission: the desktop waits for it, and after ten seconds the kernel takes
// it for a hang. So launches are cut into pieces of about kBatchNs. Code without loops is cut by
// its worst case. Other launches are cut by the measured time of one with like inputs. If there was
// none, the first piece is what the worst case allows, at least a group on each SIMD, and the
// pieces grow as their times come in.
//
// Times are per round: one group on each SIMD.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "support/types.h"

namespace r600cl::runtime {

inline constexpr u64 kBatchNs = 100'000'000;

// What may decide how long a kernel's loops run.
struct LaunchInputs {
  std::vector<i32> values;    // the range and the arguments that steer, dword by dword
  std::vector<u64> contents;  // tells one state of each such buffer or image from another

  bool operator==(const LaunchInputs&) const = default;
};

// The latest measurements of one kernel.
class CostHistory {
 public:
  // Of a launch whose inputs were nearly the same.
  std::optional<double> round_ns(const LaunchInputs& inputs) const;
  void learn(LaunchInputs&& inputs, double round_ns) noexcept;

  // True once for each batch, so that a trusted estimate is checked now and then.
  bool take_sample(u64 batch) { return std::exchange(sampled_batch_, batch) != batch; }

 private:
  struct Measured {
    LaunchInputs inputs;
    double round_ns = 0;
  };

  std::array<Measured, 64> measured_;  // the latest first
  size_t count_ = 0;
  u64 sampled_batch_ = 0;
};

// How a launch's groups spread over the GPU.
struct LaunchShape {
  u64 groups = 1;
  u32 simds = 1;
  u32 resident_rounds = 1;    // the groups that one SIMD runs at once
  double worst_round_ns = 0;  // may be infinite

  u64 rounds(u64 of_groups) const { return divide_up<u64>(of_groups, simds); }
};

struct Piece {
  u64 groups = 0;
  double round_ns = 0;
  bool is_trial = false;  // the estimate is a guess, so the piece gets a submission to itself
};

// The next piece of a launch whose cost is known.
Piece known_piece(const LaunchShape& shape, u64 groups_left, double round_ns);

// The pace of one launch of code with loops.
class Pace {
 public:
  Pace(std::shared_ptr<CostHistory> history, LaunchInputs inputs, const LaunchShape& shape);

  // Nothing while a piece must be timed first.
  std::optional<Piece> next(u64 groups_left);

  // Whether a piece that is about to be recorded should be timed.
  bool wants_time(const Piece& piece, u64 batch);

  void sent(u64 groups) { sent_rounds_ += shape_.rounds(groups); }
  void measured(u64 groups, u64 ns, bool is_last) noexcept;

 private:
  u64 safe_rounds() const;
  u64 most_trial_rounds() const;

  std::shared_ptr<CostHistory> history_;
  LaunchInputs inputs_;
  LaunchShape shape_;
  bool trusted_ = false;
  std::optional<double> round_ns_;
  u64 sent_rounds_ = 0;
  u64 measured_rounds_ = 0;
  u64 largest_measured_ = 0;  // in rounds
};

}  // namespace r600cl::runtime
