#include "compiler/backend/machine/emit/memory_instructions.h"

#include <algorithm>

namespace r600cl::backend::machine {
namespace {

u8 gpr(const Code& code, Value value) { return static_cast<u8>(code.location(value).reg); }

// The register that a fetch or store takes these from.
u8 common_gpr(const Code& code, std::span<const Operand> operands) {
  const auto found = std::ranges::find_if(operands, &Operand::is_value);
  return found == operands.end() ? 0 : gpr(code, found->value());
}

hw::FetchDestination destination(const Code& code, const ir::Results& results) {
  hw::FetchDestination destination;
  destination.select.fill(hw::Select::Masked);
  for (size_t i = 0; i < results.size(); ++i) {
    if (code.location(results[i]).reg == kNone) continue;
    destination.gpr = gpr(code, results[i]);
    destination.select[code.location(results[i]).channel] = static_cast<hw::Select>(i);
  }
  return destination;
}

hw::VertexFetch buffer_fetch(const Code& code, const Instruction& instruction) {
  const auto& from = std::get<ir::Fetch>(instruction.operation);
  const Value address = instruction.operands[0].value();
  const auto count = static_cast<u32>(instruction.results.size());
  const bool mega = !code.chip->is_cayman();
  return {
      .resource = from.resource,
      .src = {gpr(code, address)},
      .src_chan = code.location(address).channel,
      .offset = from.offset,
      .dst = destination(code, instruction.results),
      .format = {.data = hw::data_format(count, from.element_bytes), .is_signed = from.sign_extend},
      .mega_fetch = mega,
      .mega_fetch_count = static_cast<u8>(mega ? count * from.element_bytes - 1 : 0)};
}

hw::TextureFetch texture_fetch(const Code& code, const Instruction& instruction) {
  const auto& from = std::get<ir::Texture>(instruction.operation);
  hw::TextureFetch fetch{.op = from.op,
                         .resource = from.resource,
                         .sampler = from.sampler,
                         .src = {common_gpr(code, instruction.operands)},
                         .dst = destination(code, instruction.results)};
  fetch.normalized.fill(from.normalized);
  for (size_t i = 0; i < hw::kChannels; ++i) {
    if (!instruction.operands[i].is_value()) fetch.src_select[i] = hw::Select::Zero;
  }
  return fetch;
}

}  // namespace

std::optional<hw::Fetch> translate_fetch(const Code& code, const Instruction& fetch) {
  const auto is_unread = [&](Value result) { return code.location(result).reg == kNone; };
  if (std::ranges::all_of(fetch.results, is_unread)) return std::nullopt;
  if (std::holds_alternative<ir::Fetch>(fetch.operation)) return buffer_fetch(code, fetch);
  return texture_fetch(code, fetch);
}

hw::RatWrite translate_store(const Code& code, const Instruction& store) {
  const auto& from = std::get<ir::Rat>(store.operation);
  const auto data = std::span<const Operand>(store.operands).subspan(1);
  const bool is_atomic = from.op != hw::RatOp::StoreTyped && from.op != hw::RatOp::StoreRaw &&
                         !hw::is_cayman_store(from.op);
  const size_t channels = is_atomic ? hw::kChannels : data.size();
  return {.path = from.cacheless ? hw::CfOp::MemRatCacheless : hw::CfOp::MemRat,
          .op = from.op,
          .rat = from.rat,
          .access = {.data_gpr = common_gpr(code, data),
                     .index_gpr = gpr(code, store.operands[0].value()),
                     .mask = static_cast<u8>((1U << channels) - 1),
                     .acknowledge = from.acknowledged,
                     .mark = from.acknowledged}};
}

}  // namespace r600cl::backend::machine
