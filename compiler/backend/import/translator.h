// Translates the instructions of LLVM's basic blocks. Control flow is for structure.cpp.
#pragma once

#include <optional>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/backend/import/integers.h"
#include "compiler/backend/import/objects.h"

namespace r600cl::backend {

// The scalars of a value, in order: one, a vector's elements, or those of an aggregate's members.
using Lanes = std::vector<Scalar>;

class Translator {
 public:
  Translator(const llvm::Function& kernel, ir::Function& function);

  // All but the phis and the terminator.
  void translate(const llvm::BasicBlock& block, ir::Region& region);

  ir::Operand word(const llvm::Value* value) { return scalar(value).low(); }
  // The dwords that the phis of `to` take on an edge, and those phis given their dwords.
  std::vector<ir::Operand> phi_inputs(const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void bind_phis(const llvm::BasicBlock& block, const std::vector<ir::Operand>& words);

 private:
  // values.cpp
  [[noreturn]] static void refuse(const llvm::Value& value);
  Integers integers() const { return Integers(builder_); }
  std::vector<u32> widths_of(llvm::Type* type) const;
  Lanes lanes(const llvm::Value* value);
  Scalar scalar(const llvm::Value* value) { return lanes(value).front(); }
  Lanes constant(const llvm::Constant& value);
  Lanes operation(const llvm::User& user);
  Lanes rearrangement(const llvm::User& user, unsigned opcode);
  // Calls compute(operands) for each of `count` lanes. A scalar operand serves all.
  template <typename Operands, typename Compute>
  Lanes each_lane(size_t count, const Operands& operands, const Compute& compute);

  // arithmetic.cpp
  Scalar arithmetic(const llvm::User& user, unsigned opcode, const Lanes& in);
  Scalar address(const llvm::GEPOperator& element, const Lanes& in);
  Scalar product(const llvm::User& user, const Scalar& a, const Scalar& b);
  ir::Operand compare(llvm::CmpInst::Predicate predicate, const Scalar& a, const Scalar& b);

  // calls.cpp
  Lanes call(const llvm::CallInst& call);
  Lanes hardware_call(const llvm::CallInst& call);
  Lanes with_overflow(const llvm::BinaryOpIntrinsic& call);
  std::optional<Scalar> integer_intrinsic(llvm::Intrinsic::ID id, const Lanes& in, u32 bits);
  std::optional<ir::Operand> float_intrinsic(llvm::Intrinsic::ID id, const Lanes& in);

  // memory.cpp
  struct Place {
    ir::Operand address;
    ir::Access access;
  };
  Place place_of(const llvm::Value* pointer, llvm::MaybeAlign alignment, bool is_volatile);
  Lanes load(const Place& from, llvm::Type* type);
  void store(const Place& to, llvm::Type* type, const Lanes& data);
  Lanes atomic(const llvm::Instruction& instruction);
  void transfer(const llvm::MemIntrinsic& call);

  const llvm::DataLayout& layout_;
  Objects objects_;
  ir::Builder builder_;
  llvm::DenseMap<const llvm::Value*, Lanes> values_;
  std::array<std::array<ir::Value, 3>, 2> inputs_;  // by Input::Source and dimension
};

template <typename Operands, typename Compute>
Lanes Translator::each_lane(size_t count, const Operands& operands, const Compute& compute) {
  std::vector<Lanes> all;
  for (const llvm::Use& operand : operands) all.push_back(lanes(operand));
  Lanes result;
  Lanes in(all.size());
  for (size_t lane = 0; lane < count; ++lane) {
    for (size_t i = 0; i < all.size(); ++i) in[i] = all[i][all[i].size() == 1 ? 0 : lane];
    result.push_back(compute(in));
  }
  return result;
}

}  // namespace r600cl::backend
