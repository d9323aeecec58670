#include "tests/compiler/ir/random_memory.h"

#include <algorithm>

namespace r600cl::test {
namespace {

// What accesses through one pointer can reach.
constexpr u32 kReach = 32;

}  // namespace

using namespace backend::ir;
using namespace signature;

void RandomMemory::start(Operand first_window) {
  first_window_ = first_window;
  second_object_ = random_.pick({1U, 2U, 2U, 2U, kAnyObject});
  share_ = random_.pick({10, 40, 70});
  has_narrow_accesses_ = random_.one_in(2);
  has_tables_ = random_.one_in(4);
  has_local_ = random_.one_in(3);
  if (has_local_) fill_local();
  for (u32 i = random_.pick({0, 0, 1, 2}); i > 0; --i) {
    draft_.function.private_arrays.push_back({1024 * i, random_.pick({32U, 48U, 160U})});
    fill(array(draft_.function.private_arrays.size() - 1));
  }
}

// ---- Pointers

Pointer RandomMemory::buffer(Dword dword) {
  const std::array objects{0U, 1U, second_object_, kFirstRestricted};
  const Operand start = draft_.b().multiply(draft_.b().add(first_window_, draft_.scope.window),
                                            literal(kWindowBytes));
  return {{.alignment = 16, .object = objects.at(dword - Dword::Input)},
          draft_.b().add(constant(dword), start),
          kCountersOffset,
          dword != Dword::Input};
}

// All work-items read the same bytes, which may lie on either side of a block's end.
Pointer RandomMemory::table() {
  return {{.alignment = 16, .read_only = true, .object = kFirstRestricted + 2},
          draft_.b().add(constant(Table), literal(16 * random_.below(64))),
          kWindowBytes,
          false};
}

Pointer RandomMemory::local() {
  return {{.space = Space::Local, .alignment = 16},
          draft_.b().multiply(draft_.scope.window, literal(kLocalWindowBytes)),
          kLocalWindowBytes};
}

Pointer RandomMemory::array(u32 index) const {
  const PrivateArray& array = draft_.function.private_arrays[index];
  return {{.space = Space::Private, .alignment = 16, .object = index},
          literal(array.address),
          array.bytes};
}

Pointer RandomMemory::object() {
  const u32 arrays = draft_.function.private_arrays.size();
  if (arrays != 0 && random_.one_in(3)) return array(random_.below(arrays));
  if (has_local_ && random_.one_in(3)) return local();
  if (random_.one_in(24))
    return {
        {.space = Space::Arguments, .alignment = 16, .read_only = true}, kFalse, 4 * End, false};
  if (has_tables_ && random_.one_in(2)) return table();
  return buffer(random_.pick(
      {Dword::Input, Dword::Input, FirstOutput, FirstOutput, SecondOutput, Restricted}));
}

Term RandomMemory::term() {
  const u32 unit =
      has_narrow_accesses_ ? random_.pick({1, 1, 2, 3, 4, 16}) : random_.pick({4, 4, 8, 16});
  const u32 alignment = unit & -unit;
  if (!draft_.scope.counters.empty() && !random_.one_in(3)) {
    const Term counter = draft_.scope.counters[random_.below(draft_.scope.counters.size())];
    if (random_.one_in(4))
      return {draft_.b().multiply(counter.value, constant(Stride)), counter.most * kStrides.max, 4};
    const Operand index = random_.one_in(4)
                              ? draft_.b().subtract(literal(counter.most), counter.value)
                              : counter.value;
    return {draft_.b().multiply(index, literal(unit)), counter.most * unit, alignment};
  }
  const u32 small = random_.pick({1, 3, 7});
  switch (random_.below(6)) {
    case 0: return {draft_.b().multiply(constant(Stride), literal(small)), small * kStrides.max, 4};
    case 1:
      return {draft_.b().multiply(constant(Offset), literal(unit)), kOffsets.max * unit, alignment};
    case 2: {
      // Once the literal is folded into the offset, the base is far away and perhaps negative.
      const Operand factor = literal(random_.pick({1, -1, 9}));
      return {draft_.b().multiply(draft_.b().add(constant(Bias), literal(kBias)), factor), 0, 16};
    }
    case 3: return {literal(small * unit), small * unit, alignment};
    default:
      return {draft_.b().multiply(draft_.b().bit_and(draft_.any(), literal(small)), literal(unit)),
              small * unit, alignment};
  }
}

Pointer RandomMemory::pointer() {
  const bool is_old = !draft_.scope.pointers.empty() && random_.one_in(2);
  Pointer result =
      is_old ? draft_.scope.pointers[random_.below(draft_.scope.pointers.size())] : object();
  for (u32 i = random_.below(is_old ? 2 : 3); i > 0; --i) {
    const Term added = term();
    if (added.most + kReach > result.room) continue;
    result.address = draft_.b().add(result.address, added.value);
    result.room -= added.most;
    result.access.alignment = std::min<u32>(result.access.alignment, added.alignment);
  }
  return draft_.scope.pointers.emplace_back(result);
}

// ---- Accesses

std::vector<Access> RandomMemory::elements_at(const Pointer& pointer) {
  Access access = pointer.access;
  access.element_bytes =
      std::min<u32>(access.alignment, has_narrow_accesses_ ? random_.pick({1, 2, 4}) : 4);
  access.is_volatile = access.space < Space::Private && random_.one_in(30);
  std::vector<Access> elements;
  const u32 first = random_.pick({0, 0, 1, 2, 3});
  for (u32 i = first, end = first + random_.pick({1, 1, 2, 3, 3, 4, 5}); i < end; ++i) {
    access.offset = i * access.element_bytes;
    const u32 multiple = pointer.access.alignment | access.offset;
    access.alignment = multiple & -multiple;
    if (i == first || !random_.one_in(8)) elements.push_back(access);
  }
  std::swap(elements.front(), elements[random_.below(elements.size())]);
  return elements;
}

void RandomMemory::load(const Pointer& from) {
  const bool is_signed = random_.one_in(2);
  for (const Access& access : elements_at(from)) {
    const Operand element = draft_.b().emit(Load{access}, {from.address}, 1)[0];
    draft_.keep(is_signed && access.element_bytes < 4
                    ? draft_.b().extract(element, 0, 8 * access.element_bytes, true)
                    : element);
  }
}

void RandomMemory::store(const Pointer& to) {
  for (const Access& access : elements_at(to))
    draft_.b().emit(Store{access}, {to.address, draft_.any()});
}

void RandomMemory::atomic(const Pointer& at) {
  const auto op =
      static_cast<AtomicOp>(random_.below(static_cast<u32>(AtomicOp::CompareExchange) + 1));
  Operands operands{at.address, draft_.any()};
  if (op == AtomicOp::CompareExchange) {
    operands.push_back(random_.one_in(2) ? draft_.any()
                                         : draft_.b().emit(Load{at.access}, {at.address}, 1)[0]);
  }
  const Operand old = draft_.b().emit(Atomic{at.access, op}, operands, 1)[0];
  if (random_.one_in(2)) draft_.keep(old);
}

void RandomMemory::accumulate(const Pointer& total) {
  if (!total.is_writable || total.access.alignment < 4) return;
  const Operand old = draft_.b().emit(Load{total.access}, {total.address}, 1)[0];
  draft_.b().emit(Store{total.access}, {total.address, draft_.b().add(old, draft_.any())});
}

// Each counter has one operation, which commutes.
void RandomMemory::update_counter() {
  const u32 op = random_.below(static_cast<u32>(AtomicOp::Exchange));
  draft_.b().emit(Atomic{{.offset = kCountersOffset + 4 * op, .object = kFirstRestricted + 1},
                         static_cast<AtomicOp>(op)},
                  {constant(Counters), draft_.any()}, 1);
}

void RandomMemory::fill(Pointer to) {
  to.access.alignment = 4;
  for (; to.access.offset < to.room; to.access.offset += 4)
    draft_.b().emit(Store{to.access}, {to.address, draft_.any()});
}

void RandomMemory::fill_local() {
  fill(local());
  Pointer spare = local();
  spare.address = literal(kGroupItems * kLocalWindowBytes);
  draft_.branch(where_clear(draft_.scope.window), false, [&] { fill(spare); });
}

}  // namespace r600cl::test
