// An assembler for one vector of lanes, which hides how AVX2 and AVX-512 differ.
#pragma once

#include <optional>
#include <variant>

#include <xbyak/xbyak.h>

#include "simulator/shader/state/lanes.h"
#include "simulator/shader/state/options.h"

namespace r600cl::sim {

using Vector = Xbyak::Ymm;  // or a Zmm, which has no members of its own

// A vector in a register or in memory.
class Source {
 public:
  Source(const Vector& vector) : where_(vector) {}
  Source(const Xbyak::Address& address) : where_(address) {}

  const Vector* vector() const { return std::get_if<Vector>(&where_); }
  operator const Xbyak::Operand&() const {
    if (vector() != nullptr) return *vector();
    return std::get<Xbyak::Address>(where_);
  }

 private:
  std::variant<Vector, Xbyak::Address> where_;
};

enum class Relation : u8 {
  FloatEqual,
  FloatGreater,
  FloatAtLeast,
  FloatUnequal,
  Unordered,
  Equal,
  Greater,
  AtLeast,
  Unequal,
  UnsignedGreater,
  UnsignedAtLeast,
};

class VectorAssembler : public Xbyak::CodeGenerator {
 public:
  // Registers 0 to 2 are for operands and the next two for anything, within one micro-op.
  static constexpr u32 kFirstKept = 7;

  explicit VectorAssembler(HostVectors vectors)
      : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow),
        wide_(vectors == HostVectors::Avx512) {
    L(lane_bits_);
    for (u32 lane = 0; lane < 8; ++lane) dd(1U << lane);
  }

  bool is_wide() const { return wide_; }
  u32 register_count() const { return wide_ ? 32 : 16; }
  Vector vector(u32 number) const {
    return wide_ ? Vector(Xbyak::Zmm(number)) : Vector(static_cast<int>(number));
  }
  Vector spare(u32 which) const { return vector(3 + which); }

  // A Routine that runs `body` for each vector with an active lane. A loop would take longer than
  // a short body, so that is also laid out for each vector in turn, for when all are active.
  // Returns its offset, as the code may yet move.
  size_t routine(bool is_short, auto body) {
    align(16);
    const size_t start = getSize();
    Xbyak::Label again;
    Xbyak::Label idle;
    Xbyak::Label some_parked;
    xor_(kFailed, kFailed);
    if (is_short) {
      cmp(kActive, ~0U);  // sign-extended
      jne(some_parked, T_NEAR);
      for (first_lane_ = 0; *first_lane_ < kLanes; *first_lane_ += lanes()) body();
      first_lane_.reset();
      vzeroupper();
      ret();
    }
    L(some_parked);
    xor_(kFirstLane, kFirstLane);
    mov(kRows, kFrame);
    L(again);
    movzx(kBits.cvt32(), wide_ ? Xbyak::Reg(kActive.cvt16()) : kActive.cvt8());
    test(kBits, kBits);
    jz(idle, T_NEAR);
    note_active_lanes();
    body();
    L(idle);
    add(kRows, lanes() * sizeof(u32));
    add(kFirstLane, lanes());
    shr(kActive, static_cast<int>(lanes()));
    jnz(again, T_NEAR);
    vzeroupper();
    ret();
    return start;
  }

  Xbyak::Address at(Place place) const {
    if (is_constant(place)) return ptr[kFrame + i64{place} * 4];
    return first_lane_ ? ptr[kFrame + (place + *first_lane_) * 4] : ptr[kRows + i64{place} * 4];
  }

  Vector in_register(const Source& source, const Vector& otherwise) {
    if (source.vector() != nullptr) return *source.vector();
    vmovups(otherwise, source);
    return otherwise;
  }

  void store_active(Place place, const Vector& value) {
    if (first_lane_) return vmovups(at(place), value);
    if (wide_) return vmovups(at(place) | k1, value);
    vmovups(spare(0), at(place));
    vblendvps(spare(0), spare(0), value, vector(kActiveMask));
    vmovups(at(place), spare(0));
  }

  // For the next select() or note_failures(). Uses spare(1).
  void compare(Relation relation, const Source& a, const Source& b) {
    using enum Relation;
    inverted_ = relation == Unequal || relation == AtLeast || relation == UnsignedGreater;
    const bool swapped = relation == AtLeast || relation == UnsignedGreater;
    const Vector left = in_register(swapped ? b : a, spare(1));
    const Source& right = swapped ? a : b;
    if (wide_) return compare_into(k2, relation, left, right);
    compare_into(vector(kCondition), relation, left, right);
  }

  // Uses spare(1).
  void select(const Vector& to, const Source& if_true, const Source& if_false) {
    const Vector kept = in_register(inverted_ ? if_true : if_false, spare(1));
    const Source& chosen = inverted_ ? if_false : if_true;
    if (wide_) return vblendmps(to | k2, kept, chosen);
    vblendvps(to, kept, chosen, vector(kCondition));
  }

  void note_failures() {
    if (wide_) {
      kmovw(kBits.cvt32(), k2);
    } else {
      vmovmskps(kBits.cvt32(), vector(kCondition));
    }
    if (!inverted_) xor_(kBits, first_lanes(lanes()));
    if (first_lane_) {
      shl(kBits, static_cast<int>(*first_lane_));
    } else {
      shlx(kBits, kBits, kFirstLane);
    }
    or_(kFailed, kBits);
  }

  enum class Rounding : u8 { Nearest, Down, Up, TowardZero };
  void round(const Vector& to, const Source& from, Rounding rounding) {
    if (wide_) return vrndscaleps(to, from, static_cast<u8>(rounding));
    vroundps(to, from, static_cast<u8>(rounding));
  }

 private:
  static constexpr u32 kActiveMask = 5;  // this and the next stand in for k1 and k2 without AVX-512
  static constexpr u32 kCondition = 6;

  // The first three are where System V passes the arguments and the result.
  static constexpr Xbyak::Reg64 kFrame = Xbyak::util::rdi;
  static constexpr Xbyak::Reg64 kActive = Xbyak::util::rsi;
  static constexpr Xbyak::Reg64 kFailed = Xbyak::util::rax;
  static constexpr Xbyak::Reg64 kRows = Xbyak::util::rdx;  // the frame, from this vector's lanes on
  static constexpr Xbyak::Reg64 kFirstLane = Xbyak::util::rcx;
  static constexpr Xbyak::Reg64 kBits = Xbyak::util::r8;

  u32 lanes() const { return wide_ ? 16 : 8; }

  void note_active_lanes() {
    if (wide_) return kmovw(k1, kBits.cvt32());
    const Vector mask = vector(kActiveMask);
    vmovd(Xbyak::Xmm(kActiveMask), kBits.cvt32());
    vpbroadcastd(mask, Xbyak::Xmm(kActiveMask));
    vpand(mask, mask, ptr[rip + lane_bits_]);
    vpcmpeqd(mask, mask, ptr[rip + lane_bits_]);
  }

  // Of the integer relations, those that compare() swaps or inverts arrive as their opposites.
  template <class Condition>
  void compare_into(const Condition& to, Relation relation, const Vector& a, const Source& b) {
    using enum Relation;
    switch (relation) {
      case FloatEqual: return vcmpps(to, a, b, 0x00);
      case FloatGreater: return vcmpps(to, a, b, 0x1E);
      case FloatAtLeast: return vcmpps(to, a, b, 0x1D);
      case FloatUnequal: return vcmpps(to, a, b, 0x04);
      case Unordered: return vcmpps(to, a, b, 0x03);
      case Equal:
      case Unequal: return vpcmpeqd(to, a, b);
      case Greater:
      case AtLeast: return vpcmpgtd(to, a, b);
      case UnsignedGreater:
      case UnsignedAtLeast:
        vpmaxud(vector(kCondition), a, b);
        return vpcmpeqd(to, a, vector(kCondition));
    }
  }

  bool wide_;
  std::optional<u32> first_lane_;  // of the vector at hand, unless it is in a loop
  bool inverted_ = false;          // the condition holds where its bits are clear
  Xbyak::Label lane_bits_;
};

}  // namespace r600cl::sim
