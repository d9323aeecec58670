// Eight threads make seeded random calls in one context of two devices, and check every result
// against a model in host memory. They share the queues, the program, a buffer that they only read,
// and one that they update in turn, ordered by events alone.
#include <atomic>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

constexpr size_t kBlock = 64;  // words; sub-buffers start at multiples of this

struct Shared {
  std::vector<cl_device_id> devices = find_devices();
  Context context{
      create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr)};
  Program program = unbuilt_program(context, kKernels);
  std::vector<Queue> queues;
  Words table_words = Words(4 * kBlock, 0x01020304);
  Buffer table{create(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 16 * kBlock,
                      table_words.data())};
  std::atomic<int> callbacks_due = 0;

  std::mutex turn;
  u32 tally_value = 0;
  Buffer tally{create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, &tally_value)};
  Event tally_written;

  Shared() {
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    for (size_t i = 0; i < 4; ++i)
      queues.push_back(new_queue(context, devices[i % devices.size()]));
    check(clEnqueueMarker(queues[0], Into(tally_written)));
  }
};

// Each of its commands goes to any queue, and waits for the one before.
class Client {
 public:
  Client(Shared& shared, u32 seed) : shared_(shared), random_(seed) {
    check(clEnqueueMarker(any_queue(), Into(last_)));
    for (Modelled& modelled : buffers_) replace(modelled);
  }

  void run(int steps) {
    for (int i = 0; i < steps && !testing::Test::HasFailure(); ++i) act(buffers_[below(3)]);
    for (Modelled& modelled : buffers_) verify(modelled);
  }

 private:
  struct Modelled {
    Buffer buffer;
    Words words;
  };
  struct Part {
    size_t first, count;
  };

  size_t below(size_t limit) { return random_() % limit; }
  cl_command_queue any_queue() { return shared_.queues[below(shared_.queues.size())]; }
  Part any_part(const Modelled& of) {
    const size_t first = below(of.words.size());
    return {first, 1 + below(of.words.size() - first)};
  }
  Words any_words(size_t count) {
    Words words(count);
    for (u32& word : words) word = random_();
    return words;
  }

  template <class Function, class... Arguments>
  void then(Function enqueue, Arguments... arguments) {
    const cl_event before = last_;
    check(enqueue(any_queue(), arguments..., 1, &before, Into(last_)));
  }

  void act(Modelled& subject) {
    switch (below(12)) {
      case 0: return replace(subject);
      case 1: return write(subject);
      case 2: return fill(subject);
      case 3: return copy(subject, buffers_[below(3)]);
      case 4: return step_sub_buffer(subject);
      case 5: return add_table(subject);
      case 6: return map(subject);
      case 7: return verify(subject);
      case 8: return pass_gate(subject);
      case 9: return ask_for_callback();
      case 10: return take_turn();
      default: return meddle();
    }
  }

  void replace(Modelled& subject) {
    subject.words = any_words(kBlock * (1 + below(4)));
    subject.buffer = Buffer(create(clCreateBuffer, shared_.context, CL_MEM_COPY_HOST_PTR,
                                   4 * subject.words.size(), subject.words.data()));
  }

  void write(Modelled& subject) {
    const auto [first, count] = any_part(subject);
    const Words& words = being_written_.emplace_back(any_words(count));
    then(clEnqueueWriteBuffer, subject.buffer.get(), below(2), 4 * first, 4 * count, words.data());
    std::ranges::copy(words, &subject.words[first]);
  }

  void fill(Modelled& subject) {
    const auto [first, count] = any_part(subject);
    const u32 word = random_();
    then(clEnqueueFillBuffer, subject.buffer.get(), &word, 4, 4 * first, 4 * count);
    std::fill_n(&subject.words[first], count, word);
  }

  void copy(const Modelled& from, Modelled& to) {
    if (&from == &to) return;
    const Part source = any_part(from), target = any_part(to);
    const size_t count = std::min(source.count, target.count);
    then(clEnqueueCopyBuffer, from.buffer.get(), to.buffer.get(), 4 * source.first,
         4 * target.first, 4 * count);
    std::copy_n(&from.words[source.first], count, &to.words[target.first]);
  }

  void step_sub_buffer(Modelled& subject) {
    const size_t first = kBlock * below(subject.words.size() / kBlock), count = 1 + below(kBlock);
    const u32 n = random_();
    last_ = enqueue_step(any_queue(), step_, sub_buffer(subject.buffer, 4 * first, 4 * count),
                         count, n, {last_});
    for (u32& word : std::span(subject.words).subspan(first, count)) word = word * 3 + n;
  }

  void add_table(Modelled& subject) {
    const Kernel sum(create(clCreateKernel, shared_.program, "sum"));
    const auto [first, count] = any_part(subject);
    set_arguments(sum, subject.buffer, subject.buffer, shared_.table);
    then(clEnqueueNDRangeKernel, sum.get(), 1, &first, &count, nullptr);
    for (size_t i = first; i < first + count; ++i) subject.words[i] += shared_.table_words[i];
  }

  void map(Modelled& subject) {
    const auto [first, count] = any_part(subject);
    const cl_event before = last_;
    auto* words = static_cast<u32*>(create(clEnqueueMapBuffer, any_queue(), subject.buffer, CL_TRUE,
                                           CL_MAP_READ | CL_MAP_WRITE, 4 * first, 4 * count, 1,
                                           &before, nullptr));
    EXPECT_TRUE(std::equal(words, words + count, &subject.words[first]));
    words[count - 1] = subject.words[first + count - 1] = random_();
    then(clEnqueueUnmapMemObject, subject.buffer.get(), words);
  }

  void verify(const Modelled& subject) {
    Words words(subject.words.size());
    then(clEnqueueReadBuffer, subject.buffer.get(), CL_FALSE, 0, 4 * words.size(), words.data());
    if (below(2) == 0) {
      check(wait_for(last_));
    } else {
      ASSERT_TRUE(eventually([&] { return status_of(last_) == CL_COMPLETE; }));
    }
    EXPECT_EQ(words, subject.words);
    being_written_.clear();
  }

  void pass_gate(Modelled& subject) {
    const Event gate = user_event(shared_.context);
    const std::array<cl_event, 2> waits{gate, last_};
    check(clEnqueueBarrierWithWaitList(any_queue(), 2, waits.data(), Into(last_)));
    fill(subject);
    EXPECT_EQ(status_of(last_), CL_QUEUED);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
  }

  void ask_for_callback() {
    const auto arrive = [](cl_event event, cl_int, void* due) {
      EXPECT_EQ(status_of(event), CL_COMPLETE);
      --*static_cast<std::atomic<int>*>(due);
    };
    ++shared_.callbacks_due;
    check(clSetEventCallback(last_, CL_COMPLETE, arrive, &shared_.callbacks_due));
  }

  void take_turn() {
    const u32 n = random_();
    const std::lock_guard lock(shared_.turn);
    shared_.tally_written =
        enqueue_step(any_queue(), step_, shared_.tally, 1, n, {shared_.tally_written});
    shared_.tally_value = shared_.tally_value * 3 + n;
  }

  void meddle() {
    check(clRetainMemObject(shared_.table));
    check(below(2) == 0 ? clFlush(any_queue()) : clFinish(any_queue()));
    EXPECT_EQ(clEnqueueCopyBuffer(any_queue(), shared_.table, shared_.table, 0, 4, 8, NO_EVENTS),
              CL_MEM_COPY_OVERLAP);
    check(clReleaseMemObject(shared_.table));
    if (below(20) == 0) {
      check(clBuildProgram(unbuilt_program(shared_.context, kKernels), 0, nullptr, "", nullptr,
                           nullptr));
    }
  }

  Shared& shared_;
  std::minstd_rand random_;
  Kernel step_{create(clCreateKernel, shared_.program, "step")};
  std::array<Modelled, 3> buffers_;
  std::deque<Words> being_written_;
  Event last_;
};

void run_clients(u32 seed, int steps) {
  Shared shared;
  std::vector<std::jthread> threads;
  for (u32 i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] { EXPECT_NO_THROW(Client(shared, 8 * seed + i).run(steps)); });
  }
  threads.clear();
  check(wait_for(shared.tally_written));
  u32 tally = 0;
  check(clEnqueueReadBuffer(shared.queues[0], shared.tally, CL_TRUE, 0, 4, &tally, NO_EVENTS));
  EXPECT_EQ(tally, shared.tally_value);
  EXPECT_TRUE(eventually([&] { return shared.callbacks_due == 0; }));
}

TEST(Threads, RandomCallsAgreeWithAModel) { run_clients(1, 400); }

TEST(LongThreads, RandomCallsAgreeWithAModel) {
  for (u32 seed = 2; seed < 22; ++seed) run_clients(seed, 2000);
}

TEST(Threads, UsingAHandleWhileAnotherThreadReleasesItIsAtWorstAnError) {
  const Session cl;
  std::atomic<cl_mem> current = nullptr;
  const std::jthread user([&](const std::stop_token& stop) {
    for (const u32 word = 0; !stop.stop_requested(); std::this_thread::yield()) {
      EXPECT_THAT(clEnqueueFillBuffer(cl.queue(), current, &word, 4, 0, 4, NO_EVENTS),
                  testing::AnyOf(CL_SUCCESS, CL_INVALID_MEM_OBJECT));
    }
  });
  for (int i = 0; i < 20'000; ++i) current = cl.buffer(4).get();
}

}  // namespace
}  // namespace r600cl::test
