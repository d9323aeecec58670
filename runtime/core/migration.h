// Memory objects follow their use: before a command goes to a device, the bytes that it needs are
// brought there, from the host or from another device. Called under the scheduler's lock.
#pragma once

#include <deque>

#include "runtime/core/command.h"
#include "runtime/core/lane.h"

namespace r600cl::runtime {

// Null if the command may now be submitted to `lane`. Otherwise a transfer that it waits for, after
// which this is to be called again.
Event* gather_operands(Command& command, Lane& lane, std::deque<Lane>& all_lanes);

// Records what a command that was submitted straight after gather_operands does to its operands.
void record_uses(const Command& command, const Lane& lane, Ticket ticket) noexcept;

}  // namespace r600cl::runtime
