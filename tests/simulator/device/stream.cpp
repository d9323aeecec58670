#include "tests/simulator/device/stream.h"

#include <algorithm>
#include <numeric>

#include "hardware/isa/program.h"
#include "hardware/pm4/descriptors.h"

namespace r600cl::test {

using namespace hw::pm4;

namespace {

std::vector<u32> machine_code(const hw::Chip& chip, Stream::Shader shader) {
  using namespace hw;
  const bool cayman = chip.is_cayman();
  AluGroup add;
  add.slots[0] = {.op = AluOp::AddInt,
                  .dst = {.gpr = 2},
                  .src = {AluSource::gpr(2, 0), AluSource::kcache(0, 0, 0)},
                  .write = true};
  const AluClause adding{.kcache = {KcacheSet{.lines = 1}}, .groups = {add}};
  const VertexFetch load{.resource = 1,
                         .dst = {.gpr = 2},
                         .mega_fetch = !cayman,
                         .mega_fetch_count = static_cast<u8>(cayman ? 0 : 3)};

  Program program{.isa = cayman ? Isa::Cayman : Isa::Evergreen};
  if (shader == Stream::Shader::Add) {
    program.cf = {FetchClause{.fetches = {load}}, adding,
                  RatWrite{.path = CfOp::MemRatCacheless,
                           .op = cayman ? RatOp::StoreDword : RatOp::StoreRaw,
                           .access = {.data_gpr = 2}}};
  } else if (shader == Stream::Shader::Scratch) {
    program.cf = {ScratchWrite{.array_base = 1, .access = {.indexed = false, .element_dwords = 4}}};
  } else {
    program.cf = {Control{.op = CfOp::LoopStartDx10, .address = 3}, adding,
                  Control{.op = CfOp::LoopEnd, .address = 1}};
  }
  program.cf.emplace_back(cayman ? Control{.op = CfOp::End} : Control{.end_of_program = true});
  lay_out(program);
  return encode(program);
}

}  // namespace

Stream::Stream(Rig& rig, Shader shader)
    : data(rig.gtt()), code(rig.gtt()), constants(rig.gtt()), fence(rig.gtt()), rig_(rig) {
  std::iota(words_of(data).begin(), words_of(data).end(), 0);
  std::ranges::copy(machine_code(rig.chip(), shader), words_of(code).begin());
  words_of(constants)[0] = kAddend;
}

Stream& Stream::emit(Opcode opcode, std::span<const u32> body, bool compute) {
  words.push_back(type3_header(opcode, body.size(), compute));
  words.insert(words.end(), body.begin(), body.end());
  return *this;
}

Stream& Stream::set(const Register& reg, u32 value, bool compute) {
  const auto bend = bent.find({reg.address, compute});
  const std::optional<u32> written = bend != bent.end() ? bend->second : value;
  if (!written) return *this;
  const RegisterSpace& space = space_of(reg.address);
  return emit(space.opcode, std::array{(reg.address - space.begin) / 4, *written},
              compute && space.has_compute_copy);
}

Stream& Stream::relocate(const winsys::BufferObject& object, bool written) {
  auto entry = std::ranges::find(table, object.handle(), &winsys::Relocation::handle);
  if (entry == table.end()) entry = table.insert(entry, object.relocation(written));
  if (written) *entry = object.relocation(true);
  return emit(Relocation{static_cast<u32>(entry - table.begin())});
}

Stream& Stream::copy(const winsys::BufferObject& from, const winsys::BufferObject& to,
                     const CpDma& dma) {
  return emit(dma).relocate(from).relocate(to, true);
}

Stream& Stream::timestamp(u32 slot) {
  return emit(EventWriteEop{Event::BottomOfPipeTimestamp, 8 * slot, EopData::Clock})
      .relocate(fence, true);
}

// The values are those that Mesa writes, and those that AMD's documents add.
Stream& Stream::set_up() {
  const hw::Chip& chip = rig_.chip();
  emit(ContextControl{}).event(Event::PsPartialFlush).event(Event::CsPartialFlush);
  set(kSqConfig, chip.is_cayman() ? 2 : 0xE4F00002 + (chip.has_vertex_cache ? 1 : 0));
  set(kSqGprResourceMgmt1, 0x40000000).set(kSqDynGprCntlPsFlushReq, 0x100);
  set(kSqGlobalGprResourceMgmt1, 0).set(kSqGlobalGprResourceMgmt2, 0);
  set(kSqStaticThreadMgmt1, ~0U).set(kSqStaticThreadMgmt2, ~0U).set(kSqStaticThreadMgmt3, ~1U);
  set(kSpiConfigCntl, 0).set(kSpiConfigCntl1, 4).set(kVgtPrimitiveType, kPointList);
  if (!chip.is_cayman()) {
    set(kSqGprResourceMgmt2, 0).set(kSqGprResourceMgmt3, 0);
    set(kSqThreadResourceMgmt1, 0).set(kSqThreadResourceMgmt2, 0x8000);
    set(kSqStackResourceMgmt1, 0).set(kSqStackResourceMgmt2, 0);
    set(kSqStackResourceMgmt3, chip.stack_entries << 16).set(kSqLdsResourceMgmt, 0x20000000);
    set(kSqDynGprResourceLimit1, 0x3DEF7BDE);
  }
  set(kSxSurfaceSync, 0x20F, false);
  for (const RegisterArray& run : kQuietGraphics) {
    for (u32 i = 0; i < run.count; ++i) set(run[i], 0, false);
  }
  return set_context().event(Event::CacheFlushAndInvalidate);
}

Stream& Stream::set_context() {
  if (rig_.chip().is_cayman()) set(kSpiLdsMgmt, 0xFF00);
  set(kVgtGsMode, 0x24000).set(kVgtShaderStagesEn, 2).set(kSpiComputeInputCntl, 7);
  set(kSxSurfaceSync, 0x20F).set(kDbRenderControl, 0x1000).set(kPaSuScModeCntl, 0x247);
  set(kPaSuPointSize, 0).set(kPaSuPointMinmax, 0).set(kPaSuLineCntl, 0);
  return set(kLoopConstant[0], ~0U);
}

Stream& Stream::invalidate() { return emit(SurfaceSync::invalidate(rig_.chip().has_vertex_cache)); }

Stream& Stream::bind() {
  const RatWords rat = BufferRat{.bytes = winsys::kPageBytes}.words();
  set(kCbColorBase[0], rat[0]).relocate(data, true).set(kCbColorPitch[0], rat[1]);
  set(kCbColorSlice[0], rat[2]).set(kCbColorView[0], rat[3]).set(kCbColorInfo[0], rat[4]);
  set(kCbColorAttrib[0], rat[5]).relocate(data, true).set(kCbColorDim[0], rat[6]);
  set(kCbTargetMask, 0xF);

  std::vector<u32> body = {(kResource[1].address - space_of(Opcode::SetResource)->begin) / 4};
  const ResourceWords resource = BufferResource{.bytes = resource_bytes, .stride = 4}.words();
  body.insert(body.end(), resource.begin(), resource.end());
  if (!bent.contains({kResource[1].address, true}))
    emit(Opcode::SetResource, body, true).relocate(data);

  set(kAluConstBufferSizeLs[0], 1).set(kAluConstCacheLs[0], 0).relocate(constants);
  set(kSqPgmStartLs, 0).relocate(code).set(kSqPgmResourcesLs, 0x200303).set(kSqPgmResources2Ls, 0);
  set(kVgtNumIndices, kWorkItems).set(kVgtComputeThreadGroupSize, kWorkItems);
  for (u32 axis = 0; axis < 3; ++axis) {
    set(kVgtComputeStart[axis], 0).set(kSpiComputeNumThread[axis], axis == 0 ? kWorkItems : 1);
  }
  return set(kSqLdsAlloc, sq_lds_alloc::kDwords(64) |
                              sq_lds_alloc::kWavefronts(rig_.chip().budget_waves(kWorkItems)));
}

Stream& Stream::wait() {
  event(Event::CsPartialFlush);
  return rig_.chip().is_cayman() ? emit(DeallocState{}).emit(PfpSyncMe{}) : *this;
}

Stream& Stream::flush() {
  return event(Event::CacheFlushAndInvalidate)
      .emit(SurfaceSync::full(rig_.chip().has_vertex_cache));
}

Stream& Stream::clear_state() { return rig_.chip().is_cayman() ? emit(ClearState{}) : *this; }

Stream& Stream::complete() {
  return emit(EventWriteEop{.value = kCompletion}).relocate(fence, true);
}

int Stream::submit() {
  words_of(fence)[0] = 0;
  if (std::ranges::count(table, fence.handle(), &winsys::Relocation::handle) == 0) {
    table.push_back(fence.relocation(true));
  }
  const int result = rig_.submit(words, table);
  words.clear();
  table.clear();
  return result;
}

std::string Stream::run() {
  submit();
  fence.wait_idle();
  return rig_.take_reports();
}

}  // namespace r600cl::test
