// Strict mode's account of what has been waited for, flushed and invalidated.
//
// The simulator carries out each packet before the next, so a missing wait could never show as a
// wrong result. This class follows what the chip might still be doing instead, and throws Refusal
// where the outcome would depend on it. It knows the ranges that a dispatch binds and names, not
// the bytes that it touches.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "simulator/processor/options.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim {

// The cache through which a shader reads.
enum class Cache : u8 { Texture, Shader, None };

class Coherence {
 public:
  Coherence(const hw::Chip& chip, const Options& options) : chip_(chip), options_(options) {}

  // A dispatch declares its uses, and then starts.
  void shader_reads(AddressRange range, Cache cache, std::string_view what);
  void shader_writes(AddressRange range, u32 rat, bool cacheless);
  void start_dispatch();

  void transfer(std::optional<AddressRange> source, AddressRange destination, bool sync);
  void write_config_register(u32 address) const;
  void write_completion_word(bool flushes) const;

  void wait_for_graphics() { graphics_may_run_ = false; }
  void wait_for_dispatches();
  void wait_for_transfers();
  void stop_prefetcher() { prefetcher_may_lead_ = false; }
  void flush_color_caches();
  void surface_sync(u32 actions);
  void deallocate_state();
  void clear_state() { needs_clear_state_ = state_allocated_; }

  void end_submission() const;

 private:
  // It reaches memory by a wait, the flush event, and then a SURFACE_SYNC that names its RAT.
  struct ShaderWrite {
    AddressRange range;
    u32 rat = 0;
    bool cacheless = false;
    bool ended = false;
    bool flush_started = false;
  };

  struct Staleness {
    bool everywhere = true;  // the CPU may have written anything before the submission
    std::vector<AddressRange> ranges;
  };

  void require_landed(AddressRange range, std::string_view user) const;
  void land(AddressRange range);

  const hw::Chip& chip_;
  const Options& options_;
  bool graphics_may_run_ = true;  // another program's
  bool dispatches_may_run_ = false;
  bool has_dispatched_ = false;
  bool state_allocated_ = false;  // this and the next: Cayman
  bool needs_clear_state_ = false;
  bool prefetcher_may_lead_ = false;  // of a wait that it does not take part in
  std::vector<AddressRange> declared_reads_, shader_reads_;
  std::vector<ShaderWrite> declared_writes_, shader_writes_;
  std::vector<AddressRange> transfer_reads_, transfer_writes_;
  std::array<Staleness, 2> stale_;  // by Cache
};

}  // namespace r600cl::sim
