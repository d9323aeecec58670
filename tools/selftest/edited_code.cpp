#include "tools/selftest/edited_code.h"

#include <fmt/format.h>

#include "compiler/binary/container.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

compiler::Binary binary_of(cl_program program) {
  std::vector<u8> bytes(query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
  u8* start = bytes.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start),
                         nullptr));
  return compiler::read_binary(bytes);
}

}  // namespace

Kernel edited_kernel(const Session& cl, std::string_view body, const Edit& edit) {
  compiler::Binary binary = binary_of(cl.program(source_of(body)));
  if (!binary.program) {
    throw std::runtime_error("the program's binary has no machine code, as under `r600cl check`");
  }
  const hw::Isa isa = isa_of(hw::chip_of(binary.recipe.family));
  for (compiler::Variant& variant : binary.program->kernels.front().variants) {
    auto code = std::get<hw::Program>(hw::decode_program(variant.code, isa));
    edit(code);
    lay_out(code);
    const Words edited = encode(code);
    if (edited == variant.code) {
      throw std::runtime_error("the compiler's code is not what this step knows how to change");
    }
    variant.code = edited;
  }

  const std::vector<u8> bytes = write_binary(binary);
  const u8* start = bytes.data();
  const size_t size = bytes.size();
  cl_device_id device = cl.device();
  const Program program(
      create(clCreateProgramWithBinary, cl.context(), 1, &device, &size, &start, nullptr));
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  return Kernel(create(clCreateKernel, program, "step"));
}

Edit for_each_alu(Change change) {
  return [change = std::move(change)](hw::Program& program) {
    for (hw::CfInstruction& instruction : program.cf) {
      auto* clause = std::get_if<hw::AluClause>(&instruction);
      if (clause == nullptr) continue;
      for (hw::AluGroup& alu_group : clause->groups) {
        for (auto& alu : alu_group.slots) {
          if (alu) change(*alu);
        }
      }
    }
  };
}

std::string identify(const Words& results, std::initializer_list<Behaviour> foreseen) {
  for (const Behaviour& behaviour : foreseen) {
    if (results == words_of(behaviour.result)) return std::string(behaviour.description);
  }
  throw std::runtime_error(fmt::format("the results are none of those foreseen; they begin {:08x}",
                                       fmt::join(std::span(results).first(8), " ")));
}

}  // namespace r600cl::tool
