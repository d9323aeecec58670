// A tile is the 64 lanes that the simulator runs at once: one wavefront, or two of a chip whose
// wavefronts have 32 lanes. Each of those two keeps its own place in the program, and they share a
// step when they meet at it.
#pragma once

#include <array>
#include <vector>

#include "simulator/shader/units/frame.h"

namespace r600cl::sim {

struct Wavefront {
  enum class State : u8 { Ready, AtBarrier, Done };

  State state = State::Done;
  u32 step = 0;
  LaneMask lanes = 0;  // its part of the tile, whether or not work-items fill it
  u64 cycles = 0;      // modelled, as if it never waited for another
  u64 clock = 0;       // what it reads as the time, which does count those waits
};

// A level of the control-flow stack.
struct Level {
  LaneMask saved = 0;       // active before the push, or on entering the loop
  LaneMask running = 0;     // of a loop: those that have neither broken nor continued
  LaneMask continued = 0;   // of a loop
  u32 iterations_left = 0;  // of a loop, counted in strict mode
};

struct Tile {
  u32 number = 0;           // among its thread's tiles
  u32 first_wavefront = 0;  // within the work-group
  std::array<Wavefront, 2> wavefronts;
  LaneMask active = 0;
  LaneMask failed = 0;  // to be parked when their ALU clause ends
  std::vector<Level> levels;
  Frame frame;

  bool has(Wavefront::State state) const {
    return wavefronts[0].state == state || wavefronts[1].state == state;
  }
  bool is_done() const {
    return !has(Wavefront::State::Ready) && !has(Wavefront::State::AtBarrier);
  }
  u64 cycles() const { return std::max(wavefronts[0].cycles, wavefronts[1].cycles); }
};

}  // namespace r600cl::sim
