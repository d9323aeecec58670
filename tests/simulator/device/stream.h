// Command streams written by hand, in steps that a test can leave out or bend. They owe nothing to
// the runtime.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "hardware/pm4/packets.h"
#include "tests/simulator/device/rig.h"

namespace r600cl::test {

class Stream {
 public:
  static constexpr u32 kWorkItems = 64;
  static constexpr u32 kAddend = 1000;
  static constexpr u32 kCompletion = 0xC0FFEE;

  enum class Shader : u8 {
    Add,  // adds kAddend, from a constant buffer, to each of the first dwords of `data`
    Endless,
    Scratch,  // writes the second element, of four dwords, of each lane's scratch memory
  };

  explicit Stream(Rig& rig, Shader shader = Shader::Add);

  template <hw::pm4::Packet P>
  Stream& emit(const P& packet) {
    return emit(P::kOpcode, packet.body(), hw::pm4::takes_compute_bit(P::kOpcode));
  }
  Stream& emit(hw::pm4::Opcode opcode, std::span<const u32> body, bool compute = false);
  Stream& event(hw::pm4::Event type) { return emit(hw::pm4::EventWrite{type}); }
  Stream& set(const hw::pm4::Register& reg, u32 value, bool compute = true);
  Stream& relocate(const winsys::BufferObject& object, bool written = false);
  Stream& copy(const winsys::BufferObject& from, const winsys::BufferObject& to,
               const hw::pm4::CpDma& dma);
  Stream& timestamp(u32 slot);  // to the u64 of that index, from 1 on, in `fence`

  // The steps of a right stream, in order.
  Stream& set_up();
  Stream& set_context();  // the last part of set_up()
  Stream& invalidate();
  Stream& bind();
  Stream& dispatch(u32 groups = 1) { return emit(hw::pm4::DispatchDirect{{groups, 1, 1}}); }
  Stream& wait();
  Stream& flush();
  Stream& clear_state();
  Stream& complete();
  Stream& launch() { return set_up().invalidate().bind().dispatch(); }
  Stream& finish() { return wait().flush().clear_state().complete(); }

  // Submits, and gives the ioctl's result.
  int submit();

  // Submits and waits. Gives what the card reported, and leaves the stream empty.
  std::string run();
  bool completed() const { return words_of(fence)[0] == kCompletion; }

  // Later writes of these get another value, or are left out.
  struct Place {
    u32 address;
    bool compute = true;  // false for the graphics copy
    auto operator<=>(const Place&) const = default;
  };
  std::map<Place, std::optional<u32>> bent;
  u64 resource_bytes = winsys::kPageBytes;

  std::vector<u32> words;
  std::vector<winsys::Relocation> table;
  winsys::BufferObject data, code, constants, fence;

 private:
  Rig& rig_;
};

}  // namespace r600cl::test
