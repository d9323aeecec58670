#include <atomic>
#include <numeric>
#include <set>

#include <sys/mman.h>
#include <unistd.h>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

class Buffers : public testing::Test, public Session {
 protected:
  Buffer flagged(cl_mem_flags flags, size_t size, void* host = nullptr) const {
    return Buffer(create(clCreateBuffer, context(), flags, size, host));
  }
  u8* map(cl_mem memory, cl_map_flags flags, size_t offset, size_t size) const {
    return static_cast<u8*>(
        create(clEnqueueMapBuffer, queue(), memory, CL_TRUE, flags, offset, size, NO_EVENTS));
  }
  cl_int unmap(cl_mem memory, void* pointer) const {
    return clEnqueueUnmapMemObject(queue(), memory, pointer, NO_EVENTS);
  }
};

// One side of a Rect transfer in 512 bytes.
struct Side {
  Side(std::minstd_rand& random, const Xyz& region)
      : origin{random() % 9, random() % 3, random() % 2},
        row(region.x + random() % 5),
        slice(row * region.y + random() % 7) {}

  std::vector<size_t> offsets(const Xyz& region) const {
    std::vector<size_t> all;
    for (size_t i = 0; i < region.x * region.y * region.z; ++i) {
      all.push_back(origin.x + i % region.x + (origin.y + i / region.x % region.y) * row +
                    (origin.z + i / region.x / region.y) * slice);
    }
    return all;
  }

  Xyz origin;
  size_t row, slice;
};

void copy_rect(const Bytes& source, const Side& from, Bytes& target, const Side& to,
               const Xyz& region) {
  const std::vector<size_t> read = from.offsets(region), written = to.offsets(region);
  for (size_t i = 0; i < read.size(); ++i) target.at(written[i]) = source.at(read[i]);
}

TEST_F(Buffers, CreationRefusesBadArguments) {
  u32 host = 0;
  const auto error = [&](cl_mem_flags flags, size_t size, void* pointer) {
    return error_of(clCreateBuffer, context(), flags, size, pointer);
  };
  EXPECT_EQ(error(1 << 20, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(error(0, 4, &host), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  const auto most = query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  for (const size_t size : {size_t{0}, most + 1, kHuge}) {
    EXPECT_EQ(error(0, size, nullptr), CL_INVALID_BUFFER_SIZE);
  }
}

TEST_F(Buffers, WorkWithEveryCombinationOfFlags) {
  const Kernel sum = kernel(kKernels, "sum");
  for (const cl_mem_flags source :
       {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR}) {
    for (const cl_mem_flags target : {0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
      Words a{1, 2, 3}, b{10, 20, 30}, result(3);
      const Buffer first = flagged(source | CL_MEM_READ_ONLY, 12, a.data());
      const Buffer second = flagged(source | CL_MEM_READ_WRITE, 12, b.data());
      const Buffer out = flagged(target | CL_MEM_WRITE_ONLY, 12,
                                 target == CL_MEM_USE_HOST_PTR ? result.data() : nullptr);
      if (source != CL_MEM_USE_HOST_PTR) a[0] = 99;
      launch(sum, {3}, {}, out, first, second);
      EXPECT_THAT(read<u32>(out), ElementsAre(11, 22, 33));
      EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, first, CL_MEM_FLAGS),
                source | CL_MEM_READ_ONLY);
      EXPECT_EQ(query<void*>(clGetMemObjectInfo, first, CL_MEM_HOST_PTR),
                source == CL_MEM_USE_HOST_PTR ? a.data() : nullptr);
    }
  }
}

TEST_F(Buffers, LargeInitialContentsAreTakenAtCreation) {
  Bytes host(5 * kMiB + 3, 7);
  const Buffer large = buffer(host);
  host.back() = 0;
  EXPECT_EQ(read<u8>(large), Bytes(host.size(), 7));
}

TEST_F(Buffers, TransfersRefuseBadRanges) {
  const Buffer a = buffer(64), b = buffer(64);
  Bytes host(128);
  using Range = std::pair<size_t, size_t>;
  for (const auto& [offset, size] :
       {Range{0, 65}, Range{64, 1}, Range{65, 0}, Range{kHuge, 2}, Range{2, kHuge}}) {
    EXPECT_THAT((std::vector{
                    clEnqueueReadBuffer(queue(), a, CL_TRUE, offset, size, host.data(), NO_EVENTS),
                    clEnqueueWriteBuffer(queue(), a, CL_TRUE, offset, size, host.data(), NO_EVENTS),
                    clEnqueueCopyBuffer(queue(), a, b, offset, 0, size, NO_EVENTS),
                    clEnqueueCopyBuffer(queue(), a, b, 0, offset, size, NO_EVENTS),
                    clEnqueueFillBuffer(queue(), a, host.data(), 1, offset, size, NO_EVENTS),
                    error_of(clEnqueueMapBuffer, queue(), a, CL_TRUE, 0, offset, size, NO_EVENTS)}),
                testing::Each(CL_INVALID_VALUE));
  }
  EXPECT_EQ(clEnqueueReadBuffer(queue(), a, CL_TRUE, 0, 4, nullptr, NO_EVENTS), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue(), a, CL_TRUE, 0, 4, nullptr, NO_EVENTS), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), a, a, 0, 7, 8, NO_EVENTS), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(error_of(clEnqueueMapBuffer, queue(), a, CL_TRUE, 64, 0, 4, NO_EVENTS),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, TransfersOfNoBytesOnlyTakeTheirTurn) {
  const Buffer a = buffer(Words{1, 2});
  const Event gate = user_event(context());
  const cl_event wait = gate;
  u32 word = 9;
  Event copied;
  check(clEnqueueCopyBuffer(queue(), a, a, 4, 4, 0, 1, &wait, Into(copied)));
  check(clEnqueueWriteBuffer(queue(), a, CL_FALSE, 0, 0, &word, NO_EVENTS));
  check(clEnqueueFillBuffer(queue(), a, &word, 4, 8, 0, NO_EVENTS));
  EXPECT_EQ(status_of(copied), CL_QUEUED);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clEnqueueReadBuffer(queue(), a, CL_TRUE, 0, 0, &word, NO_EVENTS));
  EXPECT_EQ(word, 9);
  EXPECT_THAT(read<u32>(a), ElementsAre(1, 2));
  EXPECT_EQ(error_of(clEnqueueMapBuffer, queue(), a, CL_TRUE, 0, 0, 0, NO_EVENTS),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, RectTransfersRefuseBadShapes) {
  const Buffer a = buffer(64), b = buffer(64);
  Bytes host(64);
  const Xyz zero, cube{4, 4, 4};
  const auto refused = [&](const size_t* at, const size_t* region, size_t row, size_t slice) {
    const cl_command_queue q = queue();
    const std::vector errors{
        clEnqueueReadBufferRect(q, a, CL_TRUE, at, zero, region, row, slice, 0, 0, host.data(),
                                NO_EVENTS),
        clEnqueueWriteBufferRect(q, a, CL_TRUE, at, zero, region, row, slice, 0, 0, host.data(),
                                 NO_EVENTS),
        clEnqueueCopyBufferRect(q, a, b, at, zero, region, row, slice, 0, 0, NO_EVENTS),
        clEnqueueCopyBufferRect(q, a, b, zero, at, region, 0, 0, row, slice, NO_EVENTS)};
    return std::ranges::count(errors, CL_INVALID_VALUE);
  };
  EXPECT_EQ(refused(zero, cube, 0, 0), 0);
  EXPECT_EQ(refused(Xyz{1, 0, 0}, cube, 0, 0), 4);
  EXPECT_EQ(refused(zero, Xyz{4, 0, 4}, 0, 0), 4);
  EXPECT_EQ(refused(zero, cube, 3, 0), 4);
  EXPECT_EQ(refused(zero, cube, 4, 15), 4);
  EXPECT_EQ(refused(nullptr, cube, 0, 0), 4);
  EXPECT_EQ(refused(zero, nullptr, 0, 0), 4);
  EXPECT_EQ(refused(Xyz{0, size_t{1} << 62, 0}, cube, 0, 0), 4);
  EXPECT_EQ(refused(zero, Xyz{1, 1, 3}, 0, size_t{1} << 63), 4);
  EXPECT_EQ(refused(zero, Xyz{size_t{1} << 32, size_t{1} << 32, 1}, 0, 0), 4);
  for (const size_t host_row : {size_t{3}, kHuge / 2}) {
    EXPECT_EQ(clEnqueueReadBufferRect(queue(), a, CL_TRUE, zero, zero, cube, 0, 0, host_row, 0,
                                      host.data(), NO_EVENTS),
              CL_INVALID_VALUE);
  }
  EXPECT_EQ(clEnqueueWriteBufferRect(queue(), a, CL_TRUE, zero, zero, cube, 0, 0, 0, 0, nullptr,
                                     NO_EVENTS),
            CL_INVALID_VALUE);
  finish();
}

TEST_F(Buffers, RectTransfersMoveExactlyTheirBytes) {
  std::minstd_rand random(5);
  Bytes in_a = random_bytes(512, 1), in_b = random_bytes(512, 2);
  const Buffer a = buffer(in_a), b = buffer(in_b);
  for (int round = 0; round < 100; ++round) {
    const Xyz region{1 + random() % 9, 1 + random() % 4, 1 + random() % 3};
    const Side s(random, region), t(random, region);
    Bytes host = random_bytes(512, round + 3), expected = host;
    check(clEnqueueWriteBufferRect(queue(), a, CL_TRUE, t.origin, s.origin, region, t.row, t.slice,
                                   s.row, s.slice, host.data(), NO_EVENTS));
    copy_rect(host, s, in_a, t, region);
    check(clEnqueueCopyBufferRect(queue(), a, b, s.origin, t.origin, region, s.row, s.slice, t.row,
                                  t.slice, NO_EVENTS));
    copy_rect(in_a, s, in_b, t, region);
    check(clEnqueueReadBufferRect(queue(), b, CL_TRUE, s.origin, t.origin, region, s.row, s.slice,
                                  t.row, t.slice, host.data(), NO_EVENTS));
    copy_rect(in_b, s, expected, t, region);
    ASSERT_EQ(host, expected);
    ASSERT_EQ(read<u8>(a), in_a);
    ASSERT_EQ(read<u8>(b), in_b);
  }
}

TEST_F(Buffers, ARectCopyOverlapsOnlyIfAByteIsOnBothSides) {
  std::minstd_rand random(6);
  Bytes model = random_bytes(512);
  const Buffer a = buffer(model);
  std::set<cl_int> outcomes;
  for (int round = 0; round < 300; ++round) {
    const Xyz region{1 + random() % 4, 1 + random() % 4, 1 + random() % 3};
    const Side from(random, region);
    Side to = from;
    to.origin = Side(random, region).origin;
    const std::vector<size_t> source = from.offsets(region);
    const bool overlap = std::ranges::find_first_of(source, to.offsets(region)) != source.end();
    const cl_int error = clEnqueueCopyBufferRect(queue(), a, a, from.origin, to.origin, region,
                                                 from.row, from.slice, to.row, to.slice, NO_EVENTS);
    ASSERT_EQ(error, overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    if (!overlap) copy_rect(model, from, model, to, region);
    outcomes.insert(error);
  }
  EXPECT_EQ(read<u8>(a), model);
  EXPECT_EQ(outcomes.size(), 2);
}

TEST_F(Buffers, AreFilledWithPatternsOfEverySize) {
  Bytes model = random_bytes(1024);
  const Buffer filled = buffer(model);
  for (size_t size = 128; size >= 1; size /= 2) {
    const Bytes pattern = random_bytes(size, size);
    check(clEnqueueFillBuffer(queue(), filled, pattern.data(), size, size, 5 * size, NO_EVENTS));
    for (size_t i = size; i < 6 * size; ++i) model[i] = pattern[i % size];
  }
  EXPECT_EQ(read<u8>(filled), model);

  const auto error = [&](const void* pattern, size_t pattern_size, size_t offset, size_t size) {
    return clEnqueueFillBuffer(queue(), filled, pattern, pattern_size, offset, size, NO_EVENTS);
  };
  const void* some = model.data();
  EXPECT_THAT((std::vector{error(nullptr, 4, 0, 4), error(some, 0, 0, 4), error(some, 3, 0, 6),
                           error(some, 256, 0, 256), error(some, 4, 2, 4), error(some, 4, 0, 6)}),
              testing::Each(CL_INVALID_VALUE));
}

TEST_F(Buffers, SubBuffersShareTheirParentsBytesAndKeepItAlive) {
  Words host(192);
  std::iota(host.begin(), host.end(), 0);
  Buffer parent = flagged(CL_MEM_USE_HOST_PTR, 768, host.data());
  const Buffer low = sub_buffer(parent, 0, 512), high = sub_buffer(parent, 256, 512);
  const Buffer last = sub_buffer(parent, 512, 8, CL_MEM_READ_ONLY);
  EXPECT_EQ(query<cl_mem>(clGetMemObjectInfo, high, CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
  EXPECT_EQ(query<size_t>(clGetMemObjectInfo, high, CL_MEM_OFFSET), 256);
  EXPECT_EQ(query<void*>(clGetMemObjectInfo, high, CL_MEM_HOST_PTR), &host[64]);
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, last, CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), low, high, 256, 4, 8, NO_EVENTS), CL_MEM_COPY_OVERLAP);

  parent.reset();
  launch(kernel(kKernels, "sum"), {2}, {}, high, low, last);
  const Words words = read<u32>(low);
  EXPECT_THAT(std::span(words).subspan(63, 4), ElementsAre(63, 128, 130, 66));
  EXPECT_EQ(map(high, CL_MAP_READ, 4, 4), static_cast<void*>(&host[65]));
  EXPECT_EQ(host[65], 130);
}

TEST_F(Buffers, SubBuffersRefuseBadArguments) {
  const Buffer parent = flagged(CL_MEM_READ_ONLY, 1024);
  const auto error = [](cl_mem of, cl_mem_flags flags, cl_buffer_region region) {
    return error_of(clCreateSubBuffer, of, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(error(sub_buffer(parent, 0, 512), 0, {0, 4}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(error(image(kRgba8, 4, 4), 0, {0, 4}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(error(parent, CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, CL_MEM_WRITE_ONLY, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, CL_MEM_ALLOC_HOST_PTR, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {768, 257}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {256, kHuge}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(parent, 0, {100, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  const cl_buffer_region region{0, 4};
  EXPECT_EQ(error_of(clCreateSubBuffer, parent, 0, 0, &region), CL_INVALID_VALUE);
  EXPECT_EQ(error_of(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, HostAccessFlagsAreEnforced) {
  const Buffer readable = flagged(CL_MEM_HOST_READ_ONLY, 4);
  const Buffer writable = flagged(CL_MEM_HOST_WRITE_ONLY, 4);
  u32 word = 5;
  EXPECT_EQ(clEnqueueWriteBuffer(queue(), readable, CL_TRUE, 0, 4, &word, NO_EVENTS),
            CL_INVALID_OPERATION);
  EXPECT_EQ(error_of(clEnqueueMapBuffer, queue(), writable, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS),
            CL_INVALID_OPERATION);
  check(clEnqueueWriteBuffer(queue(), writable, CL_TRUE, 0, 4, &word, NO_EVENTS));
  check(clEnqueueCopyBuffer(queue(), writable, readable, 0, 0, 4, NO_EVENTS));
  EXPECT_THAT(read<u32>(readable), ElementsAre(5));
}

TEST_F(Buffers, OverlappingAndRepeatedMapsKeepEachOthersWrites) {
  for (const cl_mem_flags flags :
       {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR}) {
    Bytes host = random_bytes(100), model = host;
    const Buffer mapped = flagged(flags, 100, host.data());
    u8* first = map(mapped, CL_MAP_WRITE, 10, 40);
    first[35] = model[45] = 1;
    u8* second = map(mapped, CL_MAP_READ | CL_MAP_WRITE, 30, 40);
    u8* again = map(mapped, CL_MAP_READ, 10, 90);
    EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, mapped, CL_MEM_MAP_COUNT), 3);
    EXPECT_EQ(Bytes(again, again + 90), Bytes(model.begin() + 10, model.end()));
    second[39] = model[69] = 2;
    EXPECT_EQ(unmap(mapped, second + 1), CL_INVALID_VALUE);
    for (u8* pointer : {first, second, again}) check(unmap(mapped, pointer));
    EXPECT_EQ(unmap(mapped, first), CL_INVALID_VALUE);
    EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, mapped, CL_MEM_MAP_COUNT), 0);
    EXPECT_EQ(read<u8>(mapped), model);
  }
}

TEST_F(Buffers, ManyMapsAtRandomAgreeWithOneArray) {
  Bytes model = random_bytes(40'000);
  const Buffer mapped = buffer(model);
  struct Live {
    u8* pointer;
    size_t offset, size;
  };
  std::vector<Live> live;
  std::minstd_rand random(1);
  for (int round = 0; round < 600 || !live.empty(); ++round) {
    if (round < 600 && random() % 40 >= live.size()) {
      const size_t offset = random() % 39 * 1000, size = 1 + random() % (random() % 2 ? 50 : 1999);
      live.push_back({map(mapped, CL_MAP_READ | CL_MAP_WRITE, offset, size), offset, size});
    }
    const auto chosen = live.begin() + static_cast<std::ptrdiff_t>(random() % live.size());
    ASSERT_TRUE(
        std::equal(chosen->pointer, chosen->pointer + chosen->size, &model[chosen->offset]));
    const size_t at = random() % chosen->size;
    chosen->pointer[at] = model[chosen->offset + at] = random();
    // An unmap cannot say which of the maps at its pointer it means.
    if (random() % 2 == 0) {
      const auto least = std::ranges::min_element(live, {}, [&](const Live& other) {
        return other.pointer == chosen->pointer ? other.size : kHuge;
      });
      check(unmap(mapped, least->pointer));
      live.erase(least);
    }
  }
  EXPECT_EQ(read<u8>(mapped), model);
}

TEST_F(Buffers, AnUnmappedRangeGivesItsHostMemoryBack) {
  const size_t page = getpagesize();
  const Buffer mapped = buffer(Bytes(64 * page, 7));
  u8* kept = map(mapped, CL_MAP_READ, 20 * page, 4);
  u8* all = map(mapped, CL_MAP_WRITE, 0, 64 * page);
  const auto resident_pages = [&] {
    std::array<unsigned char, 62> resident{};
    u8* first_whole_page = all + (page - reinterpret_cast<uintptr_t>(all) % page);
    EXPECT_EQ(mincore(first_whole_page, resident.size() * page, resident.data()), 0);
    return std::ranges::count_if(resident, [](unsigned char state) { return (state & 1) != 0; });
  };
  EXPECT_GT(resident_pages(), 1);
  check(unmap(mapped, all));
  finish();
  EXPECT_EQ(resident_pages(), 1);
  EXPECT_EQ(Bytes(kept, kept + 4), Bytes(4, 7));
}

TEST_F(Buffers, AMapForReadingWritesNothingBack) {
  const Buffer mapped = buffer(Words{1});
  u8* pointer = map(mapped, CL_MAP_READ, 0, 4);
  *pointer = 9;
  check(unmap(mapped, pointer));
  EXPECT_THAT(read<u32>(mapped), ElementsAre(1));
}

TEST_F(Buffers, MapsAndUnmapsMayAllBeEnqueuedAheadOfTheirData) {
  const Buffer mapped = buffer(Words{1});
  const Kernel step = kernel(kKernels, "step");
  for (u32 n = 0; n < 3; ++n) {
    enqueue_step(queue(), step, mapped, 1, n);
    check(unmap(mapped, create(clEnqueueMapBuffer, queue(), mapped, CL_FALSE, CL_MAP_WRITE, 0, 4,
                               NO_EVENTS)));
  }
  EXPECT_THAT(read<u32>(mapped), ElementsAre(32));
}

TEST_F(Buffers, MappedMemoryLastsUntilItsUnmapHasRun) {
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    for (const cl_map_flags access : {CL_MAP_READ, CL_MAP_WRITE}) {
      Bytes host = random_bytes(100);
      const Bytes expected = host;
      Buffer mapped = flagged(flags, 100, host.data());
      std::atomic<bool> destroyed = false;
      const auto note = [](cl_mem, void* to) { *static_cast<std::atomic<bool>*>(to) = true; };
      check(clSetMemObjectDestructorCallback(mapped, note, &destroyed));

      const Buffer copy = buffer(100);
      const Event gate = user_event(context());
      const cl_event wait = gate;
      u8* pointer = map(mapped, access, 0, 100);
      check(clEnqueueWriteBuffer(queue(), copy, CL_FALSE, 0, 100, pointer, 1, &wait, nullptr));
      check(unmap(mapped, pointer));
      mapped.reset();
      EXPECT_FALSE(destroyed);
      check(clSetUserEventStatus(gate, CL_COMPLETE));
      EXPECT_EQ(read<u8>(copy), expected);
      ASSERT_TRUE(eventually([&] { return destroyed.load(); }));
    }
  }
}

TEST_F(Buffers, AWriteTakesWhatAnEarlierReadBrings) {
  const Buffer from = buffer(Words{1}), to = buffer(4);
  const Kernel step = kernel(kKernels, "step");
  u32 relay = 0;
  enqueue_step(queue(), step, from, 1, 4);
  check(clEnqueueReadBuffer(queue(), from, CL_FALSE, 0, 4, &relay, NO_EVENTS));
  check(clEnqueueWriteBuffer(queue(), to, CL_FALSE, 0, 4, &relay, NO_EVENTS));
  EXPECT_THAT(read<u32>(to), ElementsAre(7));
}

TEST_F(Buffers, MayBeReleasedWhileInUse) {
  const Kernel sum = kernel(kKernels, "sum");
  const Buffer total = buffer(Words(64));
  for (u32 n = 1; n <= 100; ++n) {
    const Buffer term = buffer(Words(64, n));
    set_arguments(sum, total, total, term);
    enqueue(sum, {64}, {});
  }
  EXPECT_EQ(read<u32>(total), Words(64, 5050));
}

TEST_F(Buffers, DestructorCallbacksRunInReverseAfterTheLastUse) {
  std::atomic<int> order = 0;
  const auto one = [](cl_mem, void* to) { *static_cast<std::atomic<int>*>(to) += 1; };
  const auto two = [](cl_mem, void* to) { *static_cast<std::atomic<int>*>(to) = 20; };
  Words host{6};
  Buffer parent = flagged(CL_MEM_USE_HOST_PTR, 4, host.data());
  EXPECT_EQ(clSetMemObjectDestructorCallback(parent, nullptr, nullptr), CL_INVALID_VALUE);
  check(clSetMemObjectDestructorCallback(parent, one, &order));
  check(clSetMemObjectDestructorCallback(parent, two, &order));

  const Buffer copy = buffer(4);
  const Event gate = user_event(context());
  const cl_event wait = gate;
  check(clEnqueueCopyBuffer(queue(), sub_buffer(parent, 0, 4), copy, 0, 0, 4, 1, &wait, nullptr));
  parent.reset();
  EXPECT_EQ(order, 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_TRUE(eventually([&] { return order == 21; }));
  host[0] = 0;
  EXPECT_THAT(read<u32>(copy), ElementsAre(6));
}

}  // namespace
}  // namespace r600cl::test
