#include "simulator/shader/strict/memory/global_memory.h"

#include <algorithm>

#include <fmt/format.h>

#include "hardware/isa/atomics.h"
#include "simulator/shader/units/rows.h"

namespace r600cl::sim {
namespace {

using hw::RatOp;
using hw::Rule;

constexpr u32 kNoOwner = ~0U;
constexpr u8 kNoPath = 0;
constexpr u8 kCompletePath = 1;
constexpr u8 kCachelessPath = 2;

// Those of its dword that an aligned access of at most four bytes covers.
u8 bytes_at(uintptr_t address, size_t count) {
  return ((1U << std::min<size_t>(count, 4)) - 1) << address % 4;
}

u8 bytes_under(u32 mask) {
  u8 bytes = 0;
  for (u32 byte = 0; byte < 4; ++byte) bytes |= (mask >> 8 * byte & 0xFF) != 0 ? 1U << byte : 0;
  return bytes;
}

ConstMemory texels_of(const BoundTexture& texture) {
  return texture.memory.first(texture.resource.bytes());
}

}  // namespace

void GlobalMemory::start_dispatch(const Launch& launch, i64 work_group_step) {
  launch_ = &launch;
  items_to_next_work_group_ = work_group_step * launch.footprint.work_items;
  shadow_.clear();
  stores_.clear();
  slot_owners_.clear();
  mixed_reads_.reset();
  if (launch.enforces(Rule::MixedReads) && MixedReads::are_possible(launch)) mixed_reads_.emplace();
  queues_.resize(std::max<size_t>(queues_.size(), launch.wavefronts));
  watch_read_only_ranges();
}

void GlobalMemory::watch_read_only_ranges() {
  textures_.clear();
  for (const auto& texture : launch_->textures) {
    if (texture) textures_.watch(texels_of(*texture));
  }
  constant_buffers_.clear();
  for (const Memory buffer : launch_->constant_buffers) {
    const auto reaches_it = [&](const RatTarget& rat) { return overlap(buffer, rat.memory); };
    if (std::ranges::any_of(launch_->rats, reaches_it)) constant_buffers_.watch(buffer);
  }
}

void GlobalMemory::start_work_group(bool remember_reads) {
  remember_reads_ = remember_reads && launch_->wavefronts > 1;
  first_of_work_group_ = stores_.size();
  pass_barrier();
  for (Queue& queue : std::span(queues_).first(launch_->wavefronts)) {
    queue.held.clear();
    queue.awaited.clear();
  }
}

void GlobalMemory::pass_barrier() {
  first_since_barrier_ = stores_.size();
  reads_.clear();
  order_.clear();
}

// An atomic takes a store's sequence number, which orders all later accesses after it.
void GlobalMemory::note_atomic(u32 wavefront, bool has_result) {
  order_.release(wavefront, record(wavefront, Kind::Atomic) + 1);
  if (has_result) order_.acquire(wavefront);
}

// The shuffled order defeats the host's prefetcher. Where lanes access consecutive addresses,
// work-groups usually do too.
void GlobalMemory::prefetch_for_next_work_group(uintptr_t start, uintptr_t end,
                                                u32 lane_bytes) const {
  constexpr uintptr_t kCacheLine = 64;
  if (end - start > kLanes * lane_bytes) return;
  for (uintptr_t address = start; address < end; address += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<void*>(address + items_to_next_work_group_ * lane_bytes));
  }
}

u32 GlobalMemory::record(u32 wavefront, Kind kind) {
  stores_.push_back(Record{static_cast<u8>(wavefront), kind, false});
  return stores_.size() - 1;
}

void GlobalMemory::issue(u32 wavefront, u32 hardware_slot, const Store& store) {
  const hw::RatWrite& write = store.step.instruction;
  if (launch_->rats[store.step.rat].is_image) {
    launch_->refuse(Rule::Linear2dRat, fmt::format("RAT {} is a linear image", write.rat));
  }
  const u32 number = record(wavefront, is_atomic(write.op) ? Kind::Atomic : Kind::Store);
  note_targets(number, store);
  if (!is_atomic(write.op) && reads_.has_other_than(wavefront))
    check_earlier_reads(wavefront, store);
  if (returns(write.op)) note_slots(record(wavefront, Kind::Returned), hardware_slot, store);

  Queue& queue = queues_[wavefront];
  if (write.access.acknowledge && write.access.mark) queue.awaited.push_back(number);
  // Code that is allowed to read its stores without waiting would never see them.
  if (launch_->enforces(Rule::StaleRead)) {
    queue.held.hold(*launch_, number, store);
  } else {
    write_to_rat(*launch_, store);
  }
}

void GlobalMemory::note_targets(u32 number, const Store& store) {
  const hw::RatWrite& write = store.step.instruction;
  const u8 path = write.path == hw::CfOp::MemRat ? kCompletePath : kCachelessPath;
  if (is_raw_store(write.op)) {
    const u32 dwords = std::bit_ceil<u32>(std::bit_width(write.access.mask));
    if (extent_of(launch_->options.vectors, store.index, store.lanes).bits % dwords != 0) {
      launch_->refuse(Rule::Unaligned,
                      fmt::format("an address is no multiple of {} bytes", 4 * dwords));
    }
  }
  if (const Spans spans = spans_of(*launch_, store); spans.bytes != 0) {
    if (without_result(write.op) == RatOp::Nop) return;
    return note_spans(number, launch_->rats[store.step.rat].memory, spans, store.lanes, path);
  }
  for (const u32 lane : LanesOf{store.lanes}) {
    const Memory target = target_of(*launch_, store, lane);
    if (without_result(write.op) == RatOp::Nop) continue;
    note_write(target);
    const uintptr_t address = address_of(target.data());
    const u8 bytes = without_result(write.op) == RatOp::Mskor
                         ? bytes_under(store.data[place_of_row(hw::kMskorMaskChannel) + lane])
                         : bytes_at(address, target.size());
    for (u32 offset = 0; offset < target.size(); offset += 4) {
      if (!is_raw_store(write.op) || (write.access.mask >> offset / 4 & 1) != 0)
        require_one_path(shadow_.write_bytes(address + offset, bytes, number, path));
    }
  }
}

void GlobalMemory::note_spans(u32 number, Memory memory, const Spans& spans, LaneMask lanes,
                              u8 path) {
  u64 first = spans.starts[std::countr_zero(lanes)];
  u64 end = first;
  const auto note_run = [&] {
    const Memory run = memory.subspan(first, end - first);
    note_write(run);
    require_one_path(shadow_.write(run, number, path));
  };
  for (const u32 lane : LanesOf{lanes}) {
    if (spans.starts[lane] == end) {
      end += spans.bytes;
    } else if (spans.starts[lane] != first) {
      note_run();
      first = spans.starts[lane];
      end = first + spans.bytes;
    }
  }
  note_run();
  const uintptr_t base = address_of(memory.data());
  prefetch_for_next_work_group(base + first, base + end, spans.bytes);
}

void GlobalMemory::note_slots(u32 number, u32 hardware_slot, const Store& store) {
  const Memory slots = launch_->rats[store.step.rat].returns;
  std::vector<u32>& owners = slot_owners_[slots.data()];
  owners.resize(std::max(owners.size(), slots.size() / 4), kNoOwner);
  Spans spans{.bytes = 4};
  LaneMask lanes = 0;
  for (const u32 lane : LanesOf{store.lanes}) {
    const u32 slot = store.data[place_of_row(hw::kReturnSlotChannel) + lane];
    if (slot >= slots.size() / 4) {
      launch_->refuse(Rule::ReturnSlot,
                      slots.empty() ? "no return buffer is bound"
                                    : fmt::format("slot {} is outside the return buffer", slot));
      continue;
    }
    const u32 owner = hardware_slot * kLanes + lane;
    if (const u32 last = std::exchange(owners[slot], owner); last != kNoOwner && last != owner) {
      launch_->refuse(
          Rule::ReturnSlot,
          fmt::format("slot {} also serves a lane that may run at the same time", slot));
    }
    spans.starts[lane] = 4 * slot;
    lanes |= LaneMask{1} << lane;
  }
  if (lanes != 0) note_spans(number, slots, spans, lanes, kNoPath);
}

void GlobalMemory::note_write(Memory target) {
  textures_.note_write(target);
  constant_buffers_.note_write(target);
}

void GlobalMemory::require_one_path(u8 paths) const {
  if (paths == (kCompletePath | kCachelessPath)) {
    launch_->refuse(Rule::MixedRatPaths, "the block has been written through the other path");
  }
}

void GlobalMemory::check_earlier_reads(u32 wavefront, const Store& store) {
  for (const u32 lane : LanesOf{store.lanes}) {
    Memory target = target_of(*launch_, store, lane);
    if (store.step.instruction.op == RatOp::Mskor && !target.empty()) {
      const u8 bytes = bytes_under(store.data[place_of_row(hw::kMskorMaskChannel) + lane]);
      target =
          target.first(std::bit_width(bytes)).subspan(bytes != 0 ? std::countr_zero(bytes) : 0);
    }
    if (const auto reader = reads_.racing_with(wavefront, target, order_)) {
      return launch_->refuse(
          Rule::Race,
          fmt::format("lane {} stores what wavefront {} has read since the last barrier", lane,
                      *reader));
    }
  }
}

void GlobalMemory::wait(u32 wavefront, u32 may_remain) {
  Queue& queue = queues_[wavefront];
  for (; queue.awaited.size() > may_remain; queue.awaited.pop_front()) {
    const u32 number = queue.awaited.front();
    queue.held.carry_out_through(*launch_, number);
    stores_[number].acknowledged = true;
    if (number + 1 < stores_.size() && stores_[number + 1].kind == Kind::Returned)
      stores_[number + 1].acknowledged = true;
  }
}

void GlobalMemory::drain(u32 wavefront) { queues_[wavefront].held.carry_out_all(*launch_); }

bool GlobalMemory::is_own(u32 wavefront, u32 number) const {
  return number >= first_of_work_group_ && stores_[number].wavefront == wavefront;
}

LaneMask GlobalMemory::check_fetch(u32 wavefront, const BufferFetch& fetch, const u32* indices,
                                   LaneMask lanes, u32 item) {
  if (fetch.shape.bytes() == 0) return 0;  // the unit refuses it
  const Extent extent = extent_of(launch_->options.vectors, indices, lanes);
  if ((extent.bits * fetch.stride | fetch.offset) % fetch.alignment() != 0)
    check_alignment(fetch, indices, lanes, item);

  const bool reads_slots = std::ranges::any_of(launch_->rats, [&](const RatTarget& rat) {
    return !rat.returns.empty() && rat.returns.data() == fetch.memory.data();
  });
  const uintptr_t base = address_of(fetch.memory.data());
  const uintptr_t lowest = base + fetch.address(extent.least);
  const uintptr_t end = base + fetch.address(extent.greatest) + fetch.shape.bytes();
  prefetch_for_next_work_group(lowest, end, fetch.shape.bytes());
  if (remember_reads_) reads_.note(wavefront, stores_.size(), fetch, indices, lanes);
  if (mixed_reads_ && !fetch.uncached) {
    for (const u32 lane : LanesOf{lanes}) {
      const u64 offset = fetch.address(indices[lane]);
      mixed_reads_->note(*launch_, fetch, offset, item);
      mixed_reads_->note(*launch_, fetch, offset + fetch.shape.bytes() - 1, item);
    }
  }
  if (!reads_slots && !shadow_.may_be_written(lowest, end - 1)) return 0;
  LaneMask undefined = 0;
  for (const u32 lane : LanesOf{lanes}) {
    const Memory element = fetch.element(indices[lane]);
    const uintptr_t start = address_of(element.data());
    for (uintptr_t address = start; address < start + element.size(); address += 4) {
      const Shadow::Page* page = shadow_.find(address);
      const bool is_written = page != nullptr && page->bytes[Shadow::dword_of(address)] != 0;
      if (reads_slots &&
          !(is_written && is_own(wavefront, page->store[Shadow::dword_of(address)]))) {
        undefined |= LaneMask{1} << lane;
      } else if (is_written) {
        check_dword(wavefront, fetch, address, bytes_at(address, element.size()), item);
      }
    }
  }
  return undefined;
}

void GlobalMemory::check_alignment(const BufferFetch& fetch, const u32* indices, LaneMask lanes,
                                   u32 item) const {
  for (const u32 lane : LanesOf{lanes}) {
    const u64 address = fetch.address(indices[lane]);
    if (address % fetch.alignment() == 0) continue;
    launch_->refuse(Rule::Unaligned,
                    fmt::format("it reads {} bytes at {}", fetch.shape.bytes(), address), item);
  }
}

void GlobalMemory::check_dword(u32 wavefront, const BufferFetch& fetch, uintptr_t address, u8 bytes,
                               u32 item) {
  const Shadow::Page& page = *shadow_.find(address);
  const u8 written = page.bytes[Shadow::dword_of(address)];
  const u32 number = page.store[Shadow::dword_of(address)];
  const Record last = stores_[number];
  const u64 offset = address - address_of(fetch.memory.data());
  const auto refuse = [&](Rule rule, const char* problem) {
    if (!launch_->enforces(rule)) return;
    launch_->refuse(rule, fmt::format("it reads byte {} of its resource, {}", offset, problem),
                    item);
  };
  if ((written >> Shadow::kAnyStore & bytes) == 0) return;
  const bool is_last = (written & bytes) != 0;
  const bool own = is_own(wavefront, number);
  if (is_last && !own && last.kind == Kind::Store && number >= first_since_barrier_ &&
      !order_.precedes(last.wavefront, number, wavefront)) {
    refuse(Rule::Race,
           "which another wavefront of the work-group has stored since the last barrier");
  }
  if (!fetch.uncached)
    refuse(Rule::StaleRead, "which this dispatch has stored, and the resource is cached");
  if (is_last && !last.acknowledged && (own || last.kind != Kind::Atomic)) {
    refuse(last.kind == Kind::Returned ? Rule::ReturnSlot : Rule::StaleRead,
           "and no WAIT_ACK has covered its store");
  }
  if (mixed_reads_ && fetch.uncached) mixed_reads_->note(*launch_, fetch, offset, item);
}

void GlobalMemory::check_texture(const BoundTexture& texture, u32 item) const {
  const ConstMemory texels = texels_of(texture);
  if (textures_.may_be_written(texels) && shadow_.is_written(texels)) {
    launch_->refuse(Rule::StaleRead, "this dispatch has written to the texture", item);
  }
}

void GlobalMemory::check_constant(Memory constant, u32 item) const {
  if (shadow_.is_written(constant))
    launch_->refuse(Rule::StaleRead, "this dispatch has written to the constant", item);
}

}  // namespace r600cl::sim
