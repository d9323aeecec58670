// The instructions by which a work-item reaches its parts of the save area
// (compiler/abi/preemption.h).
#pragma once

#include <span>

#include "compiler/backend/ir/position.h"
#include "compiler/backend/preempt/control.h"
#include "hardware/family.h"

namespace r600cl::backend {

class SaveArea {
 public:
  using Builder = ir::Builder;
  using Operand = ir::Operand;
  static constexpr size_t kRowValues = compiler::kSavedRowBytes / sizeof(u32);

  // Computes the work-item's position, which the rest use.
  SaveArea(const Builder& b, const ir::Ids& ids, const hw::Chip& chip, const Control& control);

  // Stands for Function::saved_bytes until that is known.
  ir::Value saved_bytes() const { return saved_bytes_; }

  Operand may_run(const Builder& b) const;
  // Reads the resume point, and leaves zero in its place.
  Operand take_resume_point(const Builder& b) const;
  void store_resume_point(const Builder& b, u32 point) const;

  // Tells the runtime and the work-group's next vote that this work-group is being suspended.
  void announce_suspension(const Builder& b) const;
  Operand is_announced(const Builder& b) const;

  // The first row of the work-item's values, for the two that follow.
  Operand values(const Builder& b) const;
  static ir::Results load_row(const Builder& b, Operand values, u32 row, size_t count);
  void store_row(const Builder& b, Operand values, u32 row, std::span<const Operand> data) const;

  // These are for the whole work-group together.
  void save_local_memory(const Builder& b) const;
  void restore_local_memory(const Builder& b) const;

  // The marks of preempt/drain.h. They lie here, as a kernel may leave no local memory for them.
  void mark_ended(const Builder& b) const;
  Operand any_running(const Builder& b) const;

 private:
  using CopyRow = std::function<void(const Builder&, Operand local, Operand saved)>;

  static ir::Results load(const Builder& b, Operand address, u32 offset, size_t count = 1);
  void store(const Builder& b, Operand address, u32 offset, std::span<const Operand> data,
             bool acknowledged) const;
  Operand record(const Builder& b) const;
  Operand resume_point(const Builder& b) const;
  void for_each_local_row(const Builder& b, const CopyRow& copy) const;

  const hw::Chip& chip_;
  Control control_;
  Operand item_;
  Operand work_group_;
  ir::Value saved_bytes_;
};

}  // namespace r600cl::backend
