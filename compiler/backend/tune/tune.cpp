// The search: from a few choices that often win, it takes any step that lowers the expected cycles,
// until none does or its allowance of work is spent.
#include "compiler/backend/tune/tune.h"

#include <limits>
#include <random>

#include "compiler/backend/tune/candidates.h"

namespace r600cl::backend::tune {
namespace {

constexpr size_t kMaxWork = 30'000;  // instructions
constexpr u32 kMaxAcross = 16;
constexpr u32 kMaxDown = 8;
constexpr u32 kMaxItems = 32;
constexpr u32 kLeastLanes = 64;
// The cost is rough, so a step must gain something. So must tuning as a whole, and more if it
// changes the order in which memory is reached.
constexpr double kLeastStep = 0.98;
constexpr double kLeastGain = 0.95;
constexpr double kLeastGainByCoarsening = 0.9;
constexpr double kMostLoss = 1.03;  // whichever way the data takes the branches

bool is_in_range(const Choice& choice) {
  const auto within = [](u32 number, u32 least, u32 most) {
    return number >= least && number <= most;
  };
  return within(choice.across, 1, kMaxAcross) && within(choice.down, 1, kMaxDown) &&
         choice.across * choice.down <= kMaxItems &&
         within(choice.lanes, kLeastLanes, compiler::kMaxWorkGroupSize) &&
         within(choice.width, 4, compiler::kMaxWorkGroupSize);
}

using Step = void (*)(Choice&);

// Those that usually matter most come first.
constexpr auto kSteps = std::to_array<Step>({
    [](Choice& c) { c.down *= 2; },
    [](Choice& c) { c.across *= 2; },
    [](Choice& c) { c.unrolls = !c.unrolls; },
    [](Choice& c) { c.lanes = c.lanes == kLeastLanes ? compiler::kMaxWorkGroupSize : kLeastLanes; },
    [](Choice& c) { c.width /= 4; },
    [](Choice& c) { c.splits = !c.splits; },
    [](Choice& c) { c.strides_across = !c.strides_across; },
    [](Choice& c) { c.strides_down = !c.strides_down; },
    [](Choice& c) { c.interleaves = !c.interleaves; },
    [](Choice& c) { c.across /= 2; },
    [](Choice& c) { c.down /= 2; },
    [](Choice& c) { c.aligns = !c.aligns; },
    [](Choice& c) { c.lanes = 2 * kLeastLanes; },
    [](Choice& c) { c.width *= 4; },
});

std::optional<Choice> search(Candidates& candidates) {
  const u32 lanes =
      candidates.cooperation() == Cooperation::None ? compiler::kMaxWorkGroupSize : kLeastLanes;
  const Cycles untuned = candidates.untuned_cost();
  Choice latest{.lanes = lanes};
  double least = std::numeric_limits<double>::infinity();
  std::optional<Choice> best;
  const auto consider = [&](const Choice& choice) {
    if (!is_in_range(choice) || candidates.work() > kMaxWork) return false;
    const std::optional<Cycles> cycles = candidates.cost_of(choice);
    if (!cycles || cycles->typical() >= least * kLeastStep) return false;
    latest = choice;
    least = cycles->typical();
    const double gain = choice.across * choice.down > 1 ? kLeastGainByCoarsening : kLeastGain;
    if (least < untuned.typical() * gain && cycles->most <= untuned.most * kMostLoss &&
        cycles->least <= untuned.least * kMostLoss)
      best = choice;
    return true;
  };
  consider(Choice(latest));
  consider({.across = 4, .splits = true, .aligns = true, .lanes = lanes});
  consider({.across = 4, .strides_across = true, .lanes = lanes});
  for (const bool aligns : {true, false}) {
    consider({.across = 4,
              .down = 4,
              .interleaves = true,
              .splits = true,
              .aligns = aligns,
              .lanes = lanes});
  }
  for (bool has_gained = true; std::exchange(has_gained, false);) {
    for (const Step step : kSteps) {
      Choice next = latest;
      step(next);
      has_gained = consider(next) || has_gained;
    }
  }
  return best;
}

std::optional<Choice> any_choice(Candidates& candidates, u32 seed) {
  constexpr u32 kTries = 8;
  std::mt19937 random(seed);
  const auto flag = [&] { return random() % 2 == 0; };
  const auto power_of_two = [&](u32 count) { return 1U << random() % count; };
  for (u32 tried = 0; tried <= kTries; ++tried) {
    Choice choice{power_of_two(4),
                  power_of_two(3),
                  random() % 4 == 0,
                  flag(),
                  flag(),
                  flag(),
                  flag(),
                  kLeastLanes * power_of_two(3),
                  8 * power_of_two(5),
                  flag()};
    if (tried == kTries) choice = {};
    if (is_in_range(choice) && candidates.cost_of(choice)) return choice;
  }
  return std::nullopt;
}

}  // namespace

std::vector<compiler::Kernel> tune(const compiler::TuningRequest& request, hw::Family family,
                                   const Controls& controls) {
  const Options options{
      .family = family, .arguments = request.kernel.arguments, .controls = controls};
  Candidates candidates(request, options);
  const std::optional<Choice> choice =
      request.forced_seed ? any_choice(candidates, *request.forced_seed) : search(candidates);
  return choice ? candidates.parts_of(*choice) : std::vector<compiler::Kernel>();
}

}  // namespace r600cl::backend::tune
