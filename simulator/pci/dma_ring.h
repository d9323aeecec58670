// The ring of a DMA engine, with which Linux moves buffer objects. It takes no modelled time.
#pragma once

#include "simulator/pci/ring_thread.h"
#include "simulator/pci/shared_units.h"

namespace r600cl::sim::pci {

class DmaRing {
 public:
  DmaRing(SharedUnits& card, u32 engine);

  // Call after a write to the control register or the write pointer.
  void wake();
  bool is_hung() const { return thread_.is_hung(); }

 private:
  // A place in a ring or in an indirect buffer.
  struct Cursor {
    std::span<const u32> words;
    size_t position = 0;

    u32 take() { return words[position++ % words.size()]; }
    u64 take_qword();
    u64 take_address();
  };

  bool is_enabled() const;
  bool has_work() const;
  void step();
  void execute(Cursor& cursor);
  void write(u32 header, Cursor& cursor);
  void transfer(u32 header, u32 packet_words, Cursor& cursor);
  void use_semaphore(u32 header, Cursor& cursor);
  void run_indirect_buffer(Cursor& cursor);
  void trap();

  SharedUnits& card_;
  u32 engine_;
  RingThread thread_;  // last, as it uses all the above
};

}  // namespace r600cl::sim::pci
