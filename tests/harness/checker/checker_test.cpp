// Shows that Linux's checker is in place, and that it can fail.
#include <CL/cl.h>
#include <gtest/gtest.h>

#include "runtime/gpu/launch/images.h"
#include "runtime/gpu/submit/batch.h"
#include "runtime/gpu/submit/transfer.h"
#include "tests/harness/checker/verdict.h"
#include "winsys/discovery.h"

namespace r600cl::test {
namespace {

using namespace runtime;

// A stream of the driver's, with every kind of packet that holds an address.
class Checker : public testing::Test {
 protected:
  Checker() {
    batch.begin(1);
    Transfer::copy({slab, {0}}, {slab, {256}}, {256}).record(batch);
    Transfer::fill(std::array<std::byte, 1>{}, {slab, {512}}, {256}).record(batch);
    ComputeState& state = batch.compute();
    state.prepare();
    state.bind_rat(0, slab);
    state.bind_return_buffer(0, slab);
    state.bind_resource(1, pm4::BufferResource{.bytes = slab->size()}.words(), slab);
    state.bind_resource(2, texture_words(*device->info().chip, image(8), false), slab);
    state.bind_parameters(batch.staging(), 256, 256);
    state.bind_program(slab, 0, {.gprs = 2});
    state.set_work_group({64, 1, 1}, 0);
    state.dispatch({1, 1, 1});
    batch.write_clock();
  }

  static compiler::ImageRecord image(u32 size) {
    return {.width = size, .height = size, .channel_order = CL_RGBA, .channel_data_type = CL_FLOAT};
  }

  void submit(std::span<const u32> words) { device->submit(words, batch.stream().relocations()); }
  void expect_refusal(const char* message) {
    EXPECT_EXIT(submit(batch.stream().words()), testing::ExitedWithCode(kRefusedByLinux), message);
  }

  std::shared_ptr<winsys::Device> device = winsys::find_cards().devices.at(0);
  SharedObject slab =
      std::make_shared<winsys::BufferObject>(*device, kMiB, winsys::Placement::Vram);
  Batch batch{*device, TimeLimits::of(0)};
};

TEST_F(Checker, AcceptsTheStreamAsItIs) {
  batch.send();
  batch.wait();
  EXPECT_TRUE(batch.is_complete());
}

TEST_F(Checker, CatchesEachDroppedRelocation) {
  const std::span<const u32> words = batch.stream().words();
  int dropped = 0;
  for (size_t at = 0; at < words.size(); at += 2 + pm4::header::kCount.get(words[at])) {
    if (words[at] != pm4::type3_header(pm4::Opcode::Nop, 1, false)) continue;
    std::vector<u32> without(words.begin(), words.end());
    without[at] = without[at + 1] = pm4::kFiller;
    EXPECT_EXIT(submit(without), testing::ExitedWithCode(kRefusedByLinux), "radeon: .*[Rr]eloc")
        << "at word " << at;
    ++dropped;
  }
  EXPECT_EQ(dropped, 12);
}

TEST_F(Checker, CatchesARegisterOfTheOtherGeneration) {
  const bool cayman = device->info().chip->is_cayman();
  batch.stream().set(cayman ? pm4::kSqThreadResourceMgmt1 : pm4::kSpiLdsMgmt, {0});
  expect_refusal("radeon: forbidden register");
}

TEST_F(Checker, CatchesACopyPastTheEnd) {
  Transfer::copy({slab, {0}}, {slab, {slab->size() - 1}}, {2}).record(batch);
  expect_refusal("radeon: CP DMA dst buffer too small");
}

TEST_F(Checker, CatchesATextureLargerThanItsObject) {
  batch.compute().bind_resource(2, texture_words(*device->info().chip, image(512), false), slab);
  expect_refusal("radeon: .*texture bo too small");
}

TEST_F(Checker, CountsAWarningAsARefusal) {
  batch.compute().bind_resource(1, pm4::BufferResource{.bytes = 2 * slab->size()}.words(), slab);
  expect_refusal("radeon: vbo resource seems too big");
}

}  // namespace
}  // namespace r600cl::test
