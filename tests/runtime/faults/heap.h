// This program's operator new, which the driver uses too. The simulated Linux driver's allocations
// are neither counted nor failed.
#pragma once

#include "support/types.h"

namespace r600cl::test {

i64 live_allocations();

// Asked before each allocation, on any thread. True fails it.
using HeapFault = bool (*)();
void set_heap_fault(HeapFault fault);

}  // namespace r600cl::test
