#include "compiler/backend/preempt/save_area.h"

#include "compiler/backend/ir/header.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using compiler::kSavedRowBytes;
using compiler::WorkGroupRecord;
using ir::literal;
using ir::Operand;

constexpr u32 kDword = sizeof(u32);

// The iterations of a loop over local memory: the rows of one work-item, and a last test.
u32 bound_local_rows(ir::Function& function, const Control& control) {
  using compiler::BoundTerm;
  using enum BoundTerm::Kind;
  const auto term = [&](BoundTerm::Kind kind, hw::AluOp op, u32 a, u32 b = 0) {
    return function.new_term({.kind = kind, .op = op, .operands = {a, b}});
  };
  const u32 items = term(Parameter, {}, header::kWorkGroupSize.bits);
  const u32 stride =
      term(Alu, MulLoInt, items, function.new_term(BoundTerm::number(kSavedRowBytes)));
  const u32 rows = term(Quotient, {}, term(Parameter, {}, control.local_bytes.bits), stride);
  return term(Alu, AddInt, rows, function.new_term(BoundTerm::number(2)));
}

}  // namespace

SaveArea::SaveArea(const Builder& b, const ir::Ids& ids, const hw::Chip& chip,
                   const Control& control)
    : chip_(chip),
      control_(control),
      item_(ir::item_in_work_group(b, ids)),
      work_group_(ir::work_group_in_dispatch(b, ids)),
      saved_bytes_(b.function().new_value()) {}

ir::Results SaveArea::load(const Builder& b, Operand address, u32 offset, size_t count) {
  const auto near = static_cast<u16>(offset);
  return b.emit(ir::Fetch{.resource = compiler::kSaveAreaResource, .offset = near},
                {b.add(address, literal(offset - near))}, count);
}

void SaveArea::store(const Builder& b, Operand address, u32 offset, std::span<const Operand> data,
                     bool acknowledged) const {
  ir::Operands operands{b.add(b.shift_right(address, 2), literal(offset / kDword))};
  for (const Operand dword : data) operands.push_back(dword);
  b.emit(ir::Rat{.op = chip_.is_cayman() ? hw::RatOp::StoreDword : hw::RatOp::StoreRaw,
                 .rat = compiler::kSaveAreaRat,
                 .cacheless = true,
                 .acknowledged = acknowledged},
         operands);
}

Operand SaveArea::record(const Builder& b) const {
  return b.alu(MulAddUint24, work_group_, literal(sizeof(WorkGroupRecord)),
               literal(sizeof(compiler::SaveAreaHeader)));
}

Operand SaveArea::resume_point(const Builder& b) const {
  return b.alu(MulAddUint24, ir::item_in_dispatch(b, work_group_, item_), literal(kDword),
               control_.resume_points);
}

Operand SaveArea::may_run(const Builder& b) const {
  return load(b, record(b), offsetof(WorkGroupRecord, may_run))[0];
}

Operand SaveArea::take_resume_point(const Builder& b) const {
  const Operand address = resume_point(b);
  const Operand point = load(b, address, 0)[0];
  store(b, address, 0, {&ir::kFalse, 1}, true);
  b.emit(ir::WaitAck{}, {});
  return point;
}

void SaveArea::store_resume_point(const Builder& b, u32 point) const {
  store(b, resume_point(b), 0, std::array{literal(point)}, false);
}

void SaveArea::announce_suspension(const Builder& b) const {
  const std::span number(&control_.number, 1);
  store(b, ir::kFalse, offsetof(compiler::SaveAreaHeader, suspended_in), number, false);
  store(b, record(b), offsetof(WorkGroupRecord, suspended_in), number, true);
  b.emit(ir::WaitAck{}, {});
}

Operand SaveArea::is_announced(const Builder& b) const {
  return b.alu(SetEInt, load(b, record(b), offsetof(WorkGroupRecord, suspended_in))[0],
               control_.number);
}

Operand SaveArea::values(const Builder& b) const {
  return b.alu(MulAddUint24, ir::item_in_dispatch(b, work_group_, item_), saved_bytes_,
               control_.saved_values);
}

ir::Results SaveArea::load_row(const Builder& b, Operand values, u32 row, size_t count) {
  return load(b, values, row * kSavedRowBytes, count);
}

void SaveArea::store_row(const Builder& b, Operand values, u32 row,
                         std::span<const Operand> data) const {
  std::array<Operand, kRowValues> padded;
  std::ranges::copy(data, padded.begin());
  store(b, values, row * kSavedRowBytes, std::span(padded).first(std::bit_ceil(data.size())),
        false);
}

// The work-items take the rows in turn.
void SaveArea::for_each_local_row(const Builder& b, const CopyRow& copy) const {
  constexpr u32 kRowShift = std::countr_zero(kSavedRowBytes);
  const Operand saved =
      b.alu(MulAddUint24, work_group_, control_.local_bytes, control_.saved_local);
  const Operand stride = b.shift_left(header::kWorkGroupSize, kRowShift);
  const ir::Value local = b.function().new_value();
  ir::Loop loop{.phis = {{local, b.shift_left(item_, kRowShift), {}}},
                .counted = {{bound_local_rows(b.function(), control_)}},
                .is_short = true};
  loop.body.emplace_back(ir::Break{.condition = {SetGeUint, {local, control_.local_bytes}}});
  const Builder body(b.function(), loop.body);
  copy(body, local, body.add(saved, local));
  loop.phis[0].next = body.add(local, stride);
  b.region().emplace_back(std::move(loop));
}

void SaveArea::save_local_memory(const Builder& b) const {
  for_each_local_row(b, [&](const Builder& body, Operand local, Operand saved) {
    std::array<Operand, kRowValues> data;
    for (u32 i = 0; i < data.size(); ++i)
      data[i] =
          body.emit(ir::Lds{hw::LdsOp::ReadRet}, {body.add(local, literal(i * kDword))}, 1)[0];
    store(body, saved, 0, data, false);
  });
}

void SaveArea::restore_local_memory(const Builder& b) const {
  for_each_local_row(b, [&](const Builder& body, Operand local, Operand saved) {
    const ir::Results data = load(body, saved, 0, kRowValues);
    for (u32 i = 0; i < data.size(); ++i)
      body.emit(ir::Lds{hw::LdsOp::Write}, {body.add(local, literal(i * kDword)), data[i]});
  });
}

void SaveArea::mark_ended(const Builder& b) const {
  const Operand mark = b.shift_right(item_, std::countr_zero(compiler::kItemsPerMark));
  store(b, b.alu(MulAddUint24, mark, literal(kDword), record(b)),
        offsetof(WorkGroupRecord, ended_in), {&control_.number, 1}, true);
  b.emit(ir::WaitAck{}, {});
}

Operand SaveArea::any_running(const Builder& b) const {
  const Operand address = record(b);
  Operand running = ir::kFalse;
  for (u32 first = 0; first < compiler::kMarks; first += kRowValues) {
    const ir::Results marks =
        load(b, address, offsetof(WorkGroupRecord, ended_in) + first * kDword, kRowValues);
    for (u32 i = 0; i < marks.size(); ++i) {
      const Operand exists =
          b.alu(SetGtUint, header::kWorkGroupSize, literal((first + i) * compiler::kItemsPerMark));
      running = b.bit_or(running, b.bit_and(exists, b.bit_xor(marks[i], control_.number)));
    }
  }
  return running;
}

}  // namespace r600cl::backend
