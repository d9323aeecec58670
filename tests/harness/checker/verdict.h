#pragma once

namespace r600cl::test {

// The exit status of a process that made a submission which Linux refuses or warns about.
inline constexpr int kRefusedByLinux = 86;

}  // namespace r600cl::test
