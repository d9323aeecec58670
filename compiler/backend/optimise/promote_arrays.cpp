// Scalar replacement of private arrays, as LLVM's mem2reg does, but also under an index that is
// known only at run time. Each dword becomes an SSA value, where that beats memory.
//
//   a[0] = x; a[1] = y   =>   r = (i & 1) ? y : x
//   r = a[i]
//
// Only its own work-item sees an array, so a load gives what the last store on the way there left,
// and phis join the ways. An index that is known only at run time selects among the dwords that it
// can name. One that lies outside the array reads any of them and writes none.
#include <algorithm>
#include <set>

#include "compiler/abi/abi.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;

// For arrays that are indexed at run time. Selecting among 32 dwords takes about as long as the
// instructions around a fetch, and needs no wait for memory.
constexpr u32 kMaxChoices = 32;
constexpr u32 kMaxIndexedDwords = 96;  // in all
constexpr u32 kMaxSelects = 2048;      // for one array

// The dwords of an array that one element can lie in.
struct Choices {
  u32 first = 0;
  u32 stride = 1;
  u32 count = 0;
  std::optional<u32> position;  // in bytes, if it is known

  u32 operator[](u32 index) const { return first + index * stride; }
};

const ir::Access* private_access(const ir::Instruction& instruction) {
  const ir::Access* access = ir::access_of(instruction);
  return access != nullptr && access->space == ir::Space::Private ? access : nullptr;
}

u32 element_count(const ir::Instruction& instruction) {
  return instruction.is<ir::Load>() ? instruction.results.size() : instruction.operands.size() - 1;
}

class Promoter {
 public:
  Promoter(ir::Function& function, size_t first)
      : function_(function), values_(function), arrays_(function.private_arrays.size()) {
    choose(first);
  }

  void run() {
    rewrite(function_.body, {});
    std::vector<bool> removed;
    removed.reserve(arrays_.size());
    for (const Array& array : arrays_) removed.push_back(array.storage != Storage::Memory);
    ir::remove_private_arrays(function_, removed);
  }

 private:
  enum class Storage : u8 { Memory, Promoted, Dropped };
  struct Array {
    Storage storage = Storage::Memory;
    bool is_read = false;
    u32 most_choices = 0;
    u64 selects = 0;
    u32 first_variable = 0;
  };
  using Variables = std::vector<u32>;

  u32 dwords_of(u32 object) const { return divide_up(function_.private_arrays[object].bytes, 4); }

  // What to add to the address for the element's position in its array.
  u32 shift_of(const ir::Access& access, u32 element) const {
    return access.offset + element * access.element_bytes -
           function_.private_arrays[access.object].address;
  }

  Choices choices_of(const ir::Instruction& instruction, u32 element) const {
    const ir::Access& access = *ir::access_of(instruction);
    const u32 dwords = dwords_of(access.object);
    Operand address = instruction.operands[0];
    u32 fixed = shift_of(access, element);
    if (address.is_literal()) {
      fixed += address.bits;
      return {.first = fixed / 4, .count = fixed / 4 < dwords ? 1U : 0U, .position = fixed};
    }
    if (const Expression sum = values_.definition(address); sum.by_literal(AddInt)) {
      address = sum.a;
      fixed += sum.b.bits;
    }
    const u32 stride = 1U << (std::clamp(values_.known(address).trailing_zeros(), 2U, 16U) - 2);
    const u32 first = fixed / 4 % stride;
    return {first, stride, first < dwords ? divide_up(dwords - first, stride) : 0, {}};
  }

  void choose(size_t first) {
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      const ir::Access* access = private_access(instruction);
      if (access == nullptr || access->object == ir::kAnyObject) return;
      Array& array = arrays_[access->object];
      array.is_read |= instruction.is<ir::Load>();
      const Choices choices = choices_of(instruction, 0);
      if (choices.position) return;
      array.most_choices = std::max(array.most_choices, choices.count);
      array.selects += u64{choices.count} * element_count(instruction);
    });
    u32 indexed = 0;
    for (size_t i = first; i < arrays_.size(); ++i) {
      Array& array = arrays_[i];
      const u32 cost = array.selects == 0 ? 0 : dwords_of(i);
      if (!array.is_read) {
        array.storage = Storage::Dropped;
      } else if (array.most_choices <= kMaxChoices && array.selects <= kMaxSelects &&
                 indexed + cost <= kMaxIndexedDwords &&
                 dwords_of(i) <= compiler::kMaxPrivateBytes / 4) {
        indexed += cost;
        array.storage = Storage::Promoted;
        array.first_variable = current_.size();
        current_.resize(current_.size() + dwords_of(i));
      }
    }
  }

  // An access that points to no array is the program's fault.
  Storage storage_of(const ir::Instruction& instruction) const {
    const ir::Access* access = private_access(instruction);
    if (access == nullptr) return Storage::Memory;
    return access->object == ir::kAnyObject ? Storage::Dropped : arrays_[access->object].storage;
  }

  Variables stored_in(const ir::Node& node) const {
    std::set<u32> stored;
    ir::for_each_child(node, [&](const ir::Region& child) {
      ir::for_each_instruction(child, [&](const ir::Instruction& instruction) {
        const auto* store = instruction.as<ir::Store>();
        if (store == nullptr || storage_of(instruction) != Storage::Promoted) return;
        for (u32 element = 0; element < element_count(instruction); ++element) {
          const Choices choices = choices_of(instruction, element);
          for (u32 i = 0; i < choices.count; ++i) {
            stored.insert(arrays_[store->access.object].first_variable + choices[i]);
          }
        }
      });
    });
    return {stored.begin(), stored.end()};
  }

  void rewrite(ir::Region& region, const Variables& given_at_breaks) {
    ir::Region rewritten;
    const ir::Builder builder(function_, rewritten);
    for (ir::Node& node : region) {
      if (auto* block = std::get_if<ir::Block>(&node)) {
        for (const ir::Instruction& instruction : block->instructions) {
          function_.origin = instruction.origin;
          rewrite(builder, instruction);
        }
        continue;
      }
      if (auto* branch = std::get_if<ir::If>(&node)) rewrite(*branch, stored_in(node));
      if (auto* loop = std::get_if<ir::Loop>(&node)) rewrite(*loop, stored_in(node));
      if (auto* exit = std::get_if<ir::Break>(&node)) {
        for (const u32 variable : given_at_breaks) exit->values.push_back(current_[variable]);
      }
      rewritten.push_back(std::move(node));
    }
    region = std::move(rewritten);
  }

  void rewrite(ir::If& branch, const Variables& stored) {
    std::vector<Operand> other;
    for (const u32 variable : stored) other.push_back(current_[variable]);
    rewrite(branch.then_region, {});
    for (size_t i = 0; i < stored.size(); ++i) std::swap(other[i], current_[stored[i]]);
    rewrite(branch.else_region, {});
    for (size_t i = 0; i < stored.size(); ++i) {
      branch.phis.push_back({function_.new_value(), other[i], current_[stored[i]]});
      current_[stored[i]] = branch.phis.back().result;
    }
  }

  void rewrite(ir::Loop& loop, const Variables& stored) {
    const size_t first = loop.phis.size();
    for (const u32 variable : stored) {
      loop.phis.push_back({function_.new_value(), current_[variable], {}});
      current_[variable] = loop.phis.back().result;
    }
    rewrite(loop.body, stored);
    for (size_t i = 0; i < stored.size(); ++i) {
      loop.phis[first + i].next = current_[stored[i]];
      current_[stored[i]] = loop.results.emplace_back(function_.new_value());
    }
  }

  void rewrite(const ir::Builder& b, const ir::Instruction& instruction) {
    const Storage storage = storage_of(instruction);
    if (storage == Storage::Memory) return b.append(instruction);
    if (storage == Storage::Dropped) {
      for (const ir::Value result : instruction.results) b.define(result, ir::kFalse);
      return;
    }
    const ir::Access& access = *ir::access_of(instruction);
    const u32 width = 8 * access.element_bytes;
    const std::span dwords = std::span(current_).subspan(arrays_[access.object].first_variable);
    for (u32 element = 0; element < element_count(instruction); ++element) {
      const Choices choices = choices_of(instruction, element);
      const Operand position = b.add(instruction.operands[0], literal(shift_of(access, element)));
      const Operand bit =
          width == 32 ? ir::kFalse : b.shift_left(b.bit_and(position, literal(3)), 3);
      if (const auto* load = instruction.as<ir::Load>()) {
        Operand value = read(b, dwords, choices, position);
        if (width < 32)
          value = b.alu(load->sign_extend ? BfeInt : BfeUint, value, bit, literal(width));
        b.define(instruction.results[element], value);
      } else {
        const Operand data = b.alu(LshlInt, instruction.operands[1 + element], bit);
        write(b, dwords, choices, position, data, b.alu(LshlInt, literal(low_bits(width)), bit));
      }
    }
  }

  static Operand read(const ir::Builder& b, std::span<Operand> dwords, const Choices& choices,
                      Operand position) {
    if (choices.count == 0) return ir::kFalse;
    std::vector<Operand> candidates;
    for (u32 i = 0; i < choices.count; ++i) candidates.push_back(dwords[choices[i]]);
    return b.select_among(std::move(candidates), position, 4 * choices.stride);
  }

  static void write(const ir::Builder& b, std::span<Operand> dwords, const Choices& choices,
                    Operand position, Operand data, Operand mask) {
    const bool is_whole = mask == ir::kTrue;
    const Operand start =
        is_whole && !choices.position ? position : b.bit_and(position, literal(~3U));
    for (u32 i = 0; i < choices.count; ++i) {
      Operand& dword = dwords[choices[i]];
      const Operand changed = is_whole ? data : b.alu(BfiInt, mask, data, dword);
      dword = b.select(b.bit_xor(start, literal(4 * choices[i])), dword, changed);
    }
  }

  ir::Function& function_;
  Values values_;
  std::vector<Array> arrays_;
  std::vector<Operand> current_;  // each dword of each promoted array
};

}  // namespace

void promote_arrays(ir::Function& function, size_t first) { Promoter(function, first).run(); }

}  // namespace r600cl::backend
