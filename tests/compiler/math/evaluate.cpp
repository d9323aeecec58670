#include "tests/compiler/math/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/format.h>

namespace r600cl::test {
namespace {

constexpr size_t kWorkGroupSize = 64;

// Each column has room for `rows` values of the widest type.
std::string kernel_source(const std::vector<Operand>& operands,
                          const std::vector<Expression>& expressions, unsigned width) {
  std::string text = R"(
    #define vload(at, p) (p)[at]
    #define vstore(value, at, p) (p)[at] = (value)
    kernel void test(global const ulong* in, global ulong* out, uint rows) {
      const size_t at = get_global_id(0);
      int$ i;
  )";
  text += fmt::format("{}$ f;\n", operands.front().type.name);
  for (size_t k = 0; k < operands.size(); ++k) {
    text += fmt::format("const {0}$ {1} = vload$(at, (global const {0}*)(in + {2} * rows));\n",
                        operands[k].type.name, operands[k].name, k);
  }
  for (size_t k = 0; k < expressions.size(); ++k) {
    text += fmt::format("vstore$(({}), at, (global {}*)(out + {} * rows));\n", expressions[k].text,
                        expressions[k].type.name, k);
  }
  for (size_t at = 0; (at = text.find('$', at)) != std::string::npos;) {
    text.replace(at, 1, width_suffix(width));
  }
  return text + "}";
}

}  // namespace

u64 Type::saturate(Wide value) const { return wrap(std::clamp(value, least(), most())); }

u64 Format::bits_of(Real value) const {
  return type.bits == 32 ? std::bit_cast<u32>(static_cast<float>(value))
                         : std::bit_cast<u64>(static_cast<double>(value));
}

Real Format::value_of(u64 bits) const {
  return type.bits == 32 ? std::bit_cast<float>(static_cast<u32>(bits))
                         : std::bit_cast<double>(bits);
}

Real Format::ulp(Real value) const {
  if (!std::isfinite(value)) return std::numeric_limits<Real>::infinity();
  return std::ldexp(1.0L, std::ilogb(std::max(std::fabs(value), least_normal)) + 1 - digits);
}

bool Format::is_flushed(Real value) const {
  return flushes_denormals && value != 0 && std::fabs(value) < least_normal;
}

const Type& integer_type(unsigned bits, bool is_signed) {
  return *std::ranges::find_if(kIntegerTypes, [&](const Type& type) {
    return type.bits == bits && type.is_signed == is_signed;
  });
}

const Session& session() {
  static const Session shared;
  return shared;
}

std::string width_suffix(unsigned width) { return width == 1 ? "" : std::to_string(width); }

std::vector<Column> evaluate(const std::vector<Operand>& operands,
                             const std::vector<Expression>& expressions, unsigned width,
                             const std::string& options) {
  const size_t count = operands.front().values.size();
  const size_t rows = round_up(count, kWorkGroupSize * width);
  const auto cell = [&](Column& table, size_t column, size_t row, size_t bytes) {
    return reinterpret_cast<char*>(table.data() + (column * rows)) + (row * bytes);
  };

  Column table(rows * operands.size());
  for (size_t k = 0; k < operands.size(); ++k) {
    const size_t bytes = operands[k].type.bits / 8;
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(cell(table, k, row, bytes), &operands[k].values[row], bytes);
    }
  }

  const Session& cl = session();
  const Buffer out = cl.buffer(rows * expressions.size() * sizeof(u64));
  cl.launch(cl.kernel(kernel_source(operands, expressions, width), "test", options), {rows / width},
            {kWorkGroupSize}, cl.buffer(table), out, static_cast<u32>(rows));

  table = cl.read<u64>(out);
  std::vector<Column> results(expressions.size(), Column(count));
  for (size_t k = 0; k < expressions.size(); ++k) {
    const size_t bytes = expressions[k].type.bits / 8;
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(&results[k][row], cell(table, k, row, bytes), bytes);
    }
  }
  return results;
}

Column sample_integers(const Type& type, size_t others) {
  Column values;
  for (const unsigned power : {0, 1, 7, 8, 15, 16, 23, 24, 31, 32, 63}) {
    for (const int step : {-1, 0, 1}) {
      values.push_back(type.wrap((Wide{1} << power) + step));
      values.push_back(type.wrap(-(Wide{1} << power) + step));
    }
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());

  // Of every length, and often ending in zeros, so that conversions meet ties.
  std::mt19937_64 random(type.bits);
  for (size_t k = 0; k < others; ++k) {
    const unsigned length = 1 + (random() % type.bits);
    const unsigned zeros = k % 2 == 0 ? 0 : random() % length;
    const Wide size = random() >> (64 - length) >> zeros << zeros;
    values.push_back(type.wrap(random() % 2 == 0 ? size : -size));
  }
  return values;
}

}  // namespace r600cl::test
