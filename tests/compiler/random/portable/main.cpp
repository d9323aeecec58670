// portable_kernels graphs|aggregates ARGUMENT...: runs kernels on the first device and on the host,
// and names those that differ. ../seeds/batches.h has the other arguments.
#include <map>

#include <dlfcn.h>
#include <fmt/format.h>

#include "tests/compiler/random/dice.h"
#include "tests/compiler/random/portable/kernels.h"
#include "tests/compiler/random/seeds/batches.h"
#include "tests/harness/files.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using Generator = std::string (*)(u32 seed);

constexpr u32 kKernelsPerProgram = 20;
// Of every so many programs, the last is built without optimising.
constexpr u32 kProgramsPerPlainOne = 3;

// Microsoft's convention passes aggregates as bytes, so the reference does not rest on how Clang
// sorts a union's members into registers.
constexpr const char* kHostPrelude = R"(
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
#define VECTOR(T, n) typedef T T##n __attribute__((ext_vector_type(n)));
#define VECTORS(T) VECTOR(T, 2) VECTOR(T, 3) VECTOR(T, 4) VECTOR(T, 8)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(float)
static uint item;
#define get_global_id(dimension) item
#define as_uint(x) __builtin_bit_cast(uint, (float)(x))
#define global
#define static static __attribute__((ms_abi))
#define kernel static
#define RUN(seed) \
  ulong run##seed(uint* out, const uint* in, uchar salt, const Argument##seed* argument, uint items) { \
    for (item = 0; item < items; ++item) k##seed(out, in, salt, *argument); \
    return sizeof *argument; \
  }
)";

struct Data {
  explicit Data(u32 seed) {
    Dice dice(~seed);
    for (u32& word : in) word = dice.bits();
    for (u32& word : argument) word = dice.bits();
    salt = dice.bits();
  }

  // As aligned as any type.
  alignas(128) std::array<u32, kInputs> in{};
  alignas(128) std::array<u32, 1024> argument{};
  u8 salt = 0;
};

class Reference {
 public:
  Reference(const std::string& source, u32 first, u32 count) {
    std::string text = kHostPrelude + source;
    for (u32 seed = first; seed < first + count; ++seed) text += fmt::format("RUN({})\n", seed);
    const TemporaryDirectory folder;
    write_file(folder / "kernels.c", text);
    const Finished built =
        run_command({"-u", "LD_PRELOAD", HOST_COMPILER, "-xc", "-w", "-fsigned-char", "-shared",
                     "-fPIC", "-nostdlib", "-o", folder / "kernels.so", folder / "kernels.c"});
    library_.reset(dlopen((folder / "kernels.so").c_str(), RTLD_NOW));
    if (!library_) throw std::runtime_error("the reference does not build:\n" + built.errors);
  }

  // Returns the size of the kernel's last argument.
  size_t run(u32 seed, const Data& data, std::vector<u32>& out) const {
    using Run = size_t(u32*, const u32*, u8, const void*, u32);
    auto* function =
        reinterpret_cast<Run*>(dlsym(library_.get(), fmt::format("run{}", seed).c_str()));
    return function(out.data(), data.in.data(), data.salt, data.argument.data(), kItems);
  }

 private:
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, dlclose};
};

bool agrees(const Session& cl, cl_program program, const Reference& reference, u32 seed) {
  const Data data(seed);
  std::vector<u32> expected(kItems * kOutputsPerItem);
  const Buffer out = cl.buffer(expected);
  const Buffer in = cl.buffer(sizeof data.in, data.in.data());
  const size_t argument_bytes = reference.run(seed, data, expected);

  const Kernel kernel(create(clCreateKernel, program, fmt::format("k{}", seed).c_str()));
  set_arguments(kernel, out, in, data.salt);
  check(clSetKernelArg(kernel, 3, argument_bytes, data.argument.data()));
  Session::wait(cl.enqueue(kernel, {kItems}, {kItems}));
  const std::vector<u32> actual = cl.read<u32>(out);
  const auto [wrong, right] = std::ranges::mismatch(actual, expected);
  if (wrong == actual.end()) return true;
  fmt::print("{}: out[{}] is {:#x}, and on the host {:#x}\n", seed, wrong - actual.begin(), *wrong,
             *right);
  return false;
}

bool all_agree(Generator generate, u32 first, u32 count) {
  std::string source;
  for (u32 seed = first; seed < first + count; ++seed) source += generate(seed);
  const Reference reference(source, first, count);
  const bool is_plain = (first / kKernelsPerProgram + 1) % kProgramsPerPlainOne == 0;
  const Session cl;
  const Program program = cl.program(source, is_plain ? "-w -cl-opt-disable" : "-w");
  bool agree = true;
  for (u32 seed = first; seed < first + count; ++seed)
    agree &= agrees(cl, program, reference, seed);
  return agree;
}

int run(std::span<char* const> arguments) {
  const std::map<std::string, Generator> kinds{{"graphs", random_graph},
                                               {"aggregates", random_aggregate}};
  if (arguments.empty() || !kinds.contains(arguments[0])) {
    fmt::print(stderr, "expected graphs or aggregates\n");
    return 2;
  }
  const Generator generate = kinds.at(arguments[0]);
  return run_batches({kKernelsPerProgram, generate, std::bind_front(all_agree, generate)},
                     arguments.subspan(1));
}

}  // namespace
}  // namespace r600cl::test

int main(int argc, char** argv) { return r600cl::test::run({argv + 1, argv + argc}); }
