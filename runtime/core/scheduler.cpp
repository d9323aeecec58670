#include "runtime/core/scheduler.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/core/migration.h"
#include "support/log.h"

namespace r600cl::runtime {
namespace {

constexpr cl_int kDependencyFailed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

template <class Reason>
void report_failure(Queue& queue, Reason reason) noexcept {
  try {
    queue.context().report_later("A command on " + queue.device().facts().name +
                                 " failed: " + reason());
  } catch (const std::exception&) {
    log_message("a command failed, and the host has no memory left to say why");
  }
}

// The application is about to learn this status.
cl_int observe(const Event& event) {
  if (event.failed() && event.queue() != nullptr) {
    event.queue()->state().unreported_failure = CL_SUCCESS;
  }
  return event.status();
}

}  // namespace

// The scheduler's lock. What is finished with is destroyed only after the lock is released, as that
// may call the application, and may destroy the context.
class Scheduler::Lock {
 public:
  explicit Lock(Scheduler& scheduler) : mutex(scheduler.mutex_) {}

  std::list<Lane::InFlight> retired;
  std::list<Queue::Held> spent;
  std::unique_lock<std::mutex> mutex;
};

Scheduler::Scheduler(std::span<Device* const> devices) : watchers_(devices.size()) {
  for (Device* device : devices) lanes_.emplace_back(lanes_.size(), device->open());
}

void Scheduler::enqueue(Event& event, Command& command) {
  Queue& queue = *event.queue();
  if (event.is_timed()) event.times().queued_ns = event.times().submitted_ns = now_ns(queue);
  std::list<Queue::Held>& held = queue.state().held;
  Lock lock(*this);
  if (retire(lock, lanes_[queue.device_index()])) advance(lock);

  if (held.empty()) {
    if (const cl_int failure = inherited_failure(command.waits)) return event.finish(failure);
    if (try_submit(event, command)) return;
  }
  start_watchers();
  stalled_.reserve(stalled_.size() + 1);
  held.push_back({Ref(event), std::move(command)});
  if (held.size() == 1) stalled_.push_back(&queue);
  wake_watchers();
}

bool Scheduler::try_submit(Event& event, Command& command) {
  Lane& lane = lanes_[event.queue()->device_index()];
  // From the back, so that a long list is not searched anew each time that one event finishes.
  while (!command.waits.empty() && command.waits.back()->status() == CL_COMPLETE) {
    command.waits.pop_back();
  }
  for (auto wait = command.waits.rbegin(); wait != command.waits.rend(); ++wait) {
    const Event& earlier = **wait;
    if (earlier.finished() || earlier.lane() == &lane) continue;
    if (earlier.lane() != nullptr) earlier.lane()->watch(earlier.ticket());
    return false;
  }

  const auto must_hold_back = [&](const GpuCommand& work) { return lane.must_hold_back(work); };
  if (must_hold_back(command.work) || std::ranges::any_of(command.preliminary, must_hold_back) ||
      !gather_operands(command, lane, lanes_)) {
    return false;
  }
  for (const GpuCommand& work : command.preliminary) {
    command.waits.push_back(lane.submit_internal(work, command.host_memory));
  }
  lane.submit(command.work, event, command.host_memory, command.waits);
  record_uses(command, lane, event.ticket());
  event.queue()->state().last_submitted = event.ticket();
  return true;
}

// True if any command left the queue.
bool Scheduler::submit_held(Lock& lock, Queue& queue) noexcept {
  std::list<Queue::Held>& held = queue.state().held;
  const size_t before = held.size();
  while (!held.empty()) {
    auto& [event, command] = held.front();
    if (const cl_int failure = inherited_failure(command.waits)) {
      fail_held(lock, queue, failure);
      break;
    }
    try {
      if (event->is_timed()) event->times().submitted_ns = now_ns(queue);
      if (!try_submit(*event, command)) break;
    } catch (const std::exception&) {
      report_failure(queue, current_error_reason);
      queue.state().unreported_failure = current_error_code();
      fail_held(lock, queue, current_error_code());
      break;
    }
    // The application may have flushed the queue, or set a callback, while the command was held.
    event->lane()->watch(event->ticket());
    lock.spent.splice(lock.spent.end(), held, held.begin());
  }
  return held.size() != before;
}

void Scheduler::fail_held(Lock& lock, Queue& queue, cl_int status_of_first) noexcept {
  cl_int status = status_of_first;
  for (const Queue::Held& held : queue.state().held) {
    held.event->finish(std::exchange(status, kDependencyFailed));
  }
  lock.spent.splice(lock.spent.end(), queue.state().held);
}

// True if any command was retired, and then advance() must follow.
bool Scheduler::retire(Lock& lock, Lane& lane) noexcept {
  bool any = false;
  const char* reported = nullptr;  // one reset fails many commands, and is told once
  for (Progress progress; (progress = lane.retire_oldest(lock.retired)).done; any = true) {
    const Lane::InFlight& command = lock.retired.back();
    const std::optional<Failure>& failure = progress.failure;
    const cl_int status = failure ? error_code(*failure) : inherited_failure(command.waits);
    if (Queue* queue = command.event->queue(); queue != nullptr && status != CL_COMPLETE) {
      if (failure && std::exchange(reported, failure->reason) != failure->reason) {
        report_failure(*queue, [&] { return failure->sentence(); });
      }
      queue->state().unreported_failure =
          status == kDependencyFailed ? CL_OUT_OF_RESOURCES : status;
      fail_held(lock, *queue, kDependencyFailed);
    }
    command.event->finish(status);
    lock.retired.back().waits.clear();  // or a long chain would be destroyed by recursion
  }
  return any;
}

// Events have changed: submits what that allows, and tells those who wait.
void Scheduler::advance(Lock& lock) noexcept {
  for (bool moved = !stalled_.empty(); moved;) {
    moved = false;
    for (Queue* queue : stalled_) moved |= submit_held(lock, *queue);
    std::erase_if(stalled_, [](Queue* queue) { return queue->state().held.empty(); });
  }
  changed_.notify_all();
  wake_watchers();
}

void Scheduler::await(Lock& lock, Lane& lane, Ticket ticket) noexcept {
  if (lane.has_retired(ticket)) return;
  lock.mutex.unlock();
  lane.engine().wait(ticket);
  lock.mutex.lock();
  if (retire(lock, lane)) advance(lock);
}

cl_int Scheduler::wait(Event& event) noexcept {
  Lock lock(*this);
  changed_.wait(lock.mutex, [&] { return event.finished() || event.lane() != nullptr; });
  if (!event.finished()) await(lock, *event.lane(), event.ticket());
  return observe(event);
}

cl_int Scheduler::poll(Event& event) noexcept {
  Lock lock(*this);
  if (Lane* lane = event.lane(); lane != nullptr && !event.finished()) {
    lane->engine().poll(event.ticket());
    if (retire(lock, *lane)) advance(lock);
  }
  return observe(event);
}

cl_int Scheduler::finish(Queue& queue) noexcept {
  Lock lock(*this);
  Queue::State& state = queue.state();
  if (!state.held.empty()) {
    const Ref<Event> last = state.held.back().event;
    changed_.wait(lock.mutex, [&] { return last->status() != CL_QUEUED; });
  }
  await(lock, lanes_[queue.device_index()], state.last_submitted);
  return std::exchange(state.unreported_failure, CL_SUCCESS);
}

void Scheduler::drain(Queue& queue) noexcept {
  Lock lock(*this);
  Lane& lane = lanes_[queue.device_index()];
  const Ticket last = queue.state().last_submitted;
  if (lane.has_retired(last)) return;
  try {
    start_watchers();
    lane.engine().flush();
    lane.watch(last);
    wake_watchers();
  } catch (const std::exception&) {
    await(lock, lane, last);
  }
}

void Scheduler::add_callback(Event& event, cl_int status, EventCallback function, void* user_data) {
  const Lock lock(*this);
  const bool in_flight = event.lane() != nullptr && !event.finished();
  if (in_flight) start_watchers();
  event.add_callback(status, function, user_data);
  if (in_flight) {
    event.lane()->watch(event.ticket());
    wake_watchers();
  }
}

bool Scheduler::finish_user_event(Event& event, cl_int status) noexcept {
  Lock lock(*this);
  if (event.finished()) return false;
  event.finish(status);
  advance(lock);
  return true;
}

void Scheduler::close() noexcept {
  {
    const Lock lock(*this);
    closing_ = true;
  }
  watched_.notify_all();
  for (Thread& watcher : watchers_) watcher.finish();
}

void Scheduler::start_watchers() {
  for (Lane& lane : lanes_) {
    Thread& watcher = watchers_[lane.index()];
    if (watcher.started()) continue;
    watcher.start("r600cl-watcher", [self = shared_from_this(), &lane] { self->watch(lane); });
  }
}

void Scheduler::wake_watchers() noexcept {
  if (std::ranges::any_of(lanes_, &Lane::is_watched)) watched_.notify_all();
}

void Scheduler::watch(Lane& lane) noexcept {
  while (true) {
    Lock lock(*this);
    watched_.wait(lock.mutex, [&] { return closing_ || lane.is_watched(); });
    if (closing_) return;
    await(lock, lane, lane.oldest());
  }
}

}  // namespace r600cl::runtime
