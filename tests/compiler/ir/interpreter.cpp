#include "tests/compiler/ir/interpreter.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "compiler/abi/abi.h"
#include "compiler/backend/ir/text.h"
#include "hardware/isa/approximation.h"
#include "hardware/isa/doubles.h"
#include "hardware/isa/evaluate.h"
#include "tests/compiler/ir/memory.h"

namespace r600cl::test {
namespace {

namespace ir = backend::ir;
using hw::LdsOp;
using hw::RatOp;
using ir::AtomicOp;
using View = Memory::View;

constexpr u32 kMaxIterations = 1 << 20;  // of all of a work-item's loops together

u32 updated(AtomicOp op, u32 old, u32 value, u32 expected) {
  switch (op) {
    case AtomicOp::Add: return old + value;
    case AtomicOp::Sub: return old - value;
    case AtomicOp::And: return old & value;
    case AtomicOp::Or: return old | value;
    case AtomicOp::Xor: return old ^ value;
    case AtomicOp::Min: return std::min<i32>(old, value);
    case AtomicOp::Max: return std::max<i32>(old, value);
    case AtomicOp::MinUnsigned: return std::min(old, value);
    case AtomicOp::MaxUnsigned: return std::max(old, value);
    case AtomicOp::Exchange: return value;
    case AtomicOp::CompareExchange: return old == expected ? value : old;
  }
  return old;
}

// For the opcodes that RATs and the LDS have under one name.
template <typename Op>
AtomicOp atomic_of(Op op) {
  switch (op) {
    case Op::Add: return AtomicOp::Add;
    case Op::Sub: return AtomicOp::Sub;
    case Op::And: return AtomicOp::And;
    case Op::Or: return AtomicOp::Or;
    case Op::Xor: return AtomicOp::Xor;
    case Op::MinInt: return AtomicOp::Min;
    case Op::MaxInt: return AtomicOp::Max;
    case Op::MinUint: return AtomicOp::MinUnsigned;
    case Op::MaxUint: return AtomicOp::MaxUnsigned;
    default: throw std::runtime_error("the interpreter does not know this opcode");
  }
}

u32 extended(u32 element, u32 bytes, bool is_signed) {
  const u32 spare = 32 - 8 * bytes;
  return is_signed ? static_cast<i32>(element << spare) >> spare : element;
}

// What the work-items share.
struct Dispatch {
  const ir::Function& function;
  const Launch& launch;
  Semantics semantics;
  Memory constants{launch.constants, false};
  Memory slab{launch.slab, semantics.is_weakly_ordered};
  Memory private_buffer{compiler::private_buffer_bytes(function.private_bytes, launch.items()),
                        semantics.is_weakly_ordered};
  Memory local{launch.local_bytes, false};
};

// What single instructions do in one work-item.
class Evaluator {
 public:
  Evaluator(Dispatch& dispatch, u32 item)
      : dispatch_(dispatch), item_(item), values_(dispatch.function.value_count) {
    for (const ir::PrivateArray& array : dispatch.function.private_arrays) {
      arrays_.emplace_back(array.bytes, dispatch.semantics.is_weakly_ordered);
    }
    for (const auto& [dword, instruction] : dispatch.function.uniforms) {
      execute(instruction);
      uniforms_[dword] = out_[0];
    }
  }

  u32 read(ir::Operand operand) const {
    u32 bits = operand.is_undefined() ? 0xDEADBEEF : operand.bits;
    if (operand.is_value()) bits = values_[bits];
    if (operand.is_constant()) bits = constant(bits);
    return hw::modify_operand(bits, operand.abs, operand.neg);
  }
  void define(ir::Value value, u32 bits) { values_[value.id] = bits; }

  bool holds(const ir::Condition& test) const {
    return hw::evaluate(test.compare, read(test.operands[0]), read(test.operands[1])) != 0;
  }

  void execute(const ir::Instruction& instruction) {
    operands_ = instruction.operands.size();
    results_ = instruction.results.size();
    for (u32 i = 0; i < operands_; ++i) in_[i] = read(instruction.operands[i]);
    try {
      std::visit([&](const auto& operation) { perform(operation); }, instruction.operation);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", error.what(), ir::print(instruction)));
    }
    for (u32 i = 0; i < results_; ++i) define(instruction.results[i], out_[i]);
  }

 private:
  struct Place {
    Memory& memory;
    u64 address;
  };

  u32 constant(u32 number) const {
    if (const auto found = uniforms_.find(number); found != uniforms_.end()) return found->second;
    const Launch& launch = dispatch_.launch;
    const u32 buffer = number / ir::kConstantBufferDwords;
    if (buffer < compiler::kFirstTableBuffer) return launch.constants.at(number);
    const compiler::TableBlock& block =
        dispatch_.function.tables.at(buffer - compiler::kFirstTableBuffer);
    const u32 address = block.address(launch.constants, 4 * launch.slab.size());
    return dispatch_.slab.read(address + number % ir::kConstantBufferDwords * 4, 4,
                               View::Invariant);
  }

  void perform(const ir::Alu& alu) {
    const u32 result = hw::info(alu.op).approximate()
                           ? hw::approximate(alu.op, in_[0], dispatch_.semantics.error)
                           : hw::evaluate(alu.op, in_[0], in_[1], in_[2]);
    out_[0] = hw::modify_result(result, {}, alu.clamp);
  }

  void perform(const ir::WideAlu& alu) {
    std::ranges::copy(hw::evaluate_wide(alu.op, in_), out_.begin());
    if (hw::info(alu.op).rough()) out_[0] = hw::roughen(out_[0], dispatch_.semantics.error);
  }

  void perform(const ir::Divide& divide) {
    if (in_[1] == 0) return;  // any bits will do
    out_[0] = divide.is_signed ? i64{static_cast<i32>(in_[0])} / static_cast<i32>(in_[1])
                               : in_[0] / in_[1];
  }

  void perform(const ir::Input& input) {
    const auto& [width, height, depth] = dispatch_.launch.work_group_size;
    const std::array local{item_ % width, item_ / width % height, item_ / width / height % depth};
    const std::array group{item_ / dispatch_.launch.group_items(), 0U, 0U};
    out_[0] = (input.source == ir::Input::Source::LocalId ? local : group)[input.dimension];
  }

  void perform(const ir::WaitAck& /*wait*/) {
    dispatch_.slab.wait(item_);
    dispatch_.private_buffer.wait(item_);
    for (Memory& array : arrays_) array.wait(item_);
  }

  // Neither does anything to memory by itself: order_memory puts a wait before them.
  static void perform(const ir::Fence& /*fence*/) {}
  static void perform(const ir::Barrier& /*barrier*/) {}

  static void perform(const ir::Clock& /*clock*/) { demand(false, "there is no clock"); }
  static void perform(const ir::Texture& /*texture*/) { demand(false, "there are no textures"); }

  void load(const Place& from, u32 bytes, bool is_signed, View view) {
    for (u32 i = 0; i < results_; ++i) {
      out_[i] = extended(from.memory.read(from.address + i * bytes, bytes, view), bytes, is_signed);
    }
  }

  void write(const Place& to, u32 bytes, u32 data, const Memory::Writer& writer) const {
    demand(&to.memory != &dispatch_.slab || to.address >= compiler::kUnusedSlabBytes,
           "a store lies before the first buffer");
    to.memory.write(to.address, bytes, data, writer);
  }

  // Of all the operands but the first.
  void store(const Place& to, u32 bytes, const Memory::Writer& writer) const {
    for (u32 i = 1; i < operands_; ++i)
      write({to.memory, to.address + (i - 1) * bytes}, bytes, in_[i], writer);
  }

  void update(const Place& place, AtomicOp op, u32 value, u32 expected, Memory::Writer writer) {
    if (results_ == 0 && op < AtomicOp::Exchange)
      writer.commutes_with = op == AtomicOp::Sub ? AtomicOp::Add : op;
    writer.acknowledged |= results_ != 0;
    out_[0] = place.memory.peek(place.address, 4);
    write(place, 4, updated(op, out_[0], value, expected), writer);
    if (results_ != 0 && &place.memory != &dispatch_.local) perform(ir::WaitAck{});
  }

  // ---- Abstract accesses

  Place place_of(const ir::Access& access) {
    const u32 address = in_[0] + access.offset;
    demand(address % access.alignment == 0, "an address lacks its alignment");
    switch (access.space) {
      case ir::Space::Global: return {dispatch_.slab, address};
      case ir::Space::Local: return {dispatch_.local, address};
      case ir::Space::Arguments: return {dispatch_.constants, address};
      default:
        return {arrays_.at(access.object),
                address - dispatch_.function.private_arrays[access.object].address};
    }
  }

  void perform(const ir::Load& from) {
    const ir::Access& access = from.access;
    const bool is_cached = access.space == ir::Space::Global && !access.ordered;
    load(place_of(access), access.element_bytes, from.sign_extend,
         access.read_only ? View::Invariant : (is_cached ? View::Cached : View::Uncached));
  }

  void perform(const ir::Store& to) {
    store(place_of(to.access), to.access.element_bytes, {item_, to.access.ordered});
  }

  void perform(const ir::Atomic& atomic) {
    update(place_of(atomic.access), atomic.op, in_[1], in_[2], {item_, atomic.access.ordered});
  }

  // ---- The hardware's accesses

  // The sum of the address and the offset is not known to wrap, so here it does not.
  void perform(const ir::Fetch& fetch) {
    Memory* memory = &dispatch_.slab;
    if (fetch.resource == compiler::kPrivateResource) memory = &dispatch_.private_buffer;
    if (fetch.resource == compiler::kParameterResource) memory = &dispatch_.constants;
    const bool is_cached = fetch.resource == compiler::kSlabResource;
    load({*memory, u64{in_[0]} + fetch.offset}, fetch.element_bytes, fetch.sign_extend,
         fetch.invariant ? View::Invariant : (is_cached ? View::Cached : View::Uncached));
  }

  void perform(const ir::Rat& rat) {
    Memory& memory = rat.rat == compiler::kPrivateRat ? dispatch_.private_buffer : dispatch_.slab;
    const Memory::Writer writer{item_, rat.acknowledged,
                                rat.cacheless ? Memory::Path::Fast : Memory::Path::Complete};
    const Place dword{memory, u64{in_[0]} * 4};
    if (rat.op == RatOp::XchgRtn) return update(dword, AtomicOp::Exchange, in_[1], 0, writer);
    switch (const RatOp op = hw::without_result(rat.op)) {
      case RatOp::StoreTyped:
      case RatOp::StoreRaw:
      case RatOp::StoreDword:
        demand(in_[0] % (operands_ - 1) == 0, "a wide store is not aligned");
        return store(dword, 4, writer);
      case RatOp::StoreShort: return store({memory, u64{in_[0]} * 2}, 2, writer);
      case RatOp::StoreByte: return store({memory, in_[0]}, 1, writer);
      case RatOp::Mskor: return mask_and_or(dword, in_[4], in_[1], writer);
      case RatOp::CmpxchgInt:
        demand(in_[3] == in_[4], "z and w hold different values to compare");
        return update(dword, AtomicOp::CompareExchange, in_[1], in_[4], writer);
      default: return update(dword, atomic_of(op), in_[1], 0, writer);
    }
  }

  // It is atomic, so the bytes that it leaves as they are meet no hazard.
  void mask_and_or(const Place& dword, u32 mask, u32 data, const Memory::Writer& writer) const {
    const u32 result = (dword.memory.peek(dword.address, 4) & ~mask) | data;
    for (u32 i = 0; i < 4; ++i) {
      if (((mask | data) >> 8 * i & 0xFF) != 0)
        write({dword.memory, dword.address + i}, 1, result >> 8 * i, writer);
    }
  }

  void perform(const ir::Indexed& indexed) {
    demand(in_[0] < indexed.count, "an index lies outside its registers");
    u32& dword = indexed_.at(indexed.first + in_[0]).at(indexed.channel);
    if (results_ == 0) dword = in_[1];
    out_[0] = dword;
  }

  void perform(const ir::Lds& lds) {
    const Place place{dispatch_.local, in_[0]};
    switch (lds.op) {
      case LdsOp::ReadRet: return load(place, 4, false, View::Uncached);
      case LdsOp::ShortReadRet: return load(place, 2, true, View::Uncached);
      case LdsOp::UshortReadRet: return load(place, 2, false, View::Uncached);
      case LdsOp::ByteReadRet: return load(place, 1, true, View::Uncached);
      case LdsOp::UbyteReadRet: return load(place, 1, false, View::Uncached);
      case LdsOp::ShortWrite: return store(place, 2, {});
      case LdsOp::ByteWrite: return store(place, 1, {});
      case LdsOp::WriteRel:
        write(place, 4, in_[1], {});
        return write({place.memory, place.address + 4 * lds.index_offset}, 4, in_[2], {});
      case LdsOp::Write:
      case LdsOp::XchgRet: return update(place, AtomicOp::Exchange, in_[1], 0, {});
      case LdsOp::CmpStore:
      case LdsOp::CmpXchgRet: return update(place, AtomicOp::CompareExchange, in_[2], in_[1], {});
      default: return update(place, atomic_of(hw::without_result(lds.op)), in_[1], 0, {});
    }
  }

  Dispatch& dispatch_;
  u32 item_;  // in the dispatch
  Words values_;
  std::vector<Memory> arrays_;
  std::array<std::array<u32, hw::kChannels>, ir::kMaxIndexedRegisters> indexed_{};
  std::map<u32, u32> uniforms_;  // by dword
  // Of the instruction in hand.
  hw::DoubleOperands in_{};
  std::array<u32, 4> out_{};
  u32 operands_ = 0;
  u32 results_ = 0;
};

// Follows the control flow. It keeps its own stack, so that it can stop at a barrier.
class WorkItem {
 public:
  WorkItem(Dispatch& dispatch, u32 item)
      : evaluator_(dispatch, item), frames_{{.region = &dispatch.function.body}} {}

  // Returns the barrier that it has reached, or null at the end.
  const ir::Instruction* resume() {
    while (frames_.size() > 1 || frames_.back().node < frames_.back().region->size()) {
      Frame& frame = frames_.back();
      if (frame.node == frame.region->size()) {
        end_region();
      } else if (const auto* block = std::get_if<ir::Block>(&(*frame.region)[frame.node])) {
        while (frame.instruction < block->instructions.size()) {
          const ir::Instruction& instruction = block->instructions[frame.instruction++];
          if (instruction.is<ir::Barrier>()) return &instruction;
          evaluator_.execute(instruction);
        }
        frame.instruction = 0;
        ++frame.node;
      } else {
        enter((*frame.region)[frame.node++]);
      }
    }
    return nullptr;
  }

 private:
  struct Frame {
    const ir::Region* region = nullptr;
    const ir::If* branch = nullptr;  // the region is part of this or the next
    const ir::Loop* loop = nullptr;
    size_t node = 0;
    size_t instruction = 0;
    u32 trips = 0;
  };

  void enter(const ir::Node& node) {
    if (const auto* branch = std::get_if<ir::If>(&node)) {
      const bool taken = evaluator_.holds(branch->condition);
      frames_.push_back(
          {.region = taken ? &branch->then_region : &branch->else_region, .branch = branch});
    } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
      frames_.push_back({.region = &loop->body, .loop = loop});
      start_iteration(&ir::Loop::Phi::initial);
    } else if (const auto& exit = std::get<ir::Break>(node); evaluator_.holds(exit.condition)) {
      for (size_t i = 0; i < exit.values.size(); ++i) {
        evaluator_.define(frames_.back().loop->results[i], evaluator_.read(exit.values[i]));
      }
      frames_.pop_back();
    }
  }

  void start_iteration(ir::Operand ir::Loop::Phi::* source) {
    Frame& frame = frames_.back();
    frame.node = 0;
    demand(++frame.trips <= frame.loop->max_trips || frame.loop->max_trips == 0,
           "a loop passes its max_trips");
    demand(++iterations_ <= kMaxIterations, "a loop does not end");
    Words entering;
    for (const ir::Loop::Phi& phi : frame.loop->phis)
      entering.push_back(evaluator_.read(phi.*source));
    for (size_t i = 0; i < entering.size(); ++i)
      evaluator_.define(frame.loop->phis[i].result, entering[i]);
  }

  void end_region() {
    const Frame& frame = frames_.back();
    if (frame.loop != nullptr) return start_iteration(&ir::Loop::Phi::next);
    const bool taken = frame.region == &frame.branch->then_region;
    for (const ir::If::Phi& phi : frame.branch->phis) {
      evaluator_.define(phi.result, evaluator_.read(taken ? phi.then_value : phi.else_value));
    }
    frames_.pop_back();
  }

  Evaluator evaluator_;
  std::vector<Frame> frames_;
  u32 iterations_ = 0;
};

// Returns the number of barriers that it passed.
u32 run_group(Dispatch& dispatch, u32 group) {
  const u32 size = dispatch.launch.group_items();
  dispatch.local = Memory(dispatch.launch.local_bytes, false);
  std::vector<WorkItem> items;
  items.reserve(size);
  for (u32 i = 0; i < size; ++i) {
    items.emplace_back(dispatch,
                       group * size + (dispatch.semantics.is_reversed ? size - 1 - i : i));
  }
  for (u32 barriers = 0;; ++barriers) {
    const ir::Instruction* barrier = items[0].resume();
    for (u32 i = 1; i < size; ++i)
      demand(items[i].resume() == barrier, "work-items part at a barrier");
    if (barrier == nullptr) return barriers;
  }
}

}  // namespace

Effect interpret(const ir::Function& function, const Launch& launch, Semantics semantics) {
  for (const auto& [dword, assumed] : function.assumptions) {
    const u32 value = launch.constants.at(dword);
    demand(value >= assumed.min && value <= assumed.max && value % assumed.alignment == 0,
           "the launch breaks an assumption");
  }
  Dispatch dispatch{function, launch, semantics};
  u32 barriers = 0;
  for (u32 group = 0; group < launch.groups; ++group) barriers += run_group(dispatch, group);
  return {dispatch.slab.contents(), barriers};
}

}  // namespace r600cl::test
