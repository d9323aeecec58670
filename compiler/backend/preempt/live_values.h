// How a work-item's values outlast its suspension: which need saving, the row of the save area that
// each has, and the names that they take once they may have been reloaded.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "compiler/backend/preempt/checkpoints.h"
#include "compiler/backend/preempt/save_area.h"

namespace r600cl::backend {

// Values are known by their ids in the function as it was.
class LiveValues {
 public:
  // Up to four values that are saved together.
  using Row = ir::ShortList<u32, SaveArea::kRowValues>;
  using Rows = std::vector<Row>;

  explicit LiveValues(const SaveArea& area) : area_(area) {}

  // A value gets a new name wherever it passes through a phi that the transformation adds.
  void set_name(u32 id, ir::Operand name) { names_[id] = name; }
  ir::Operand current(u32 id) const;
  void rename(ir::Operand& operand) const;

  // For a block that runs in all work-items, also those that seek their checkpoint. What follows
  // there from ids and arguments alone is computed anew in each dispatch, and need not be saved.
  void note_recomputed(const ir::Block& block);
  bool needs_saving(ir::Value value) const { return !recomputed_.contains(value.id); }

  // Gives the values rows, of which those are free that hold nothing live, and loads them where the
  // condition holds.
  std::vector<ir::Operand> reload(const ir::Builder& b, const ir::Condition& condition,
                                  std::span<const u32> ids, const LiveSet& live);
  // Stores the live values that have rows. `carried` has the next values of a loop's phis.
  void save(const ir::Builder& b, const LiveSet& live,
            const std::map<u32, ir::Operand>& carried = {}) const;

  // What a region gives out holds only until its end, where the earlier rows are restored.
  const Rows& rows() const { return rows_; }
  void restore(Rows rows) { rows_ = std::move(rows); }
  // For Function::saved_bytes.
  u32 saved_bytes() const { return most_rows_ * compiler::kSavedRowBytes; }

 private:
  const SaveArea& area_;
  std::unordered_map<u32, ir::Operand> names_;
  std::unordered_set<u32> recomputed_;
  Rows rows_;
  u32 most_rows_ = 0;
};

}  // namespace r600cl::backend
