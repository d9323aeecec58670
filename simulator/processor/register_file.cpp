#include "simulator/processor/register_file.h"

#include <algorithm>

#include <fmt/format.h>

namespace r600cl::sim {
namespace {

using hw::pm4::kRegisterSpaces;
using hw::pm4::RegisterSpace;

constexpr size_t words_of(const RegisterSpace& space) { return (space.end - space.begin) / 4; }

// Where each space starts in the file, and at the end the file's size.
constexpr auto kStarts = [] {
  std::array<size_t, kRegisterSpaces.size() + 1> starts{};
  for (size_t i = 0; i < kRegisterSpaces.size(); ++i) {
    const RegisterSpace& space = kRegisterSpaces[i];
    starts[i + 1] = starts[i] + words_of(space) * (space.has_compute_copy ? 2 : 1);
  }
  return starts;
}();

}  // namespace

RegisterFile::RegisterFile() : values_(kStarts.back()), written_at_(kStarts.back()) {}

size_t RegisterFile::index(u32 address, Copy copy) {
  const RegisterSpace& space = hw::pm4::space_of(address);
  const size_t second = space.has_compute_copy && copy == Copy::Compute ? words_of(space) : 0;
  return kStarts[&space - kRegisterSpaces.data()] + second + (address - space.begin) / 4;
}

void RegisterFile::write(u32 address, Copy copy, std::span<const u32> values) {
  const size_t first = index(address, copy);
  std::ranges::copy(values, &values_[first]);
  std::fill_n(&written_at_[first], values.size(), now_);
}

bool RegisterFile::is_freed(u32 address) const {
  return hw::pm4::space_of(address).has_compute_copy && is_set(address) &&
         written_at_[index(address, Copy::Compute)] <= freed_at_;
}

u32 RegisterFile::read(u32 address, Copy copy) const {
  const size_t at = index(address, copy);
  return written_at_[at] != kNever ? values_[at] : noise_ * (2 * address + 1) * 0x9E3779B9U;
}

std::string RegisterFile::print() const {
  std::string text;
  const auto print_copy = [&](const RegisterSpace& space, Copy copy, std::string_view label) {
    for (u32 address = space.begin; address < space.end; address += 4) {
      if (!is_set(address, copy)) continue;
      text += fmt::format("  {:8} {}\n", label,
                          hw::pm4::describe_register(address, read(address, copy)));
    }
  };
  for (const RegisterSpace& space : kRegisterSpaces) {
    print_copy(space, Copy::Graphics, space.has_compute_copy ? "graphics" : "chip");
    if (space.has_compute_copy) print_copy(space, Copy::Compute, "compute");
  }
  return text;
}

void RegisterFile::scramble(u32 seed) {
  std::ranges::fill(written_at_, kNever);
  now_ = kNever + 1;
  freed_at_ = dispatched_at_ = kNever;
  noise_ = seed;
}

}  // namespace r600cl::sim
