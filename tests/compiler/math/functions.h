// The float built-in functions, each with a reference in double precision and its error bound.
#pragma once

#include <cfloat>
#include <cmath>
#include <random>
#include <span>
#include <string_view>

namespace r600cl::test {

// Floats, but for an integer argument, which is y.
struct Arguments {
  double x = 0, y = 0, z = 0;
};

using Random = std::mt19937_64;

// What a reference gives where OpenCL leaves the result open.
inline constexpr double kUnspecified = DBL_MAX;

inline bool is_denormal(double x) { return x != 0 && std::fabs(x) < FLT_MIN; }

struct Function {
  std::string_view name;
  std::string_view arguments;   // their names: x, y and z are floats, and n is an int
  std::string_view expression;  // see Expression; empty for a plain call
  double (*reference)(double x, double y, double z);
  double ulps;
  double span = 8;  // a quarter of the arguments lie evenly between -span and span
  // Makes another quarter hard for this function, given ordinary ones.
  void (*harden)(Arguments&, Random&) = nullptr;
  // Errors are counted in ulps of this where the result is smaller, and zeros may have any sign.
  double floor = 0;
  bool has_vector_forms = true;
};

std::span<const Function> float_functions();

}  // namespace r600cl::test
