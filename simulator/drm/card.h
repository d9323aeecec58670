#pragma once

#include "simulator/drm/memory_manager.h"
#include "simulator/drm/ring.h"
#include "simulator/processor/options.h"

namespace r600cl::sim {

// One GPU, and the part of Linux's driver that all its clients share.
struct Card {
  Card(const hw::Chip& its_chip, Options its_options)
      : chip(its_chip), options(std::move(its_options)) {}

  const hw::Chip& chip;
  const Options options;
  MemoryManager memory{chip, options};
  Ring ring{chip, options, memory};
  std::atomic<u32> submissions = 0;
};

}  // namespace r600cl::sim
