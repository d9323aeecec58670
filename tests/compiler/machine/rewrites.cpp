#include "tests/compiler/machine/rewrites.h"

#include <gtest/gtest.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/machine/generate.h"

namespace r600cl::backend::machine {

void scheduling(Code& code) {
  legalise(code);
  collect_vectors(code, kPlenty);
  coalesce(code);
  schedule(code, {kPlenty});
}

void allocating(Code& code) {
  scheduling(code);
  ASSERT_TRUE(allocate(code, kMinGprs));
}

std::string after(const std::vector<Rewrite>& passes, const std::string& text, hw::Family family) {
  Code code = flatten(ir::parse(text), family);
  for (const Rewrite& pass : passes) pass(code);
  return "\n" + print(code);
}

void expect_unchanged(const Rewrite& pass, const std::string& text) {
  EXPECT_EQ(after({pass}, text), after({}, text));
}

}  // namespace r600cl::backend::machine
