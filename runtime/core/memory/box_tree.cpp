#include "runtime/core/memory/box_tree.h"

#include <tuple>

namespace r600cl::runtime {
namespace {

// The finaliser of SplitMix64: priorities must look random, whatever the order of insertion.
u64 priority(u64 serial) {
  serial = (serial ^ serial >> 30) * 0xBF58476D1CE4E5B9;
  serial = (serial ^ serial >> 27) * 0x94D049BB133111EB;
  return serial ^ serial >> 31;
}

}  // namespace

void BoxTree::insert(BoxNode& node) noexcept {
  node.serial_ = ++inserted_;
  node.left_ = node.right_ = nullptr;
  const auto [before, after] = split(root_, node);
  root_ = join(join(before, with_new_hull(&node)), after);
}

void BoxTree::erase(BoxNode& node) noexcept {
  const auto [before, after] = split(root_, node);
  root_ = join(before, after);
}

BoxTree::Coverage BoxTree::coverage(const Box& box, Filter counts) const {
  Coverage coverage;
  for (std::vector<Box> pending{box}; !pending.empty();) {
    const Box part = pending.back();
    pending.pop_back();
    if (const BoxNode* node = find(part, counts)) {
      coverage.nodes.push_back(node);
      subtract(part, node->box_, pending);
    } else {
      coverage.gaps.push_back(part);
    }
  }
  return coverage;
}

const BoxNode* BoxTree::find(const BoxNode* tree, const Box& box, Filter counts) noexcept {
  for (; tree != nullptr && intersect(tree->hull_, box); tree = tree->left_) {
    if (const BoxNode* later = find(tree->right_, box, counts)) return later;
    if (intersect(tree->box_, box) && (counts == nullptr || counts(*tree))) return tree;
  }
  return nullptr;
}

bool BoxTree::precedes(const BoxNode& first, const BoxNode& second) noexcept {
  const auto key = [](const BoxNode& node) {
    const auto& [x, y, z] = node.box_.origin;
    return std::tie(z, y, x, node.serial_);
  };
  return key(first) < key(second);
}

BoxNode* BoxTree::with_new_hull(BoxNode* tree) noexcept {
  tree->hull_ = tree->box_;
  for (const BoxNode* child : {tree->left_, tree->right_}) {
    if (child != nullptr) tree->hull_ = hull(tree->hull_, child->hull_);
  }
  return tree;
}

// Into the nodes before `at` and those after it. If it is in the tree, it is left out.
std::pair<BoxNode*, BoxNode*> BoxTree::split(BoxNode* tree, const BoxNode& at) noexcept {
  if (tree == nullptr) return {};
  if (tree == &at) return {tree->left_, tree->right_};
  BoxNode* other = nullptr;
  if (precedes(*tree, at)) {
    std::tie(tree->right_, other) = split(tree->right_, at);
    return {with_new_hull(tree), other};
  }
  std::tie(other, tree->left_) = split(tree->left_, at);
  return {other, with_new_hull(tree)};
}

BoxNode* BoxTree::join(BoxNode* left, BoxNode* right) noexcept {
  if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
  if (priority(left->serial_) > priority(right->serial_)) {
    left->right_ = join(left->right_, right);
    return with_new_hull(left);
  }
  right->left_ = join(left, right->left_);
  return with_new_hull(right);
}

}  // namespace r600cl::runtime
