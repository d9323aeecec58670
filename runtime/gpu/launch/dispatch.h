// Records one box of a launch's work-groups: its bindings, its constant buffer and the dispatch.
#pragma once

#include "runtime/gpu/launch/work_groups.h"

namespace r600cl::runtime {

class Batch;
struct Launch;

bool has_room_for_dispatch(const Launch& launch, Batch& batch);

// Where compiler::DispatchControl::resumes comes from.
enum class Resumes : u8 {
  AsGiven,
  IfSuspended,  // the GPU copies it from the save area, as the dispatches before have left that
};

// Adds the box's worst case to the batch's.
void record_dispatch(Launch& launch, const WorkGroupBox& box, Batch& batch,
                     Resumes resumes = Resumes::AsGiven);

}  // namespace r600cl::runtime
