// Coherence between devices: which of a context's devices hold the current value of each byte of a
// memory object. It goes by ranges, so that devices working on different sub-buffers do not pass
// the parent to and fro.
#pragma once

#include <map>
#include <vector>

#include "runtime/core/memory/region.h"

namespace r600cl::runtime {

class Residency {
 public:
  struct Missing {
    ByteRange range;
    size_t source;  // a device that has it

    bool operator==(const Missing&) const = default;
  };

  // The parts of a range that the device lacks. Bytes that were never written are not missing
  // anywhere.
  std::vector<Missing> missing(const ByteRange& range, size_t device) const;

  // After this, the next written() or copied() of this range allocates nothing.
  void prepare(const ByteRange& range);

  // The device alone now has the range.
  void written(const ByteRange& range, size_t device);
  // The device has it too.
  void copied(const ByteRange& range, size_t device);

  // Counts writes, so that a copy under way can tell whether it is still current.
  u64 time() const { return time_; }
  bool written_since(const ByteRange& range, u64 time) const;

 private:
  struct Span {
    u64 devices = 0;  // a bit for each
    u64 written_at = 0;
  };
  using Spans = std::map<u64, Span>;  // by first byte; each reaches to the next

  Spans::const_iterator span_at(u64 offset) const;

  Spans spans_{{0, Span{}}};
  u64 time_ = 0;
};

}  // namespace r600cl::runtime
