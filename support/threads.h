#pragma once

#include <functional>
#include <thread>

namespace r600cl {

// A thread of the driver's own, which takes none of the application's signals. `name` is a literal
// of at most 15 characters.
std::thread start_thread(const char* name, std::function<void()> body);

}  // namespace r600cl
