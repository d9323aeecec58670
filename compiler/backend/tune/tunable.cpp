#include "compiler/abi/image_types.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/tune/coarsen/index_values.h"
#include "compiler/backend/tune/tune.h"

namespace r600cl::backend::tune {
namespace {

// In instructions. Larger code has work enough to fill its ALU groups, and builds slowly.
constexpr size_t kLargestToTune = 3000;
// Each is compared at every launch.
constexpr size_t kMaxDwords = 48;

}  // namespace

compiler::Tunable tunable_form(const ir::Function& prepared, const Options& options) {
  // The order of printed lines is the program's most visible behaviour.
  const bool prints = std::ranges::count(options.arguments, compiler::ArgumentKind::PrintfBuffer,
                                         &compiler::Argument::kind) != 0;
  if (prints || ir::size_of(prepared.body) > kLargestToTune) return {};

  compiler::Tunable tunable{.ir = ir::print(prepared)};
  const IndexValues indices(prepared);
  for (const compiler::Argument& argument : options.arguments) {
    // Where a buffer lies may change at any time.
    if (argument.is_buffer()) continue;
    const bool is_image = is_read_image(argument) || is_written_image(argument);
    for (u32 at = 0; at + sizeof(u32) <= argument.size; at += sizeof(u32)) {
      const u32 dword = (argument.offset + at) / sizeof(u32);
      if (indices.dwords().contains(dword) && tunable.dwords.size() < kMaxDwords &&
          !(is_image && at == offsetof(compiler::ImageRecord, base)))
        tunable.dwords.push_back(dword);
    }
  }
  return tunable;
}

}  // namespace r600cl::backend::tune
