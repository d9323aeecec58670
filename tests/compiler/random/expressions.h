// Random OpenCL C expressions that have no side effect and one right value.
#pragma once

#include <string>
#include <vector>

#include "support/types.h"
#include "tests/compiler/random/dice.h"

namespace r600cl::test {

// An integer, or a vector of them.
struct Type {
  u32 bits = 32;
  bool is_signed = false;
  u32 lanes = 1;

  std::string name() const;
  Type element() const { return {bits, is_signed}; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kUint;

// Something that can be read: a variable, or with a `count`, an array.
struct Place {
  std::string name;
  Type type;
  u32 count = 0;
  bool is_writable = true;
  bool takes_vload = false;  // an array of scalars
};

class Expressions {
 public:
  Expressions(Dice& dice, bool has_doubles) : dice_(dice), has_doubles_(has_doubles) {}

  Type any_type();
  Type scalar_type();

  std::string value(Type type, u32 depth);
  std::string condition(u32 depth);
  std::string index(u32 count, u32 depth);
  // The place itself, or one of its elements.
  std::string element(const Place& place, u32 depth);

  std::vector<Place> places;
  std::vector<std::string> counters;   // of the loops around: small, and of type int
  std::vector<std::string> functions;  // uint f(uint, uint)

 private:
  std::string constant(Type type);
  std::string leaf(Type type, u32 depth);
  std::string cast(std::string text, Type from, Type to);
  std::string arithmetic(Type type, u32 depth);
  std::string division(Type type, u32 depth);
  std::string bit_trick(Type type, u32 depth);
  std::string built_in(Type type, u32 depth);
  std::string through_floats(u32 depth);
  std::string real(u32 depth);

  Dice& dice_;
  bool has_doubles_;
};

}  // namespace r600cl::test
