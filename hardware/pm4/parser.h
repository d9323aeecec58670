// Splits a command stream into packets, and prints it.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "hardware/pm4/packets.h"

namespace r600cl::hw::pm4 {

// A type-3 packet within a stream.
struct PacketView {
  size_t position = 0;  // of its header, in words
  Opcode opcode = Opcode::Nop;
  bool compute = false;
  BodyView body;  // never empty
};

struct Label {
  std::string name;
  bool starts_launch = true;
};

class MalformedStream : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class PacketReader {
 public:
  explicit PacketReader(std::span<const u32> words) : words_(words) {}

  // The next packet, fillers skipped; nothing at the end. Throws MalformedStream for a packet of
  // type 0 or 1, a predicated one, or one that runs past the end.
  std::optional<PacketView> next();

 private:
  std::span<const u32> words_;
  size_t position_ = 0;
};

// Whether the opcode is one of ours, and the body has a length that it can have.
bool is_well_formed(const PacketView& packet);

// The address of the first register that a well-formed SET packet writes.
constexpr u32 first_register(const PacketView& packet, const RegisterSpace& space) {
  return space.begin + (4 * packet.body[0]);
}

std::optional<Label> label_of(const PacketView& packet);

// One packet as text, with a line for each register that it sets. Any words can be printed.
std::string print(const PacketView& packet);
std::string print(std::span<const u32> stream);

}  // namespace r600cl::hw::pm4
