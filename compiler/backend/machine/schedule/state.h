// What the parts of the scheduler share.
#pragma once

#include <unordered_map>

#include "compiler/backend/machine/passes.h"
#include "compiler/backend/machine/schedule/channels.h"
#include "compiler/backend/machine/schedule/dependences.h"
#include "compiler/backend/machine/schedule/lds_queue.h"
#include "compiler/backend/machine/schedule/open_clause.h"
#include "compiler/backend/machine/schedule/pressure.h"
#include "compiler/backend/machine/schedule/ready_list.h"

namespace r600cl::backend::machine {

struct SchedulerState {
  SchedulerState(Code& unscheduled, Strategy chosen) : strategy(chosen), code(unscheduled) {}

  const Strategy strategy;
  Code& code;  // in its old order, to which positions refer
  const Liveness liveness{code};
  Dependences graph{code, liveness};
  Pressure pressure{code, liveness, strategy.budget};
  Channels channels{code, liveness, graph.shares_location};
  ReadyList ready{code, liveness.structure, graph, pressure};
  OpenClause clause;
  LdsQueue lds{code};
  // By position: the operands of a wide opcode, if one of them has been copied to another channel.
  std::unordered_map<u32, Operands> moved_operands;
};

}  // namespace r600cl::backend::machine
