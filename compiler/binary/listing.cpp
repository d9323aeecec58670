#include "compiler/binary/listing.h"

#include <fmt/format.h>

#include "hardware/isa/disassemble.h"

namespace r600cl::compiler {

std::string listing_of(const Kernel& kernel, const hw::Chip& chip) {
  std::string text;
  for (const Variant& variant : kernel.variants) {
    text += fmt::format("; {} on {}: {} registers, for groups of up to {}{}{}{}\n{}\n", kernel.name,
                        chip.name, variant.gprs, variant.max_work_group_size,
                        variant.assumes_disjoint_buffers ? ", buffers that do not overlap" : "",
                        variant.assumptions.empty() ? "" : ", usual sizes and arguments",
                        variant.is_preemptible ? ", preemptible" : "",
                        hw::disassemble(variant.code, hw::isa_of(chip)));
  }
  return text;
}

}  // namespace r600cl::compiler
