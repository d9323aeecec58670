#include <atomic>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

constexpr cl_int kDependencyFailed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

class Events : public testing::Test, public Session {
 protected:
  Event step(cl_command_queue on, u32 n, const std::vector<cl_event>& waits = {}) const {
    return enqueue_step(on, step_kernel, data, 1, n, waits);
  }
  u32 value() const { return read<u32>(data).front(); }

  // The function must outlive the callback.
  using Reaction = std::function<void(cl_event, cl_int)>;
  static void on(cl_event event, cl_int status, Reaction& reaction) {
    const auto call = [](cl_event of, cl_int now, void* to) {
      Reaction (*static_cast<Reaction*>(to))(of, now);
    };
    check(clSetEventCallback(event, status, call, &reaction));
  }

  const Kernel step_kernel = kernel(kKernels, "step");
  const Buffer data = buffer(Words{0});
  const Queue second = new_queue(context(), device());
  const Event gate = user_event(context());
};

TEST_F(Events, DescribeThemselves) {
  const auto type = [](cl_event of) {
    return query<cl_command_type>(clGetEventInfo, of, CL_EVENT_COMMAND_TYPE);
  };
  EXPECT_EQ(type(gate), CL_COMMAND_USER);
  EXPECT_EQ(status_of(gate), CL_SUBMITTED);
  EXPECT_EQ(query<void*>(clGetEventInfo, gate, CL_EVENT_COMMAND_QUEUE), nullptr);
  Event event = step(second, 1);
  EXPECT_EQ(type(event), CL_COMMAND_NDRANGE_KERNEL);
  EXPECT_EQ(query<void*>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE), second.get());
  EXPECT_EQ(query<void*>(clGetEventInfo, event, CL_EVENT_CONTEXT), context());
  check(clEnqueueTask(second, step_kernel, 0, nullptr, Into(event)));
  EXPECT_EQ(type(event), CL_COMMAND_TASK);
  check(clEnqueueMarkerWithWaitList(second, 0, nullptr, Into(event)));
  EXPECT_EQ(type(event), CL_COMMAND_MARKER);
  check(clEnqueueBarrierWithWaitList(second, 0, nullptr, Into(event)));
  EXPECT_EQ(type(event), CL_COMMAND_BARRIER);
}

TEST_F(Events, CallsRefuseBadArguments) {
  const cl_event one = gate;
  const auto nothing = [](cl_event, cl_int, void*) {};
  EXPECT_EQ(table_of(one).clWaitForEvents(0, &one), CL_INVALID_VALUE);
  EXPECT_EQ(table_of(one).clWaitForEvents(1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWaitForEvents(queue(), 0, &one), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWaitForEvents(queue(), 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueMarker(queue(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetEventCallback(gate, CL_COMPLETE, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetEventCallback(gate, CL_QUEUED, nothing, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(step(queue(), 1), CL_COMPLETE), CL_INVALID_EVENT);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Events, AUserEventHoldsBackOneQueueAndNotAnother) {
  const Event first = step(second, 1, {gate}), behind = step(second, 2);
  wait(step(queue(), 5));
  EXPECT_EQ(status_of(first), CL_QUEUED);
  EXPECT_EQ(status_of(behind), CL_QUEUED);
  std::jthread opener([&] { check(clSetUserEventStatus(gate, CL_COMPLETE)); });
  check(clFinish(second));
  EXPECT_EQ(status_of(behind), CL_COMPLETE);
  EXPECT_EQ(value(), (5 * 3 + 1) * 3 + 2);
}

TEST_F(Events, AHeldWriteTakesItsBytesOnlyWhenLetGo) {
  u32 word = 1;
  const cl_event wait = gate;
  check(clEnqueueWriteBuffer(queue(), data, CL_FALSE, 0, 4, &word, 1, &wait, nullptr));
  word = 2;
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(value(), 2);
}

TEST_F(Events, MarkersBarriersAndWaitsOrderQueues) {
  step(second, 1, {gate});
  Event marker;
  check(clEnqueueMarker(second, Into(marker)));
  const cl_event after_one = marker;
  check(clEnqueueWaitForEvents(queue(), 1, &after_one));
  check(clEnqueueBarrier(queue()));
  const Event two = step(queue(), 2);
  const cl_event after_two = two;
  check(clEnqueueBarrierWithWaitList(second, 1, &after_two, nullptr));
  const Event last = step(second, 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  wait(last);
  EXPECT_EQ(value(), (1 * 3 + 2) * 3);
}

TEST_F(Events, PollingAloneBringsACommandToItsEnd) {
  const Event event = step(queue(), 1);
  EXPECT_TRUE(eventually([&] { return status_of(event) == CL_COMPLETE; }));
}

TEST_F(Events, AFailureReachesDependentsAndNothingElse) {
  const Event direct = step(second, 1, {gate}), behind = step(second, 2);
  const Event across = step(queue(), 3, {behind});
  check(clSetUserEventStatus(gate, -77));
  EXPECT_EQ(status_of(gate), -77);
  for (const cl_event event : {direct.get(), behind.get(), across.get()}) {
    EXPECT_EQ(wait_for(event), kDependencyFailed);
    EXPECT_LT(status_of(event), 0);
  }
  EXPECT_LT(status_of(step(queue(), 4, {across})), 0);

  const cl_event failed = gate;
  u32 word = 9;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), data, CL_TRUE, 0, 4, &word, 1, &failed, nullptr),
            kDependencyFailed);
  EXPECT_EQ(error_of(clEnqueueMapBuffer, queue(), data, CL_TRUE, 0, 0, 4, 1, &failed, nullptr),
            kDependencyFailed);
  EXPECT_EQ(word, 9);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, data, CL_MEM_MAP_COUNT), 0);
  wait(step(second, 6));
  EXPECT_EQ(value(), 6);
}

TEST_F(Events, AnyFailureInAWaitListEndsTheWaitForTheRest) {
  for (size_t failing = 0; failing < 3; ++failing) {
    const std::array gates = {user_event(context()), user_event(context()), user_event(context())};
    const Event held = step(second, 1, {gates[0], gates[1], gates[2]});
    check(clSetUserEventStatus(gates[failing], -1));
    EXPECT_EQ(status_of(held), kDependencyFailed);
    for (const Event& other : gates) clSetUserEventStatus(other, CL_COMPLETE);
  }
  EXPECT_EQ(value(), 0);
}

TEST_F(Events, AFailureIsRememberedUntilItsCommandComesToTheFront) {
  const Event failing = user_event(context());
  const Event first = step(second, 1, {gate}), behind = step(second, 2, {failing});
  check(clSetUserEventStatus(failing, -1));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(wait_for(behind), kDependencyFailed);
  EXPECT_EQ(wait_for(first), CL_SUCCESS);
  EXPECT_EQ(value(), 1);
}

TEST_F(Events, ALongChainNeedsNoDeepStack) {
  for (const cl_int outcome : {CL_COMPLETE, -1}) {
    const Event start = user_event(context());
    Event last;
    cl_event previous = start;
    for (int i = 0; i < 30'000; ++i, previous = last) {
      check(clEnqueueMarkerWithWaitList(i % 2 == 0 ? queue() : second, 1, &previous, Into(last)));
    }
    check(clSetUserEventStatus(start, outcome));
    EXPECT_EQ(wait_for(last), outcome == CL_COMPLETE ? CL_SUCCESS : kDependencyFailed);
  }
}

TEST_F(Events, CallbacksComeUnaskedInTheOrderOfTheStatuses) {
  std::atomic<int> heard = 0;
  Reaction note = [&](cl_event, cl_int status) { heard = heard * 10 + status + 1; };
  Event event = step(queue(), 1, {gate});
  for (const cl_int status : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING}) on(event, status, note);
  event.reset();
  EXPECT_EQ(heard, 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return heard == 321; }));

  on(gate, CL_COMPLETE, note);
  EXPECT_TRUE(eventually([&] { return heard == 3211; }));
}

TEST_F(Events, FinishLetsDueCallbacksRunFirst) {
  std::atomic<bool> has_run = false;
  Reaction note = [&](cl_event, cl_int) { has_run = value() == 1; };
  on(step(queue(), 1), CL_COMPLETE, note);
  finish();
  EXPECT_TRUE(has_run);
}

TEST_F(Events, FinishReturnsThoughACallbackWaitsForItsCaller) {
  std::atomic<bool> has_returned = false, has_run = false;
  Reaction block = [&](cl_event, cl_int) {
    has_run = eventually([&] { return has_returned.load(); });
  };
  on(step(queue(), 1), CL_COMPLETE, block);
  finish();
  has_returned = true;
  EXPECT_TRUE(eventually([&] { return has_run.load(); }));
}

TEST_F(Events, ACallbackHearsOfAFailure) {
  std::atomic<cl_int> heard = 0;
  Reaction note = [&](cl_event, cl_int status) { heard = status; };
  on(step(queue(), 1, {gate}), CL_COMPLETE, note);
  check(clSetUserEventStatus(gate, -5));
  EXPECT_TRUE(eventually([&] { return heard == kDependencyFailed; }));
}

TEST_F(Events, CallbacksMayCallOpenClAndEvenBlockInIt) {
  u32 rounds = 0, seen = 0;
  Reaction again = [&](cl_event, cl_int) {
    seen = value();
    ++rounds < 4 ? on(step(queue(), 1), CL_COMPLETE, again)
                 : check(clSetUserEventStatus(gate, CL_COMPLETE));
  };
  on(step(queue(), 1), CL_COMPLETE, again);
  wait(gate);
  EXPECT_EQ(seen, 40);
}

TEST_F(Events, ReleasingAQueueRunsWhatItHolds) {
  Queue brief = new_queue(context(), device());
  u32 word = 0;
  step(brief, 8, {gate});
  Event done;
  check(clEnqueueReadBuffer(brief, data, CL_FALSE, 0, 4, &word, 0, nullptr, Into(done)));
  brief.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  wait(done);
  EXPECT_EQ(word, 8);
}

TEST_F(Events, ProfilingTellsWhenAndForHowLongCommandsRan) {
  const Session timed(device(), CL_QUEUE_PROFILING_ENABLE);
  const Kernel churn = timed.kernel(kKernels, "churn");
  const Buffer words = timed.buffer(Words(64));
  const Event start = user_event(timed.context());
  const Event brief = enqueue_step(timed.queue(), churn, words, 64, 10, {start});
  const Event lengthy = enqueue_step(timed.queue(), churn, words, 64, 3000);
  const Event untimed = step(queue(), 1);
  finish();
  for (const cl_event event : {brief.get(), start.get(), untimed.get()}) {
    cl_ulong time = 0;
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &time, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  }
  check(clSetUserEventStatus(start, CL_COMPLETE));
  timed.finish();

  const auto times = [](cl_event event) {
    std::vector<cl_ulong> all;
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; ++name) {
      all.push_back(query<cl_ulong>(clGetEventProfilingInfo, event, name));
    }
    EXPECT_TRUE(std::ranges::is_sorted(all));
    return all;
  };
  const std::vector<cl_ulong> first = times(brief), next = times(lengthy);
  EXPECT_GT(first[2], first[0]);  // what clpeak reports as the latency of a launch
  EXPECT_LE(first[3], next[2]);
  EXPECT_GT(first[3], first[2]);
  // Each round takes the chip at least eight cycles.
  const auto mhz = query<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_CLOCK_FREQUENCY);
  EXPECT_GE(next[3] - next[2], 3000 * 8 * 1000 / mhz);
}

}  // namespace
}  // namespace r600cl::test
