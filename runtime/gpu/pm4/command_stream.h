#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "hardware/pm4/packets.h"
#include "winsys/buffer_object.h"

namespace r600cl::runtime {

namespace pm4 = hw::pm4;

// A buffer object. Whatever names one holds it, so it lasts until the GPU is done with it.
using SharedObject = std::shared_ptr<const winsys::BufferObject>;

enum class Usage : u8 { Read, Write };

// Context registers have a copy for each of the two.
enum class Pipe : u8 { Graphics, Compute };

// Has Linux place objects, by a submission that does nothing. Throws DrmError.
void place_objects(const winsys::Device& device, std::span<const winsys::Relocation> objects);

// The packets of one submission, and its table of buffer objects. Recording never allocates;
// the caller makes sure of room before it emits.
class CommandStream {
 public:
  static constexpr size_t kMaxObjects = 512;
  static constexpr size_t kMaxLabelWords = 3 + divide_up<size_t>(pm4::label::kLength.max(), 4);

  CommandStream();
  void clear() noexcept;

  size_t words_left() const { return words_.size() - size_; }
  size_t objects_left() const { return kMaxObjects - objects_.size(); }
  std::span<u32> words() { return std::span(words_).first(size_); }
  std::span<const winsys::Relocation> relocations() const { return relocations_; }

  // The sizes of the objects in the table, and what `memory` would add to that.
  u64 listed_bytes() const { return listed_bytes_; }
  u64 unlisted_bytes(const SharedObject& memory) const;

  void append(std::span<const u32> words) {
    std::ranges::copy(words, words_.begin() + size_);
    size_ += words.size();
  }

  template <pm4::Packet P>
  void emit(const P& packet) {
    const auto body = packet.body();
    append(pm4::type3_header(P::kOpcode, body.size(), pm4::takes_compute_bit(P::kOpcode)));
    append(body);
  }

  // Sets consecutive registers.
  void set(pm4::Register first, std::span<const u32> values, Pipe pipe = Pipe::Compute) {
    const pm4::RegisterSpace& space = pm4::space_of(first.address);
    append(pm4::type3_header(space.opcode, 1 + values.size(),
                             space.has_compute_copy && pipe == Pipe::Compute));
    append((first.address - space.begin) / 4);
    append(values);
  }
  void set(pm4::Register first, std::initializer_list<u32> values, Pipe pipe = Pipe::Compute) {
    set(first, std::span(values), pipe);
  }

  // Says which object the next address of the last packet lies in.
  void relocate(const SharedObject& memory, Usage access);

  void label(std::string_view kernel, bool starts_launch);
  void pad();

  // Throws DrmError.
  void submit(const winsys::Device& device);

 private:
  void place_in_turn(const winsys::Device& device) const;
  void append(u32 word) { words_[size_++] = word; }

  std::array<u32, winsys::kMaxStreamWords> words_;
  size_t size_ = 0;
  std::vector<SharedObject> objects_;
  std::vector<winsys::Relocation> relocations_;  // one for each of objects_
  u64 listed_bytes_ = 0;
};

}  // namespace r600cl::runtime
