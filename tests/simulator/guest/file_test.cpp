#include "simulator/guest/file.h"

#include <array>
#include <thread>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace r600cl::sim::guest {
namespace {

// The standard streams of scripts/boot are its caller's, and may be of this kind.
TEST(NonBlockingPipe, CarriesAllItsBytesThoughEitherEndMustWait) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_NONBLOCK), 0);
  const File from(ends[0]);
  const std::string sent(kMiB, 'x');
  const std::jthread writer([&] {
    const File to(ends[1]);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    write_all(to.descriptor(), sent);
  });

  size_t received = 0;
  while (const size_t count = read_some(from.descriptor()).size()) received += count;
  EXPECT_EQ(received, sent.size());
}

}  // namespace
}  // namespace r600cl::sim::guest
