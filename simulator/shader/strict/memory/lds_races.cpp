#include "simulator/shader/strict/memory/lds_races.h"

#include <algorithm>

#include <fmt/format.h>

namespace r600cl::sim {
namespace {

u8 bytes_at(u32 address, u32 count) { return ((1U << count) - 1) << (address & (4 - count)); }

}  // namespace

void LdsRaces::start_work_group(u32 dwords, bool remember_reads) {
  remember_reads_ = remember_reads;
  for (Marks* marks : {&writes_, &reads_})
    marks->dwords.resize(std::max<size_t>(marks->dwords.size(), dwords));
  pass_barrier();
}

void LdsRaces::pass_barrier() {
  order_.clear();
  atomics_ = 0;
  const bool wraps = ++interval_ == 0;
  for (Marks* marks : {&writes_, &reads_}) {
    marks->wavefronts = 0;
    if (wraps) std::ranges::fill(marks->dwords, Marks::Mark{});
  }
}

void LdsRaces::note_atomic(u32 wavefront, bool has_result) {
  order_.release(wavefront, ++atomics_);
  if (has_result) order_.acquire(wavefront);
}

std::optional<std::string> LdsRaces::read(const LdsAccess& access) {
  if (remember_reads_) mark(reads_, access);
  return find_other(writes_, access, "written");
}

std::optional<std::string> LdsRaces::write(const LdsAccess& access) {
  mark(writes_, access);
  return find_other(reads_, access, "read");
}

void LdsRaces::mark(Marks& marks, const LdsAccess& access) const {
  marks.wavefronts |= 1U << access.wavefront;
  const Marks::Mark whole{interval_, static_cast<u8>(access.wavefront), 0xF, atomics_};
  Marks::Mark* dwords = marks.dwords.data();
  if (access.bytes == 4) {
    for (const u32 lane : LanesOf{access.lanes}) dwords[access.addresses[lane] / 4] = whole;
    return;
  }
  for (const u32 lane : LanesOf{access.lanes}) {
    Marks::Mark& mark = dwords[access.addresses[lane] / 4];
    const u8 before =
        mark.interval == interval_ && mark.wavefront == access.wavefront ? mark.bytes : 0;
    mark = whole;
    mark.bytes = before | bytes_at(access.addresses[lane], access.bytes);
  }
}

std::optional<std::string> LdsRaces::find_other(const Marks& marks, const LdsAccess& access,
                                                const char* did) const {
  if ((marks.wavefronts & ~(1U << access.wavefront)) == 0) return std::nullopt;
  for (const u32 lane : LanesOf{access.lanes}) {
    const u32 address = access.addresses[lane];
    const Marks::Mark mark = marks.dwords[address / 4];
    if (mark.interval == interval_ && mark.wavefront != access.wavefront &&
        (mark.bytes & bytes_at(address, access.bytes)) != 0 &&
        !order_.precedes(mark.wavefront, mark.time, access.wavefront)) {
      return fmt::format(
          "wavefront {} uses LDS byte {}, which wavefront {} has {} since the last barrier",
          access.wavefront, address, mark.wavefront, did);
    }
  }
  return std::nullopt;
}

}  // namespace r600cl::sim
