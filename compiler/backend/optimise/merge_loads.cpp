// Load vectorisation: a block's loads of neighbouring elements become one, in the place of the
// first.
//
//   a = p[0]; b = p[1]   =>   (a, b) = p[0..1]
//
// They share a base, so it is visible there, and nothing between them writes their object. Bytes
// and shorts merge only within what their alignment lets one fetch read; a gap among them is read
// too if nothing writes it. Private dwords stay within a row.
#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

// Loads that are further apart would keep their results in registers for long.
constexpr size_t kMaxDistance = 512;

class Merger {
 public:
  Merger(ir::Function& function, ir::Block& block)
      : function_(function), code_(block.instructions) {}

  void run() {
    is_removed_.resize(code_.size());
    for (size_t position = 0; position < code_.size(); ++position) {
      const ir::Instruction& instruction = code_[position];
      const auto* load = instruction.as<ir::Load>();
      if (ir::effects_of(instruction).writes()) {
        close_written(ir::access_of(instruction), position);
      } else if (load != nullptr && instruction.results.size() == 1) {
        add(position, *load);
      }
    }
    for (Chains* chains : {&unwritten_, &writable_}) {
      for (auto& [_, chain] : *chains) merge(chain);
    }
    std::vector<ir::Instruction> merged;
    for (size_t position = 0; position < code_.size(); ++position) {
      if (!is_removed_[position]) merged.push_back(code_[position]);
    }
    code_ = std::move(merged);
  }

 private:
  struct Chain {
    size_t start = 0;
    std::map<i64, size_t> loads;  // positions by offset
  };
  using Chains = std::map<std::tuple<ir::Space, u32, ir::Operand, u8, bool>, Chain>;

  static bool is_too_far(const Chain& chain, size_t position) {
    return position - chain.start > kMaxDistance;
  }

  const ir::Access& access_at(size_t position) const { return *ir::access_of(code_[position]); }

  void add(size_t position, const ir::Load& load) {
    const ir::Access& access = load.access;
    Chains& chains = access.read_only ? unwritten_ : writable_;
    Chain& chain = chains[{access.space, access.object, code_[position].operands[0],
                           access.element_bytes, load.sign_extend}];
    if (is_too_far(chain, position)) merge(chain);
    if (chain.loads.empty()) chain.start = position;
    const auto [entry, is_new] = chain.loads.emplace(Footprint(code_[position]).start(), position);
    if (is_new) return;
    code_[position] = {
        ir::Alu{hw::AluOp::Mov}, {code_[entry->second].results[0]}, code_[position].results};
  }

  // `written` is null for a barrier or a fence. Chains that nothing can join any more go too, so
  // that each write looks at only a few.
  void close_written(const ir::Access* written, size_t position) {
    for (auto entry = writable_.begin(); entry != writable_.end();) {
      Chain& chain = entry->second;
      const ir::Access& read = access_at(chain.loads.begin()->second);
      if (written == nullptr || may_share_object(read, *written) || is_too_far(chain, position))
        merge(chain);
      entry = chain.loads.empty() ? writable_.erase(entry) : std::next(entry);
    }
  }

  // How many elements one load can take from `offset` on.
  u32 count_at(const Chain& chain, i64 offset, const ir::Access& access) const {
    const u32 size = access.element_bytes;
    const auto has = [&](u32 element) { return chain.loads.contains(offset + element * size); };
    u32 count = 1;
    while (count < 4 && has(count)) ++count;
    const u32 aligned = std::min(access.alignment / size, 4U);
    if (access.space == ir::Space::Local)
      return std::bit_floor(std::min({count, aligned, 4 / size}));
    if (size == 4) return access.space == ir::Space::Private ? std::min(count, aligned) : count;
    if (access.read_only && aligned == 4 && (has(2) || has(3))) return 4;
    const bool is_free = access.alignment >= 4 && access.space != ir::Space::Private;
    return std::bit_floor(is_free ? count : std::min(count, aligned));
  }

  void merge(Chain& chain) {
    while (!chain.loads.empty()) {
      const auto [offset, lowest] = *chain.loads.begin();
      ir::Instruction merged = code_[lowest];
      const u32 size = access_at(lowest).element_bytes;
      const u32 count = count_at(chain, offset, access_at(lowest));
      merged.results.clear();
      size_t first = lowest;
      for (u32 element = 0; element < count; ++element) {
        const auto load = chain.loads.extract(offset + element * size);
        merged.results.push_back(load ? code_[load.mapped()].results[0] : function_.new_value());
        if (!load) continue;
        is_removed_[load.mapped()] = true;
        first = std::min(first, load.mapped());
      }
      code_[first] = merged;
      is_removed_[first] = false;
    }
  }

  ir::Function& function_;
  std::vector<ir::Instruction>& code_;
  std::vector<bool> is_removed_;
  Chains unwritten_;
  Chains writable_;
};

}  // namespace

void merge_loads(ir::Function& function) {
  ir::for_each_block(function.body, [&](ir::Block& block) { Merger(function, block).run(); });
}

}  // namespace r600cl::backend
