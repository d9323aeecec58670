// Any text is refused, or is a function that prints as it parses. A valid one passes through the
// whole pipeline and stays valid.
#include <cstdlib>

#include "compiler/backend/error.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/pipeline/pipeline.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace r600cl::backend;
  try {
    ir::Function function = ir::parse({reinterpret_cast<const char*>(data), size});
    if (ir::validate(function)) return 0;
    const std::string text = ir::print(function);
    if (ir::print(ir::parse(text)) != text) std::abort();
    const Options options{.family = size % 2 == 0 ? r600cl::hw::Family::Cedar
                                                  : r600cl::hw::Family::Cayman};
    prepare(function, options);
    const VariantKey key{.disjoint = size % 4 < 2};
    optimise(function, options, key);
    lower(function, options, key);
  } catch (const ir::ParseError&) {
    return 0;
  } catch (const Unsupported&) {
    return 0;
  }
  return 0;
}
