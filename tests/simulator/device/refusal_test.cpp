// What is refused in every mode.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hardware/pm4/parser.h"
#include "tests/simulator/device/stream.h"

namespace r600cl::test {
namespace {

using namespace hw::pm4;
using testing::AllOf;
using testing::HasSubstr;

class Refusal : public testing::Test {
 protected:
  // The ioctl itself fails, so nothing runs.
  std::string by_linux() {
    EXPECT_EQ(stream.complete().submit(), -EINVAL);
    return rig.take_reports();
  }

  // The chip stops at the packet, and goes on with the next submission.
  std::string by_chip() {
    const std::string report = stream.complete().run();
    EXPECT_FALSE(stream.completed());
    EXPECT_EQ(stream.complete().run(), "");
    EXPECT_TRUE(stream.completed());
    EXPECT_EQ(rig.device().reset_count(), 0);
    return report;
  }

  Rig rig;
  Stream stream{rig};
};

TEST_F(Refusal, OfAnUnknownPacket) {
  stream.emit(static_cast<Opcode>(0x2D), std::array{3U, 2U});
  EXPECT_THAT(by_linux(), HasSubstr("opcode 0x2d"));
}

TEST_F(Refusal, OfAPacketOfTheWrongLengthOrType) {
  stream.emit(Opcode::DispatchDirect, std::array{1U}, true);
  EXPECT_THAT(by_linux(), HasSubstr("DISPATCH_DIRECT"));
  stream.words = {0x00002000, 0};
  EXPECT_THAT(by_linux(), HasSubstr("type-3"));
  stream.words = {type3_header(Opcode::Nop, 100, false)};
  EXPECT_THAT(by_linux(), HasSubstr("past the end"));
  stream.emit(Opcode::SetContextReg, std::array{0x3FFU, 0U, 0U});
  EXPECT_THAT(by_linux(), HasSubstr("SET_CONTEXT_REG"));
}

TEST_F(Refusal, OfCaymansPacketOnEvergreen) {
  stream.emit(DeallocState{});
  EXPECT_THAT(by_linux(), HasSubstr("DEALLOC_STATE"));
}

TEST_F(Refusal, OfEachDroppedRelocation) {
  const std::vector<u32> whole = stream.launch().finish().words;
  const auto table = stream.table;
  int dropped = 0;
  PacketReader reader(whole);
  while (const auto packet = reader.next()) {
    if (packet->opcode != Opcode::Nop) continue;
    std::vector<u32> words = whole;
    words.erase(words.begin() + packet->position, words.begin() + packet->position + 2);
    EXPECT_EQ(rig.submit(words, table), -EINVAL);
    EXPECT_THAT(rig.take_reports(), HasSubstr("a relocation is missing"));
    ++dropped;
  }
  EXPECT_EQ(dropped, 6);
  EXPECT_EQ(rig.submit(whole, table, 0, 0), -EINVAL) << "INFO takes one without KEEP_TILING_FLAGS";
}

TEST_F(Refusal, OfABadTable) {
  stream.emit(MemWrite{}).emit(Relocation{7});
  EXPECT_THAT(by_linux(), HasSubstr("relocation 7"));
  const std::array words = {kFiller};
  EXPECT_EQ(rig.submit(words, std::array{winsys::Relocation{.handle = 99, .read_domains = 2}}),
            -ENOENT);
  EXPECT_EQ(rig.submit(words, std::array{winsys::Relocation{.handle = 1, .read_domains = 1}}),
            -EINVAL);
}

TEST_F(Refusal, OfAddressesOutsideTheirObject) {
  const auto outside = HasSubstr("outside an object of 4096 bytes");
  stream.copy(stream.data, stream.code, {.source = 4093, .bytes = 4});
  EXPECT_THAT(by_linux(), outside);
  stream.copy(stream.data, stream.code, {.destination = u64{1} << 32, .bytes = 4});
  EXPECT_THAT(by_linux(), outside);
  stream.emit(EventWriteEop{.address = 4096}).relocate(stream.data, true);
  EXPECT_THAT(by_linux(), outside);
  stream.set(kSqPgmStartLs, 16).relocate(stream.code);
  EXPECT_THAT(by_linux(), outside);
}

TEST_F(Refusal, OfAnUnalignedTimestamp) {
  stream.emit(EventWriteEop{.address = 4, .data = EopData::Clock}).relocate(stream.data, true);
  EXPECT_THAT(by_chip(), AllOf(HasSubstr("multiple of 8"), HasSubstr("EVENT_WRITE_EOP")));
}

TEST_F(Refusal, OfMemoryThatOnlyAnEarlierSubmissionListed) {
  EXPECT_EQ(stream.launch().finish().run(), "");
  stream.dispatch();
  EXPECT_THAT(by_chip(), HasSubstr("none of the submission's buffer objects"));
}

TEST_F(Refusal, OfADispatchWithoutTheComputeBit) {
  stream.set_up().bind().emit(Opcode::DispatchDirect, DispatchDirect{}.body(), false);
  EXPECT_THAT(by_chip(), HasSubstr("compute bit"));
}

TEST_F(Refusal, OfMachineCodeThatIsNoProgram) {
  std::ranges::fill(words_of(stream.code), 0x9FC00000);
  stream.launch();
  EXPECT_THAT(by_chip(), AllOf(HasSubstr("unknown-opcode"), HasSubstr("DISPATCH_DIRECT")));
}

TEST_F(Refusal, OfModesThatAreNotSimulated) {
  stream.bent[{kSqPgmResources2Ls.address}] = 1;
  stream.launch();
  EXPECT_THAT(by_chip(), HasSubstr("SQ_PGM_RESOURCES_2_LS"));
  stream.event(static_cast<Event>(0x3F));
  EXPECT_THAT(by_chip(), HasSubstr("event 0x3f"));
}

}  // namespace
}  // namespace r600cl::test
