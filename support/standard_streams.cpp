#include "support/standard_streams.h"

#include <sys/stat.h>
#include <unistd.h>

namespace r600cl {

bool output_and_errors_are_joined() {
  struct stat output{};
  struct stat errors{};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

}  // namespace r600cl
