// The registers, constants and scratch memory of 64 lanes.
#pragma once

#include <vector>

#include "simulator/shader/state/lanes.h"
#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

class Frame {
 public:
  // Makes room for the launch's rows, and fills in its constants.
  void prepare(const Launch& launch) {
    constant_rows_ = divide_up<size_t>(launch.constants.size(), kChunks);
    if (rows_.size() < constant_rows_ + launch.plan.rows)
      rows_.resize(constant_rows_ + launch.plan.rows);
    for (u32 index = 0; index < launch.constants.size(); ++index) {
      std::fill_n(at(place_of_constant(index)), kChunkLanes, launch.constants[index]);
    }
    scratch.clear();
  }

  u32* at(Place place) { return reinterpret_cast<u32*>(rows_.data() + constant_rows_) + place; }

  std::vector<Row> scratch;  // a row for each dword, up to the highest that was used

 private:
  std::vector<Row> rows_;
  size_t constant_rows_ = 0;
};

inline void write_clock(Frame& frame, u64 clock) {
  std::fill_n(frame.at(place_of_row(row::kClock)), kLanes, static_cast<u32>(clock));
  std::fill_n(frame.at(place_of_row(row::kClock + 1)), kLanes, static_cast<u32>(clock >> 32));
}

}  // namespace r600cl::sim
