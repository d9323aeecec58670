#include "runtime/core/queue/timeline.h"

namespace r600cl::runtime {

void Timeline::submit(const GpuCommand& work, Event& event, const HostMemory& host_memory,
                      WaitList& waits, std::unique_ptr<PrintfBuffer> printf_buffer) {
  // Once the engine has the command nothing may fail, so its record is made first.
  std::list<InFlight> added;
  added.push_back({.event = Ref(event), .host_memory = host_memory});
  Interval* const timing = event.is_timed() ? &event.times().run : nullptr;
  const Ticket ticket =
      printf_buffer ? printf_buffer->submit(engine_, work, timing) : engine_.submit(work, timing);
  if (printf_buffer) printing_launch_ = &event;
  InFlight& command = added.front();
  command.printf_buffer = std::move(printf_buffer);
  command.waits = std::move(waits);
  if (const auto* read = std::get_if<ReadCommand>(&work)) {
    command.read = {BoxNode(row_of(bounds(read->destination, read->to, read->extent))), &event};
    host_reads_.insert(*command.read);
  }
  in_flight_.splice(in_flight_.end(), added);
  event.submit(*this, ticket);
}

Ref<Event> Timeline::submit_internal(const GpuCommand& work, const HostMemory& host_memory) {
  Ref<Event> event = make<Event>();
  WaitList none;
  submit(work, *event, host_memory, none);
  return event;
}

Event* Timeline::conflicting_read(const GpuCommand& work) const {
  const auto* write = std::get_if<WriteCommand>(&work);
  if (write == nullptr) return nullptr;
  const BoxNode* read = host_reads_.find(row_of(bounds(write->source, write->from, write->extent)));
  return read != nullptr ? static_cast<const HostRead*>(read)->event : nullptr;
}

Progress Timeline::retire_oldest(std::list<InFlight>& retired) noexcept {
  if (in_flight_.empty()) return {};
  const Progress progress = engine_.peek(oldest());
  if (progress.done) {
    if (std::optional<HostRead>& read = in_flight_.front().read) host_reads_.erase(*read);
    if (const std::unique_ptr<PrintfBuffer>& buffer = in_flight_.front().printf_buffer) {
      if (!progress.failure) buffer->print();
      printing_launch_ = nullptr;
    }
    retired.splice(retired.end(), in_flight_, in_flight_.begin());
  }
  return progress;
}

}  // namespace r600cl::runtime
