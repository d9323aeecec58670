// Defines a built-in function for each type and width: vectors from scalars, half by half.
#pragma once

#include "compiler/library/intrinsics.h"

#define BUILTIN __R600_OVERLOAD

#define FOR_WIDTHS(DEFINE, ...) \
  DEFINE(, __VA_ARGS__)         \
  DEFINE(2, __VA_ARGS__)        \
  DEFINE(3, __VA_ARGS__)        \
  DEFINE(4, __VA_ARGS__)        \
  DEFINE(8, __VA_ARGS__)        \
  DEFINE(16, __VA_ARGS__)

// Applies DEFINE to each integer type, and the unsigned type of its size.
#define FOR_INTEGERS(DEFINE) \
  DEFINE(char, uchar)        \
  DEFINE(uchar, uchar)       \
  DEFINE(short, ushort)      \
  DEFINE(ushort, ushort)     \
  DEFINE(int, uint)          \
  DEFINE(uint, uint)         \
  DEFINE(long, ulong)        \
  DEFINE(ulong, ulong)
#define FOR_ELEMENTS(DEFINE) FOR_INTEGERS(DEFINE) DEFINE(float, uint)

// A cast that also takes vectors, component by component.
#define CAST(n, To, x) CAST_##n(x, To##n)
#define CAST_(x, To) ((To)(x))
#define CAST_2 __builtin_convertvector
#define CAST_3 __builtin_convertvector
#define CAST_4 __builtin_convertvector
#define CAST_8 __builtin_convertvector
#define CAST_16 __builtin_convertvector

// Applies DEFINE to each vector width, with the widths and components of the two parts that make it
// up.
#define FOR_VECTORS(DEFINE, ...)       \
  DEFINE(2, , , x, y, __VA_ARGS__)     \
  DEFINE(3, 2, , xy, z, __VA_ARGS__)   \
  DEFINE(4, 2, 2, lo, hi, __VA_ARGS__) \
  DEFINE(8, 4, 4, lo, hi, __VA_ARGS__) \
  DEFINE(16, 8, 8, lo, hi, __VA_ARGS__)

#define DEFINE_UNARY(n, n1, n2, first, second, R, name, A) \
  BUILTIN R##n name(A##n a) { return (R##n)(name(a.first), name(a.second)); }
#define DEFINE_BINARY(n, n1, n2, first, second, R, name, B)          \
  BUILTIN R##n name(R##n a, B##n b) {                                \
    return (R##n)(name(a.first, b.first), name(a.second, b.second)); \
  }
#define DEFINE_TERNARY(n, n1, n2, first, second, T, name)                               \
  BUILTIN T##n name(T##n a, T##n b, T##n c) {                                           \
    return (T##n)(name(a.first, b.first, c.first), name(a.second, b.second, c.second)); \
  }

#define WITH_SCALAR(n, n1, n2, first, second, name, B) \
  BUILTIN float##n name(float##n a, B b) { return name(a, (B##n)b); }

#define WITH_SCALAR_BOUNDS(n, n1, n2, first, second, T)             \
  BUILTIN T##n min(T##n x, T most) { return min(x, (T##n)most); }   \
  BUILTIN T##n max(T##n x, T least) { return max(x, (T##n)least); } \
  BUILTIN T##n clamp(T##n x, T least, T most) { return clamp(x, (T##n)least, (T##n)most); }

#define UNARY_VECTORS(name) FOR_VECTORS(DEFINE_UNARY, float, name, float)
#define BINARY_VECTORS(name) FOR_VECTORS(DEFINE_BINARY, float, name, float)

// All the forms of a function that is one expression in x, or in x and y.
#define UNARY(name, expression)                      \
  BUILTIN float name(float x) { return expression; } \
  UNARY_VECTORS(name)
#define BINARY(name, expression)                              \
  BUILTIN float name(float x, float y) { return expression; } \
  BINARY_VECTORS(name)

// The other forms of `float name(float x, private Second* second)`.
#define SECOND_RESULT_VECTOR(n, n1, n2, first, rest, name, Second)                   \
  BUILTIN float##n name(float##n x, private Second##n* second) {                     \
    Second##n1 part1;                                                                \
    Second##n2 part2;                                                                \
    const float##n result = (float##n)(name(x.first, &part1), name(x.rest, &part2)); \
    *second = (Second##n)(part1, part2);                                             \
    return result;                                                                   \
  }
#define SECOND_RESULT_INTO(n, name, Second, space)             \
  BUILTIN float##n name(float##n x, space Second##n* second) { \
    Second##n own;                                             \
    const float##n result = name(x, &own);                     \
    *second = own;                                             \
    return result;                                             \
  }
#define SECOND_RESULT_FORMS(name, Second)              \
  FOR_VECTORS(SECOND_RESULT_VECTOR, name, Second)      \
  FOR_WIDTHS(SECOND_RESULT_INTO, name, Second, global) \
  FOR_WIDTHS(SECOND_RESULT_INTO, name, Second, local)
