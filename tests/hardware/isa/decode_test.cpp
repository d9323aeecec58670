#include <gtest/gtest.h>

#include "hardware/isa/program.h"

namespace r600cl::hw {
namespace {

constexpr Control kEnd{.end_of_program = true};

size_t decoded_length(Program program) {
  lay_out(program);
  return std::get<Program>(decode_program(encode(program), program.isa)).cf.size();
}

TEST(Decoder, TakesASecondEndAsPartOfTheProgram) {
  EXPECT_EQ(decoded_length({.cf = {kEnd, kEnd}}), 2);
}

TEST(Decoder, DoesNotTakeTheStartOfAnAluClauseForASecondEnd) {
  AluGroup group;
  group.slots[0] = decode_alu(encode(kEnd)).value();
  group.slots[1] = AluInstruction{.op = AluOp::Mov, .dst = {.chan = 1}};
  EXPECT_EQ(decoded_length({.cf = {AluClause{.groups = {group}}, kEnd}}), 2);
}

TEST(Decoder, DoesNotTakeTheStartOfAFetchClauseForASecondEnd) {
  std::array<u32, kFetchWords> words{};
  std::ranges::copy(encode(kEnd), words.begin());
  const FetchClause clause{.fetches = {decode<VertexFetch>(words)}};
  EXPECT_EQ(decoded_length({.cf = {clause, kEnd}}), 2);
}

}  // namespace
}  // namespace r600cl::hw
