// The ioctls that only describe the card and its driver. They give 0 or -errno.
#pragma once

#include <radeon_drm.h>

#include "simulator/drm/card.h"

namespace r600cl::sim {

inline constexpr int kDriverMinor = 50;

int answer_version(drm_version& version, std::string_view driver = "radeon",
                   int minor = kDriverMinor);
int answer_info(const Card& card, const drm_radeon_info& info);
int answer_memory_info(const Card& card, drm_radeon_gem_info& info);

}  // namespace r600cl::sim
