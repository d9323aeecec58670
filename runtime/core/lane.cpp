#include "runtime/core/lane.h"

namespace r600cl::runtime {

void Lane::submit(const GpuCommand& work, Event& event, const HostMemory& host_memory,
                  WaitList& waits) {
  // Once the engine has the command nothing may fail, so its records are made first.
  std::list<InFlight> added;
  added.push_back({.event = Ref(event), .host_memory = host_memory});
  const auto* read = std::get_if<ReadCommand>(&work);
  if (read != nullptr) {
    host_reads_.push_back({.destination = bounds(read->destination, read->to, read->extent)});
  }
  Ticket ticket;
  try {
    ticket = engine_.submit(work, event.is_timed() ? &event.times().run : nullptr);
  } catch (...) {
    if (read != nullptr) host_reads_.pop_back();
    throw;
  }
  if (read != nullptr) host_reads_.back().ticket = ticket;
  added.front().waits = std::move(waits);
  in_flight_.splice(in_flight_.end(), added);
  event.submit(*this, ticket);
}

Ref<Event> Lane::submit_internal(const GpuCommand& work, const HostMemory& host_memory) {
  Ref<Event> event = make<Event>();
  WaitList none;
  submit(work, *event, host_memory, none);
  return event;
}

bool Lane::must_hold_back(const GpuCommand& work) {
  const auto* write = std::get_if<WriteCommand>(&work);
  if (write == nullptr) return false;
  const ByteRange source = bounds(write->source, write->from, write->extent);
  for (auto read = host_reads_.rbegin(); read != host_reads_.rend(); ++read) {
    if (read->destination.overlaps(source)) {
      watch(read->ticket);
      return true;
    }
  }
  return false;
}

Progress Lane::retire_oldest(std::list<InFlight>& retired) noexcept {
  if (in_flight_.empty()) return {};
  const Ticket ticket = oldest();
  const Progress progress = engine_.peek(ticket);
  if (progress.done) {
    if (!host_reads_.empty() && host_reads_.front().ticket == ticket) host_reads_.pop_front();
    retired.splice(retired.end(), in_flight_, in_flight_.begin());
  }
  return progress;
}

}  // namespace r600cl::runtime
