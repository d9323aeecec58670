// What follows from a launch's arguments. `arguments` has one for each of the kernel's.
#pragma once

#include <span>

#include "compiler/abi/program.h"
#include "runtime/gpu/commands.h"
#include "runtime/gpu/launch/launch.h"

namespace r600cl::runtime {

struct Block;
using Arguments = std::span<const LaunchArgument>;

// Of a buffer or an image; null for NULL and for other arguments.
Block* block_of(const LaunchArgument& argument);

// Whether no written buffer overlaps another.
bool are_disjoint(const compiler::Kernel& kernel, Arguments arguments);

// These fill in the launch's parameters: first what is known before its blocks have their places,
// with its samplers and local memory; then the rest, with its textures.
void lay_out_values(Arguments arguments, Launch& launch);
void lay_out_addresses(const hw::Chip& chip, Arguments arguments, Launch& launch);

}  // namespace r600cl::runtime
