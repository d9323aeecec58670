#include "simulator/texture/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "hardware/isa/floats.h"

namespace r600cl::sim {
namespace {

using hw::bits_of;
using hw::NumberFormat;

// Calls `action` with a value of the type in which one component is stored.
void with_stored_type(ElementFormat format, auto&& action) {
  const hw::FormatInfo shape = info(format.data);
  const bool is_signed = format.is_signed && !shape.is_float;
  switch (shape.component_bytes) {
    case 1: return is_signed ? action(i8{}) : action(u8{});
    case 2: return is_signed ? action(i16{}) : action(u16{});
    default: return is_signed ? action(i32{}) : action(u32{});
  }
}

template <class Stored>
void convert(ElementFormat format, std::span<u32> values) {
  const auto each = [&](auto function) {
    for (u32& value : values) value = function(static_cast<Stored>(value));
  };
  constexpr auto kLargest = static_cast<float>(std::numeric_limits<Stored>::max());
  if (info(format.data).is_float) {
    if (sizeof(Stored) == 2) each(hw::half_to_float);
  } else if (format.number == NumberFormat::Normalized) {
    each([&](Stored value) {
      return bits_of(std::max(static_cast<float>(value) / kLargest, -1.0F));
    });
  } else if (format.number == NumberFormat::Scaled) {
    each([](Stored value) { return bits_of(static_cast<float>(value)); });
  }
}

template <class Stored>
Stored packed(ElementFormat format, u32 value) {
  if (info(format.data).is_float)
    return static_cast<Stored>(sizeof(Stored) == 2 ? hw::float_to_half(value) : value);

  constexpr double kLargest = std::numeric_limits<Stored>::max();
  double lowest = std::numeric_limits<Stored>::lowest();
  double number = hw::as_float(value);
  if (format.number == NumberFormat::Integer) {
    number = format.is_signed ? static_cast<double>(static_cast<i32>(value)) : value;
  } else if (format.number == NumberFormat::Normalized) {
    number *= kLargest;
    lowest = std::max(lowest, -kLargest);
  }
  return static_cast<Stored>(
      std::isnan(number) ? 0 : std::nearbyint(std::clamp(number, lowest, kLargest)));
}

}  // namespace

void read_component(ElementFormat format, unsigned component,
                    std::span<const std::byte* const> elements, u32* values) {
  if (component >= info(format.data).components) {
    std::fill_n(values, elements.size(), component == 3 ? format.one() : 0);
    return;
  }
  with_stored_type(format, [&]<class Stored>(Stored stored) {
    for (size_t i = 0; i < elements.size(); ++i) {
      std::memcpy(&stored, elements[i] + (component * sizeof stored), sizeof stored);
      values[i] = static_cast<u32>(i64{stored});
    }
    convert<Stored>(format, {values, elements.size()});
  });
}

std::array<u32, 4> read_element(ElementFormat format, const std::byte* element) {
  std::array<u32, 4> values{};
  for (unsigned i = 0; i < values.size(); ++i) read_component(format, i, {&element, 1}, &values[i]);
  return values;
}

void write_element(ElementFormat format, const std::array<u32, 4>& values, std::byte* element) {
  with_stored_type(format, [&]<class Stored>(Stored stored) {
    for (unsigned i = 0; i < info(format.data).components; ++i) {
      stored = packed<Stored>(format, values[i]);
      std::memcpy(element + (i * sizeof stored), &stored, sizeof stored);
    }
  });
}

}  // namespace r600cl::sim
