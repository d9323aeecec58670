// Each rule of the validator, on right code that is then spoilt in one way.
#include "compiler/backend/machine/validate/validate.h"

#include <gmock/gmock.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

using enum hw::AluOp;
using testing::Optional;
using testing::StartsWith;

constexpr const char* kExample = R"(
    %x = local_id.x
    %a, %b = fetch.32 %x resource=1
    %outer = NOT_INT %a
    %sum = loop (%i = 0) {
      %step = XOR_INT %i, %outer
      %big = BFREV_INT %step
      %j = SUB_INT %big, %b
      break SETGT_INT %j, c[0] (%j)
    } (%j)
    %r = if SETGT_INT %sum, 3 { %t = BCNT_INT %sum; rat.ADD %x, %t } (%t) else { } (%b)
    %c = BFI_INT c[0], c[2], %r
    rat.STORE_RAW %x, %c, %sum cacheless)";

class Validator : public testing::Test {
 protected:
  void reach(Stage stage) {
    constexpr u32 kBudget = 100;
    stage_ = stage;
    code = flatten(ir::parse(kExample), hw::Family::Cypress);
    if (stage >= Stage::Legal) legalise(code);
    if (stage >= Stage::Collected) {
      collect_vectors(code, kBudget);
      coalesce(code);
    }
    if (stage >= Stage::Scheduled) schedule(code, {kBudget});
    EXPECT_TRUE(stage < Stage::Allocated || allocate(code, kMinGprs));
    EXPECT_EQ(validate(code, stage), std::nullopt);
  }

  void expect_error(const char* problem) {
    EXPECT_THAT(validate(code, stage_), Optional(StartsWith(problem))) << problem;
  }

  Instruction& first(Kind kind) {
    return *std::ranges::find(code.instructions, kind, &Instruction::kind);
  }
  Instruction& first(hw::AluOp op) {
    return *std::ranges::find_if(code.instructions, [&](const Instruction& instruction) {
      return instruction.kind == Kind::Alu && instruction.op() == op;
    });
  }
  Location& location_of(const Instruction& instruction) {
    return code.location(instruction.results[0]);
  }
  void remove(Kind kind) {
    code.instructions.erase(std::ranges::find(code.instructions, kind, &Instruction::kind));
  }

  Code code;

 private:
  Stage stage_ = Stage::Flat;
};

TEST_F(Validator, WantsNestedControlFlow) {
  reach(Stage::Flat);
  remove(Kind::Else);
  expect_error("the markers do not nest");
  reach(Stage::Flat);
  remove(Kind::Loop);
  expect_error("a phi source does not end its region");
  reach(Stage::Flat);
  remove(Kind::SetPredicate);
  expect_error("a predicate set and its if or break are apart");
}

TEST_F(Validator, WantsSsaForm) {
  reach(Stage::Flat);
  first(BfiInt).operands[2] = first(BcntInt).results[0];
  expect_error("a value is read where its definition may not have run");
  reach(Stage::Flat);
  first(BfrevInt).results = first(XorInt).results;
  expect_error("a value is defined twice");
}

TEST_F(Validator, WantsAVariableInOneLocation) {
  reach(Stage::Flat);
  location_of(first(Kind::PhiResult)) = code.location(code.new_value());
  expect_error("a phi's source and result are in different locations");
}

TEST_F(Validator, WantsOperandsThatCanBeRead) {
  reach(Stage::Legal);
  first(BfiInt).operands[2] = ir::constant(4);
  expect_error("an instruction reads three pairs of constants");
  reach(Stage::Legal);
  first(Kind::Fetch).operands[0] = ir::literal(16);
  expect_error("a fetch's address is not in a register");
}

TEST_F(Validator, WantsAStoresDataInOneRegister) {
  reach(Stage::Collected);
  Operands& operands = code.instructions.back().operands;
  std::swap(operands[1], operands[2]);
  expect_error("a vector operand is not in its channel of one register");
}

TEST_F(Validator, WantsGroupsThatFitTogether) {
  reach(Stage::Scheduled);
  location_of(first(BcntInt)).channel ^= 1;
  expect_error("a vector slot writes another's channel");
  reach(Stage::Scheduled);
  first(BfrevInt).starts = Starts::Clause;
  expect_error("PV or PS holds no result");
  reach(Stage::Scheduled);
  Instruction twin = first(BfrevInt);
  twin.starts = Starts::Nothing;
  twin.results.clear();
  code.edit({{static_cast<u32>(&first(BfrevInt) - code.instructions.data() + 1), twin}});
  expect_error("a slot is not free");
}

// In program order the write comes after the last read, but there is a next iteration.
TEST_F(Validator, SeesAValueOverwrittenLaterInALoop) {
  reach(Stage::Flat);
  location_of(first(BfrevInt)) = location_of(first(NotInt));
  expect_error("a value is overwritten before it is read");
}

TEST_F(Validator, LetsALocationBeUsedAgainAfterTheLastRead) {
  reach(Stage::Flat);
  location_of(first(BfrevInt)) = location_of(first(XorInt));
  location_of(first(BcntInt)) = location_of(first(NotInt));
  EXPECT_EQ(validate(code, Stage::Flat), std::nullopt);
}

TEST_F(Validator, WantsRealRegistersThatLast) {
  reach(Stage::Allocated);
  location_of(first(NotInt)).reg = hw::kFirstClauseTemporary;
  expect_error("a clause temporary is read outside its clause");
  reach(Stage::Allocated);
  location_of(first(NotInt)).reg = code.gprs;
  expect_error("a register lies beyond those that the code declares");
  reach(Stage::Allocated);
  location_of(first(NotInt)).reg = kNone;
  expect_error("a value that is read has no register");
}

}  // namespace
}  // namespace r600cl::backend::machine
