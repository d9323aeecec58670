#include "runtime/gpu/launch/tuner.h"

#include <deque>
#include <mutex>

#include "compiler/client/compiler.h"
#include "runtime/gpu/failure.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/threads.h"

namespace r600cl::runtime {
namespace {

// A launch of fewer wavefronts on each SIMD leaves none to spare for sharing lanes.
constexpr u64 kLargeWavefronts = 8;

bool covers(const compiler::TuningKey& key, const Launch& launch, bool disjoint) {
  return key.disjoint == disjoint && key.local_bytes == launch.local_bytes &&
         std::ranges::all_of(key.assumptions, [&](const compiler::ParameterAssumption& assumed) {
           return assumed.holds(launch.parameters);
         });
}

bool is_large(const Launch& launch, const GpuFacts& facts) {
  return launch.work_groups.left() * launch.header.work_group_size >=
         kLargeWavefronts * facts.compute_units * facts.chip->wave_lanes;
}

// The same launch of the same kernel always gets the same layout.
u32 forced_seed(const compiler::TuningRequest& request) {
  u32 seed = settings().sim_seed + request.kernel.tunable.ir.size();
  for (const compiler::ParameterAssumption& assumed : request.key.assumptions)
    seed = seed * 31 + assumed.min;
  return seed;
}

}  // namespace

class Tuner::Queue : public std::enable_shared_from_this<Queue> {
 public:
  struct Job {
    compiler::TuningRequest request;
    hw::Family family;
    std::weak_ptr<TunedCode::Result> result;  // gone with its program

    // Returns the log of a failure.
    std::string run() const {
      const std::shared_ptr<TunedCode::Result> wanted = result.lock();
      if (!wanted) return "";
      compiler::BuildResult built = compiler::tune(request, family);
      if (built.ok() && !built.program->kernels.empty()) wanted->parts = std::move(built.program);
      wanted->is_done = true;
      return built.log;
    }
  };

  void push(Job job) {
    const std::lock_guard lock(mutex_);
    if (!has_thread_)
      start_thread("r600cl-tuner", [self = shared_from_this()] { self->work(); }).detach();
    has_thread_ = true;
    jobs_.push_back(std::move(job));
  }

 private:
  void work() noexcept {
    std::unique_lock lock(mutex_);
    while (!jobs_.empty()) {
      const Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      try {
        job.run();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the kernel stays untuned
      }
      lock.lock();
    }
    has_thread_ = false;
  }

  std::mutex mutex_;
  std::deque<Job> jobs_;
  bool has_thread_ = false;
};

Tuner::Verdict Tuner::tuned_code_for(const Launch& launch, bool disjoint, ProgramImage& image,
                                     size_t kernel) {
  const Tuning mode = settings().tuning;
  if (mode == Tuning::Off) return {.why_not = "R600CL_TUNE is off"};
  if (launch.kernel->tunable.ir.empty()) return {.why_not = "the kernel is large, or prints"};

  TunedKernel& tuned = image.tuned[kernel];
  describe(launch, disjoint);
  const auto serves = [&](const TunedCode& code) { return covers(code.key, launch, disjoint); };
  if (std::ranges::find(tuned.codes, launch_, &TunedCode::key) == tuned.codes.end()) {
    const bool wants_general =
        is_large(launch, facts_) && std::ranges::none_of(tuned.codes, serves);
    if (mode == Tuning::Force && tuned.codes.size() < LaunchHistory::kMaxBuilds) {
      start_build(launch, launch_, tuned);
    } else if (auto key = tuned.history.note(launch_, wants_general)) {
      start_build(launch, *std::move(key), tuned);
    }
  }

  // Code for these very arguments is the best.
  Verdict verdict{.why_not = "the launch has not been repeated"};
  for (TunedCode& code : tuned.codes) {
    if (!serves(code)) continue;
    if (!code.result->is_done) {
      verdict.why_not = "its tuned code is being built";
      continue;
    }
    if (code.result->parts && !code.image)
      code.image = std::make_unique<ProgramImage>(code.result->parts);
    verdict = {code.image.get(), "tuning found nothing faster"};
    if (code.key == launch_) break;
  }
  return verdict;
}

void Tuner::describe(const Launch& launch, bool disjoint) {
  launch_.disjoint = disjoint;
  launch_.local_bytes = launch.local_bytes;
  launch_.assumptions.clear();
  const auto add = [&](u32 dword) {
    launch_.assumptions.push_back({dword, launch.parameters[dword], launch.parameters[dword]});
  };
  std::ranges::for_each(kSizeDwords, add);
  std::ranges::for_each(kOffsetDwords, add);
  std::ranges::for_each(launch.kernel->tunable.dwords, add);
}

void Tuner::start_build(const Launch& launch, compiler::TuningKey key, TunedKernel& tuned) {
  TunedCode code{.key = key, .result = std::make_shared<TunedCode::Result>()};
  Queue::Job job{
      {*launch.kernel, std::move(key), launch.parameters}, facts_.chip->family, code.result};
  job.request.kernel.variants = {};
  tuned.codes.push_back(std::move(code));

  const Tuning mode = settings().tuning;
  if (mode == Tuning::Force) job.request.forced_seed = forced_seed(job.request);
  if (mode != Tuning::Background) {
    const std::string log = job.run();
    if (log.empty()) return;
    log_message(log);
    if (mode == Tuning::Force) throw GpuError({Failure::Kind::OutOfResources, "tuning failed"});
    return;
  }
  try {
    if (!queue_) queue_ = std::make_shared<Queue>();
    queue_->push(std::move(job));
  } catch (const std::system_error&) {
    tuned.codes.back().result->is_done = true;  // with no thread, the kernel stays untuned
  }
}

}  // namespace r600cl::runtime
