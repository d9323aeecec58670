#include "hardware/isa/alu_ops.h"

#include <algorithm>
#include <stdexcept>

namespace r600cl::hw {
namespace {

constexpr size_t kCodes = 256;
using OpsByCode = std::array<std::optional<AluOp>, kCodes>;

// Indexed by form. A code that is listed twice does not compile.
constexpr auto kOpsByCode = [] {
  std::array<OpsByCode, 3> forms{};
  for (size_t i = 0; i < kAluOps.size(); ++i) {
    auto& entry = forms[static_cast<size_t>(kAluOps[i].form)][kAluOps[i].code];
    if (entry) throw std::logic_error("two opcodes share a code");
    entry = static_cast<AluOp>(i);
  }
  return forms;
}();

}  // namespace

std::optional<AluOp> find_alu_op(std::string_view name) {
  const auto* found = std::ranges::find(kAluOps, name, &AluOpInfo::name);
  if (found == kAluOps.end()) return std::nullopt;
  return static_cast<AluOp>(found - kAluOps.begin());
}

std::optional<AluOp> find_alu_op(AluForm form, u32 code) {
  return code < kCodes ? kOpsByCode[static_cast<size_t>(form)][code] : std::nullopt;
}

}  // namespace r600cl::hw
