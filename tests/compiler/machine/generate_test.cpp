// All the passes together.
#include "compiler/backend/machine/generate.h"

#include <gmock/gmock.h>

#include "compiler/backend/error.h"
#include "compiler/backend/ir/text.h"
#include "hardware/isa/disassemble.h"

namespace r600cl::backend::machine {
namespace {

using enum hw::Family;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Generate, SelectsATexturesZeroCoordinatesInTheFetch) {
  const ir::Function function = ir::parse(R"(
    %x = local_id.x; %y = local_id.y
    %r, %g, %b, %a = tex.LD %x, %y, 0, 0 resource=16
    rat.STORE_RAW %x, %r, %g, %b, %a cacheless)");
  const compiler::Variant variant = generate(function, {.family = Cedar});
  EXPECT_EQ(variant.counts.alu_groups, 0U);
  EXPECT_THAT(hw::disassemble(variant.code, hw::Isa::Evergreen), HasSubstr("R0.xy00"));
}

TEST(Generate, FitsAnyNumberOfAdjacentStoresInTheFewestRegisters) {
  std::string text = "%x = local_id.x";
  for (int i = 0; i < 500; ++i) text += "; rat.ADD %x, " + std::to_string(i);
  for (const hw::Family family : {Cedar, Cayman}) {
    const compiler::Variant variant =
        generate(ir::parse(text), {.family = family, .max_gprs = kMinGprs});
    EXPECT_LE(variant.gprs, kMinGprs);
    EXPECT_EQ(variant.spills, 0U);
  }
}

TEST(Generate, RefusesCodeThatBreaksARuleOfTheChip) {
  const ir::Function function = ir::parse("%a = FMA c[24], c[25], 1.0; lds.WRITE 0, %a");
  EXPECT_NO_THROW(generate(function, {.family = Cypress}));
  EXPECT_THAT([&] { generate(function, {.family = Cedar}); },
              testing::ThrowsMessage<InternalError>(HasSubstr("missing-opcode")));
}

TEST(Generate, NamesThePassAfterWhichTheCodeIsInvalid) {
  EXPECT_THAT([] { generate(ir::parse("lds.WRITE 0, %nowhere"), {}); },
              testing::ThrowsMessage<InternalError>(StartsWith("flatten: a value is read where")));
}

}  // namespace
}  // namespace r600cl::backend::machine
