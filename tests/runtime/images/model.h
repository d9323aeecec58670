// Images as the OpenCL 1.1 specification describes them (sections 8.2 and 8.3), in double
// precision and with nothing taken from the driver's tables.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/harness/opencl.h"

namespace r600cl::test {

using Color = std::array<double, 4>;  // red, green, blue, alpha
using Extent = std::array<size_t, 3>;
using Position = std::array<double, 3>;

struct Sampling {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;

  std::string constant() const;  // in OpenCL C
};

class Format {
 public:
  explicit Format(cl_image_format format) : format_(format) {}

  const cl_image_format& native() const { return format_; }
  std::string name() const;
  size_t texel_bytes() const { return channels().size() * channel_bytes(); }
  bool is_integer() const { return suffix() != "f"; }
  // Of read_image and write_image: "f", "i" or "ui".
  std::string_view suffix() const;

  Color unpack(const u8* texel) const;
  // Rounds to nearest even and saturates. A normalised channel stops at the value for -1.
  void pack(const Color& color, u8* texel) const;
  Color border() const;

  // A color from the four dwords in which a kernel holds it.
  Color from_dwords(const u32* dwords) const;

 private:
  std::string_view channels() const;
  size_t channel_bytes() const;
  bool is_signed() const;
  double largest() const;
  double decode(u32 bits) const;
  u32 encode(double value) const;

  cl_image_format format_;
};

std::vector<Format> supported_formats(const Session& cl, cl_mem_flags flags,
                                      cl_mem_object_type type);

// Filled with seeded, finite texels. A depth of 1 makes a 2D image.
class Image {
 public:
  Image(const Session& cl, const Format& format, Extent size, u32 seed = 1);

  const Buffer& memory() const { return memory_; }
  const std::vector<u8>& bytes() const { return bytes_; }
  Color texel(std::array<i64, 3> at) const;  // the border, outside
  Color sample(const Sampling& sampling, Position at) const;

 private:
  Format format_;
  Extent size_;
  std::vector<u8> bytes_;
  Buffer memory_;
};

}  // namespace r600cl::test
