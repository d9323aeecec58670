#include "runtime/core/migration.h"

#include <set>
#include <tuple>

#include "runtime/core/error.h"

namespace r600cl::runtime {
namespace {

bool replaces_all(const Use& use) {
  return use.access == Access::Replace && use.range == use.memory->contents().whole();
}

void upload(Command& command, Contents& contents, Lane& lane, WriteCommand write,
            const HostMemory& source) {
  write.destination = &contents.storage_on(lane.index(), lane.engine());
  const Ref<Event> event = lane.submit_internal(write, source);
  contents.on_device[lane.index()].last_use = event->ticket();
  command.waits.push_back(event);
}

void upload_initial(Command& command, Contents& contents, Lane& lane) {
  if (contents.residency) contents.residency->prepare(contents.whole());
  upload(command, contents, lane, contents.initial->upload, contents.initial->copy);
  if (contents.residency) contents.residency->written(contents.whole(), lane.index());
  contents.initial.reset();
}

// A command may use one object twice.
using StartedFetches = std::set<std::tuple<const Contents*, u64, u64>>;

void start_fetches(Command& command, const Use& use, size_t device, std::deque<Lane>& lanes,
                   StartedFetches& started) {
  Contents& contents = use.memory->contents();
  for (const auto& [range, source] : contents.residency->missing(use.range, device)) {
    if (!started.emplace(&contents, range.begin, range.end).second) continue;
    const HostMemory bytes = allocate_host_memory(range.size());
    const ReadCommand read{.source = &contents.on_device[source].storage,
                           .from = {range.begin},
                           .destination = bytes.get(),
                           .extent = {range.size()}};
    const Ref<Event> event = lanes[source].submit_internal(read, bytes);
    lanes[source].watch(event->ticket());
    command.fetches.push_back({&contents, range, contents.residency->time(), bytes, event});
  }
}

// Bytes that were overwritten on their way are dropped here, and then found missing again.
void land_fetches(Command& command, Lane& lane) {
  for (const Fetch& fetch : command.fetches) {
    require(!fetch.read->failed(), fetch.read->status(),
            "a memory object could not be read from the device that last wrote it");
    Residency& residency = *fetch.contents->residency;
    if (residency.written_since(fetch.range, fetch.time)) continue;
    upload(command, *fetch.contents, lane,
           {.source = fetch.bytes.get(), .to = {fetch.range.begin}, .extent = {fetch.range.size()}},
           fetch.bytes);
    residency.copied(fetch.range, lane.index());
  }
  command.fetches.clear();
}

void record_write(Contents& contents, const ByteRange& range, size_t device) {
  contents.residency->written(range, device);
  if (range != contents.whole()) return;
  for (size_t other = 0; other < contents.on_device.size(); ++other) {
    if (other != device) contents.on_device[other].storage = {};
  }
}

}  // namespace

Event* gather_operands(Command& command, Lane& lane, std::deque<Lane>& all_lanes) {
  for (auto fetch = command.fetches.rbegin(); fetch != command.fetches.rend(); ++fetch) {
    if (!fetch->read->finished()) return fetch->read.get();
  }
  land_fetches(command, lane);

  StartedFetches started;
  for (const Use& use : command.uses) {
    if (use.access == Access::None) continue;
    Contents& contents = use.memory->contents();
    contents.storage_on(lane.index(), lane.engine());
    if (contents.initial && !replaces_all(use)) {
      if (Event* read = lane.conflicting_read(contents.initial->upload)) return read;
      upload_initial(command, contents, lane);
    }
    if (contents.residency && use.access != Access::Replace) {
      start_fetches(command, use, lane.index(), all_lanes, started);
    }
  }
  if (!command.fetches.empty()) return command.fetches.back().read.get();

  // Recording may run out of memory, which is too late after submission. An update can be recorded
  // now, as the device has the bytes even if the command is refused; a replacement only prepared.
  for (const Use& use : command.uses) {
    Contents& contents = use.memory->contents();
    if (!contents.residency) continue;
    if (use.access == Access::Update) record_write(contents, use.range, lane.index());
    if (use.access == Access::Replace) contents.residency->prepare(use.range);
  }
  return nullptr;
}

void record_uses(const Command& command, const Lane& lane, Ticket ticket) noexcept {
  for (const Use& use : command.uses) {
    Contents& contents = use.memory->contents();
    contents.on_device[lane.index()].last_use.store(ticket, std::memory_order_relaxed);
    if (use.access != Access::Replace) continue;
    contents.initial.reset();
    if (contents.residency) record_write(contents, use.range, lane.index());
  }
}

}  // namespace r600cl::runtime
