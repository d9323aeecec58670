#include "compiler/backend/lower/stages.h"

#include <map>
#include <unordered_map>

#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/slot_colouring.h"

namespace r600cl::backend {
namespace {

using ir::literal;
using ir::Operand;

// Added to the number of the stage that follows a barrier, until that has been passed.
constexpr u32 kAtBarrier = 1U << 30;

class StageCutter {
 public:
  StageCutter(ir::Function& function, ir::Node& root, const KeepWhole& keep_whole)
      : function_(function),
        root_(root),
        keep_whole_(keep_whole),
        cuts_loops_(std::holds_alternative<ir::Loop>(root)),
        next_stage_(new_variable()) {}

  void run(ir::Region& out) {
    std::vector<ir::Value> results;
    if (cuts_loops_) {
      results = std::get<ir::Loop>(root_).results;
    } else {
      ir::for_each_own_result(root_, [&](ir::Value value) { results.push_back(value); });
    }
    const u32 entry = begin(new_label());
    cut(root_);
    const u32 end = stages_.back().label;
    pass_through_variables();
    share_variables(results);
    stages_.pop_back();

    const ir::Builder before(function_, out);
    for (const auto& [_, variable] : variables_) store(before, variable, ir::kUndefined);
    store(before, next_stage_, literal(entry));
    ir::Loop loop;
    const ir::Builder b(function_, cuts_loops_ ? loop.body : out);
    for (Stage& stage : stages_) {
      const ir::Condition is_next = is_at(b, stage.label);
      b.region().emplace_back(ir::If{.condition = is_next, .then_region = std::move(stage.code)});
    }
    if (has_barriers_) loop = until_barrier(std::move(loop), end);
    if (cuts_loops_) {
      const ir::Builder last(function_, loop.body);
      const ir::Condition is_done = is_at(last, end);
      loop.body.emplace_back(ir::Break{.condition = is_done});
      if (has_barriers_) pass_barrier(last);
      out.emplace_back(std::move(loop));
    }
    for (const ir::Value result : results) before.define(result, load(before, variable_of(result)));
  }

 private:
  struct Stage {
    u32 label;
    ir::Region code;
    std::vector<u32> successors;  // labels
  };

  u32 new_label() { return labels_++; }
  u32 begin(u32 label) { return stages_.emplace_back(Stage{.label = label}).label; }
  ir::Builder here() { return {function_, stages_.back().code}; }

  ir::Access new_variable() {
    function_.private_arrays.push_back({.bytes = 4});
    return {.space = ir::Space::Private,
            .object = static_cast<u32>(function_.private_arrays.size() - 1)};
  }
  ir::Access variable_of(ir::Value value) {
    const auto [entry, is_new] = variables_.try_emplace(value.id);
    if (is_new) entry->second = new_variable();
    return entry->second;
  }
  static ir::Value load(const ir::Builder& b, const ir::Access& variable) {
    return b.emit(ir::Load{variable}, {ir::kFalse}, 1)[0];
  }
  static void store(const ir::Builder& b, const ir::Access& variable, Operand value) {
    b.emit(ir::Store{variable}, {ir::kFalse, value});
  }
  ir::Condition is_at(const ir::Builder& b, u32 label) const {
    return {hw::AluOp::SetEInt, {load(b, next_stage_), literal(label)}};
  }

  ir::Loop until_barrier(ir::Loop stages, u32 end) {
    const ir::Builder b(function_, stages.body);
    const Operand waits = b.bit_and(load(b, next_stage_), literal(kAtBarrier));
    const Operand pauses = b.bit_or(waits, b.test(is_at(b, end)));
    stages.body.emplace_back(ir::Break{.condition = ir::where_set(pauses)});
    ir::Loop outer;
    outer.body.emplace_back(std::move(stages));
    return outer;
  }

  void pass_barrier(const ir::Builder& b) const {
    b.emit(ir::Barrier{}, {});
    store(b, next_stage_, b.bit_and(load(b, next_stage_), literal(~kAtBarrier)));
  }

  void set_phi(ir::Value phi, Operand value) { store(here(), variable_of(phi), value); }
  void jump(u32 label, u32 flags = 0) {
    stages_.back().successors = {label};
    store(here(), next_stage_, literal(label | flags));
  }
  void branch(const ir::Condition& condition, u32 taken, u32 otherwise) {
    stages_.back().successors = {taken, otherwise};
    store(here(), next_stage_,
          here().select(here().test(condition), literal(taken), literal(otherwise)));
  }

  void add(ir::Node& node) {
    if (!keep_whole_(node, stages_.back().code)) cut(node);
  }

  void cut(ir::Node& node) {
    if (auto* loop = std::get_if<ir::Loop>(&node)) return cut(*loop);
    if (const auto* block = std::get_if<ir::Block>(&node)) return cut(*block);
    auto& choice = std::get<ir::If>(node);
    const std::array arms{new_label(), new_label()};
    const u32 after = new_label();
    branch(choice.condition, arms[0], arms[1]);
    for (const bool holds : {true, false}) {
      begin(arms[holds ? 0 : 1]);
      for (ir::Node& part : holds ? choice.then_region : choice.else_region) add(part);
      for (const ir::If::Phi& phi : choice.phis)
        set_phi(phi.result, holds ? phi.then_value : phi.else_value);
      jump(after);
    }
    begin(after);
  }

  void cut(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.is<ir::Barrier>()) {
        has_barriers_ = true;
        const u32 after = new_label();
        jump(after, kAtBarrier);
        begin(after);
      } else {
        here().append(instruction);
      }
    }
  }

  void cut(ir::Loop& loop) {
    const u32 top = new_label();
    const u32 after = new_label();
    for (const ir::Loop::Phi& phi : loop.phis) set_phi(phi.result, phi.initial);
    jump(top);
    begin(top);
    for (ir::Node& part : loop.body) {
      const auto* exit = std::get_if<ir::Break>(&part);
      if (exit == nullptr) {
        add(part);
        continue;
      }
      for (size_t i = 0; i < loop.results.size(); ++i) set_phi(loop.results[i], exit->values[i]);
      const u32 rest = new_label();
      branch(exit->condition, after, rest);
      begin(rest);
    }
    for (const ir::Loop::Phi& phi : loop.phis) set_phi(phi.result, phi.next);
    jump(top);
    begin(after);
  }

  // A stage loads all that it needs first, so the phis that it gives change together.
  void pass_through_variables() {
    std::unordered_map<u32, Stage*> defining_stages;
    for (Stage& stage : stages_) {
      ir::for_each_node(stage.code, [&](const ir::Node& node) {
        ir::for_each_own_result(node, [&](ir::Value value) { defining_stages[value.id] = &stage; });
      });
    }
    for (Stage& stage : stages_) {
      ir::Region code;
      std::unordered_map<u32, ir::Value> loaded;
      ir::for_each_operand(stage.code, [&](Operand& operand) {
        if (!operand.is_value()) return;
        const auto definer = defining_stages.find(operand.bits);
        const bool has_variable = variables_.contains(operand.bits);
        if (definer == defining_stages.end() ? !has_variable : definer->second == &stage) return;
        const ir::Access variable = variable_of(operand.value());
        if (!has_variable) store({function_, definer->second->code}, variable, operand.value());
        const auto [entry, is_new] = loaded.try_emplace(operand.bits);
        if (is_new) entry->second = load({function_, code}, variable);
        operand.bits = entry->second.id;
      });
      ir::append(code, std::move(stage.code));
      stage.code = std::move(code);
    }
  }

  // The last stage stands for what follows, which reads the results.
  void share_variables(const std::vector<ir::Value>& results) {
    std::set<u32> own;
    for (const auto& [_, variable] : variables_) own.insert(variable.object);
    const auto for_each_access = [&](Stage& stage, auto visit) {
      ir::for_each_instruction(stage.code, [&](ir::Instruction& instruction) {
        ir::Access* access = ir::access_of(instruction);
        if (access != nullptr && access->space == ir::Space::Private &&
            own.contains(access->object)) {
          visit(access->object, instruction.is<ir::Store>());
        }
      });
    };

    std::vector<SlotUser> users(labels_);
    for (Stage& stage : stages_) {
      SlotUser& user = users[stage.label];
      user.successors = stage.successors;
      for_each_access(stage, [&](u32 object, bool is_store) {
        (is_store ? user.writes : user.reads).insert(object);
      });
    }
    for (const ir::Value result : results)
      users[stages_.back().label].reads.insert(variable_of(result).object);

    const std::map<u32, u32> slots = colour_slots(users);
    const auto move_to_slot = [&](u32& object, bool = false) {
      if (slots.contains(object)) object = slots.at(object);
    };
    for (Stage& stage : stages_) for_each_access(stage, move_to_slot);
    for (auto& [_, variable] : variables_) move_to_slot(variable.object);
  }

  ir::Function& function_;
  ir::Node& root_;
  const KeepWhole& keep_whole_;
  bool cuts_loops_;
  bool has_barriers_ = false;
  ir::Access next_stage_;
  u32 labels_ = 0;
  std::vector<Stage> stages_;
  std::map<u32, ir::Access> variables_;  // by value
};

}  // namespace

void cut_into_stages(ir::Function& function, ir::Node& root, ir::Region& out,
                     const KeepWhole& keep_whole) {
  StageCutter(function, root, keep_whole).run(out);
}

}  // namespace r600cl::backend
