#include "runtime/gpu/submit/transfer.h"

#include <algorithm>
#include <cstring>

#include "runtime/gpu/submit/batch.h"

namespace r600cl::runtime {
namespace {

constexpr u32 kMaxPacketBytes = round_down(pm4::CpDma::kMaxBytes, pm4::kBlockBytes);

// The engine is fastest on sources that are aligned like this. That of the next generation of chips
// also slows down tenfold for as long as the sum of all that it has copied is no multiple of it.
constexpr u32 kCopyAlignment = 32;
constexpr u32 kWorthAligningBytes = 16 * kKiB;

// A wide pattern is sent once, this long; the rest of a row is copied from its own start.
constexpr u32 kSeedBytes = 4 * kKiB;

// On the slow side: a narrow PCI Express link moves a byte in a nanosecond.
constexpr u64 kPacketNs = 1000;

// Rows that follow each other without a gap, on both sides, are one longer row.
void join_rows(Extent& extent, Pitched& from, Pitched& to) {
  for (int level = 0; level < 2; ++level) {
    const bool touching = from.row_pitch == extent.row_bytes && to.row_pitch == extent.row_bytes;
    if (extent.rows > 1 && !touching) return;
    extent = {.row_bytes = extent.row_bytes * extent.rows, .rows = extent.slices};
    from.row_pitch = from.slice_pitch;
    to.row_pitch = to.slice_pitch;
  }
}

}  // namespace

// The packets that one transfer puts into one batch.
class Transfer::Packets {
 public:
  explicit Packets(Batch& batch) : batch_(batch) {}
  Batch& batch() const { return batch_; }

  void copy(const SharedObject& source, u64 from, const SharedObject& destination, u64 to,
            u32 bytes) {
    if (bytes >= kWorthAligningBytes) realign();
    emit({.source = from, .destination = to, .bytes = bytes});
    batch_.stream().relocate(source, Usage::Read);
    batch_.stream().relocate(destination, Usage::Write);
    misalignment_ = (misalignment_ + bytes) % kCopyAlignment;
  }

  // Rounds the total of bytes copied up to kCopyAlignment, by a copy between unused parts of the
  // staging buffer.
  void realign() {
    if (misalignment_ == 0) return;
    const u32 unused = batch_.take_staging(2 * kCopyAlignment, kCopyAlignment);
    copy(batch_.staging(), unused, batch_.staging(), unused + kCopyAlignment,
         kCopyAlignment - misalignment_);
  }

  void fill(u32 value, const SharedObject& destination, u64 to, u32 bytes) {
    emit({.source = value, .destination = to, .bytes = bytes, .fill = true});
    batch_.stream().relocate(destination, Usage::Write);
  }

  // Makes all that follows wait for the packets so far, the prefetcher too.
  void synchronise() {
    if (last_body_.empty()) return;
    last_.sync = true;
    std::ranges::copy(last_.body(), last_body_.begin());
    last_body_ = {};
    batch_.stream().emit(pm4::PfpSyncMe{});
    batch_.compute().note_transfer();
  }

 private:
  void emit(const pm4::CpDma& packet) {
    batch_.stream().emit(packet);
    batch_.add_work(kPacketNs + packet.bytes);
    last_ = packet;
    last_body_ = batch_.stream().words().last(packet.body().size());
  }

  Batch& batch_;
  pm4::CpDma last_;
  std::span<u32> last_body_;
  u32 misalignment_ = 0;
};

Transfer::Transfer(Kind kind, Rows source, Rows destination, const Extent& extent)
    : kind_(kind),
      source_(std::move(source)),
      destination_(std::move(destination)),
      extent_(extent) {
  join_rows(extent_, source_.at, destination_.at);
}

Transfer Transfer::read(Rows source, void* destination, const Pitched& to, const Extent& extent) {
  Transfer transfer(Kind::Read, std::move(source), {.at = to}, extent);
  transfer.host_destination_ = static_cast<std::byte*>(destination);
  return transfer;
}

Transfer Transfer::write(const void* source, const Pitched& from, Rows destination,
                         const Extent& extent, std::shared_ptr<const void> owner) {
  Transfer transfer(Kind::Write, {.at = from}, std::move(destination), extent);
  transfer.host_source_ = static_cast<const std::byte*>(source);
  transfer.owner_ = std::move(owner);
  return transfer;
}

Transfer Transfer::copy(Rows source, Rows destination, const Extent& extent) {
  return {Kind::Copy, std::move(source), std::move(destination), extent};
}

Transfer Transfer::fill(std::span<const std::byte> pattern, Rows destination,
                        const Extent& extent) {
  const Pitched same_rows = destination.at;
  Transfer transfer(Kind::Fill, {.at = same_rows}, std::move(destination), extent);
  auto& bytes = transfer.pattern_;
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = pattern[i % pattern.size()];
  const bool repeats_by_dword = std::equal(bytes.begin() + sizeof(u32), bytes.end(), bytes.begin());
  transfer.period_ = repeats_by_dword ? sizeof(u32) : pattern.size();
  return transfer;
}

void Transfer::copy_dword(Batch& batch, const SharedObject& source, u64 from,
                          const SharedObject& destination, u64 to) {
  Packets packets(batch);
  packets.copy(source, from, destination, to, sizeof(u32));
  packets.realign();
  packets.synchronise();
}

bool Transfer::record(Batch& batch) {
  Batch::Needs needs{.words = kPacketWords,
                     .staging_bytes = kSeedBytes,
                     .objects = 3,
                     .unlisted_bytes = batch.stream().unlisted_bytes(source_.memory) +
                                       batch.stream().unlisted_bytes(destination_.memory)};
  Packets packets(batch);
  while (done_ < extent_.bytes() && batch.worst_case_ns() < batch.limits().batch_ns &&
         batch.has_room(needs)) {
    done_ += record_part(packets);
    needs.unlisted_bytes = 0;
  }
  packets.realign();
  packets.synchronise();
  return done_ == extent_.bytes();
}

// One packet, within one row. Gives the bytes that it covers.
u32 Transfer::record_part(Packets& packets) {
  Batch& batch = packets.batch();
  const u64 column = done_ % extent_.row_bytes;
  const u64 row = done_ / extent_.row_bytes;
  const u64 from = source_.at.row_start(extent_, row) + column;
  const u64 to = destination_.at.row_start(extent_, row) + column;
  u32 bytes = std::min<u64>(extent_.row_bytes - column, kMaxPacketBytes);

  if (kind_ == Kind::Fill) return record_fill(packets, to - column, column, bytes);
  if (kind_ != Kind::Write && bytes >= kWorthAligningBytes && from % kCopyAlignment != 0) {
    bytes = kCopyAlignment - from % kCopyAlignment;
  }
  if (kind_ == Kind::Copy) {
    if (destination_.memory->mapping() != nullptr) batch.note_write_to_host();
    packets.copy(source_.memory, from, destination_.memory, to, bytes);
    return bytes;
  }
  bytes = std::min(bytes, round_down(batch.staging_left(), pm4::kBlockBytes));
  const u32 staged = batch.take_staging(bytes, kCopyAlignment);
  if (kind_ == Kind::Write) {
    std::memcpy(batch.staging_at(staged), host_source_ + from, bytes);
    packets.copy(batch.staging(), staged, destination_.memory, to, bytes);
  } else {
    packets.copy(source_.memory, from, batch.staging(), staged, bytes);
    batch.read_back(staged, host_destination_ + to, bytes);
  }
  return bytes;
}

u32 Transfer::record_fill(Packets& packets, u64 row_start, u64 column, u32 most) {
  const SharedObject& memory = destination_.memory;
  const u64 to = row_start + column;
  const auto write_pattern = [&](std::byte* out, u32 bytes) {
    for (u32 i = 0; i < bytes; ++i) out[i] = pattern_[(column + i) % kMaxPatternBytes];
  };

  u32 bytes = std::min(most, kSeedBytes);
  if (period_ == sizeof(u32)) {
    if (to % sizeof(u32) == 0 && most >= sizeof(u32)) {
      u32 value = 0;
      write_pattern(reinterpret_cast<std::byte*>(&value), sizeof value);
      bytes = round_down(most, sizeof(u32));
      packets.fill(value, memory, to, bytes);
      return bytes;
    }
    bytes = std::min<u32>(most, sizeof(u32) - to % sizeof(u32));
  } else if (column > 0) {
    bytes = std::min<u64>(most, column);
    packets.synchronise();
    packets.copy(memory, row_start, memory, to, bytes);
    return bytes;
  }
  Batch& batch = packets.batch();
  const u32 staged = batch.take_staging(bytes, kCopyAlignment);
  write_pattern(batch.staging_at(staged), bytes);
  packets.copy(batch.staging(), staged, memory, to, bytes);
  return bytes;
}

}  // namespace r600cl::runtime
