// A set of boxes that is searched by overlap in about logarithmic time: an interval tree in three
// dimensions. It is a treap, ordered by origin, in which each node knows the bounding box of its
// subtree. The nodes belong to the caller, so inserting and erasing allocate nothing.
#pragma once

#include <vector>

#include "runtime/core/memory/region.h"

namespace r600cl::runtime {

// The base of whatever a BoxTree holds. It must stay in its place for as long.
class BoxNode {
 public:
  explicit BoxNode(const Box& box) : box_(box) {}

  const Box& box() const { return box_; }

 private:
  friend class BoxTree;
  Box box_;
  Box hull_;
  u64 serial_ = 0;
  BoxNode* left_ = nullptr;
  BoxNode* right_ = nullptr;
};

class BoxTree {
 public:
  void insert(BoxNode& node) noexcept;
  void erase(BoxNode& node) noexcept;

  // Tells which nodes count. Null for all.
  using Filter = bool (*)(const BoxNode& node);

  // Some node that overlaps the box, or null.
  const BoxNode* find(const Box& box, Filter counts = nullptr) const noexcept {
    return find(root_, box, counts);
  }

  struct Coverage {
    std::vector<const BoxNode*> nodes;  // enough of them to cover all that is covered
    std::vector<Box> gaps;              // the rest; they do not overlap
  };
  Coverage coverage(const Box& box, Filter counts = nullptr) const;

 private:
  static const BoxNode* find(const BoxNode* tree, const Box& box, Filter counts) noexcept;
  static bool precedes(const BoxNode& first, const BoxNode& second) noexcept;
  static BoxNode* with_new_hull(BoxNode* tree) noexcept;
  static std::pair<BoxNode*, BoxNode*> split(BoxNode* tree, const BoxNode& at) noexcept;
  static BoxNode* join(BoxNode* left, BoxNode* right) noexcept;

  BoxNode* root_ = nullptr;
  u64 inserted_ = 0;
};

}  // namespace r600cl::runtime
