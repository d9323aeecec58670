#pragma once

namespace r600cl::test {

// Resets every card as another program would: through nodes of its own, with fills that outlast a
// short hang limit.
void reset_behind_the_drivers_back();

}  // namespace r600cl::test
