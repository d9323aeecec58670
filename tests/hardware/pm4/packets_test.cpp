// The expected words come from streams recorded from Mesa, not from our own tables.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hardware/pm4/descriptors.h"
#include "hardware/pm4/parser.h"

namespace r600cl::hw::pm4 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <Packet P>
std::vector<u32> words_of(const P& packet) {
  const auto body = packet.body();
  std::vector<u32> words = {type3_header(P::kOpcode, body.size(), takes_compute_bit(P::kOpcode))};
  words.insert(words.end(), body.begin(), body.end());
  return words;
}

TEST(Packets, AreEncodedAsMesaEncodesThem) {
  EXPECT_THAT(words_of(ContextControl{}), ElementsAre(0xc0012800, 0x80000000, 0x80000000));
  EXPECT_THAT(words_of(DispatchDirect{{2, 1, 1}}), ElementsAre(0xc0031502, 2, 1, 1, 1));
  EXPECT_THAT(words_of(DeallocState{}), ElementsAre(0xc0001402, 0));
  EXPECT_THAT(words_of(ClearState{}), ElementsAre(0xc0001202, 0));
  EXPECT_THAT(words_of(PfpSyncMe{}), ElementsAre(0xc0004200, 0));
  EXPECT_THAT(words_of(Relocation{2}), ElementsAre(0xc0001000, 8));
  EXPECT_THAT(words_of(EventWrite{Event::CsPartialFlush}), ElementsAre(0xc0004600, 0x407));
  EXPECT_THAT(words_of(EventWrite{Event::PsPartialFlush}), ElementsAre(0xc0004600, 0x410));
  EXPECT_THAT(words_of(EventWrite{Event::CacheFlushAndInvalidate}), ElementsAre(0xc0004600, 0x16));
  EXPECT_THAT(words_of(SurfaceSync::invalidate(false)),
              ElementsAre(0xc0034300, 0x08800000, 0xffffffff, 0, 10));
  EXPECT_THAT(words_of(CpDma{.source = 1, .destination = 0x25a, .bytes = 7, .sync = true}),
              ElementsAre(0xc0044100, 1, 0x80000000, 0x25a, 0, 7));
}

TEST(Packets, KeepAllFortyBitsOfAnAddress) {
  const CpDma dma{.source = 0xAB12345678, .destination = 0xCD9ABCDEF0, .bytes = CpDma::kMaxBytes};
  EXPECT_EQ(CpDma::decode(dma.body()).body(), dma.body());
  EXPECT_EQ(CpDma::decode(dma.body()).destination, dma.destination);
  const EventWriteEop eop{.address = 0xFF00000008, .data = EopData::Value64, .value = ~u64{1}};
  EXPECT_EQ(EventWriteEop::decode(eop.body()).address, eop.address);
  EXPECT_EQ(EventWriteEop::decode(eop.body()).value, eop.value);
  const BufferResource buffer{.address = 0x8000000004, .bytes = u64{1} << 32};
  EXPECT_EQ(BufferResource::decode(buffer.words()).address, buffer.address);
  EXPECT_EQ(BufferResource::decode(buffer.words()).bytes, buffer.bytes);
}

TEST(Descriptors, AreEncodedAsMesaEncodesThem) {
  EXPECT_THAT(BufferResource{.bytes = 65536}.words(),
              ElementsAre(0, 0xffff, 0x100, 0x3440, 0, 0, 0, 0xc0000000));
  EXPECT_THAT((BufferResource{.bytes = 60, .stride = 16, .data_format = 35}.words()),
              ElementsAre(0, 0x3b, 0x02301000, 0x3440, 0, 0, 0, 0xc0000000));
  EXPECT_EQ(BufferRat{}.words()[kCbColorInfo.word], 0x04104134);
  EXPECT_EQ(BufferRat{}.words()[kCbColorAttrib.word], 0x10);
}

TEST(Registers, LieWhereMesaWritesThem) {
  EXPECT_EQ(kCbColorInfo[7].address, 0x28e14);
  EXPECT_EQ(kCbColorInfo[8].address, 0x28e50);
  EXPECT_EQ(kCbColorInfo[11].address, 0x28ea4);
  EXPECT_EQ(kResource[1].address, 0x30000 + 4 * 0x1988);
  EXPECT_EQ(kLoopConstant[0].address, 0x3a200 + 4 * 0xa0);
}

TEST(Listing, NamesPacketsRegistersAndFields) {
  const std::vector<u32> stream = {0xc0016902, 0x23a,      0x00010100,    kFiller,    0xc0001000,
                                   8,          0xc0021000, label::kMagic, 0x80000002, 0x6b6f};
  EXPECT_EQ(print(stream),
            "    0  SET_CONTEXT_REG [compute] SQ_LDS_ALLOC = 0x10100 SIZE=256 NUM_WAVES=4\n"
            "    4  NOP relocation 2\n"
            "    6  NOP kernel \"ok\"\n");
}

TEST(Listing, ShowsAnyWords) {
  EXPECT_THAT(print(std::vector<u32>{0xc000ff00, 5}), HasSubstr("opcode 0xff 00000005"));
  EXPECT_THAT(print(std::vector<u32>{0xc0004100, 5}), HasSubstr("CP_DMA 00000005"));
  EXPECT_THAT(print(std::vector<u32>{0xc0036900, 5}), HasSubstr("runs past the end"));
  EXPECT_THAT(print(std::vector<u32>{0x12345678}), HasSubstr("not a plain type-3 header"));
}

}  // namespace
}  // namespace r600cl::hw::pm4
