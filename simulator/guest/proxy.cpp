#include "simulator/guest/proxy.h"

#include <linux/pci_regs.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "simulator/pci/video_bios.h"

namespace r600cl::sim::guest {
namespace {

using hw::mmio::kApertureBytes;

// Room for all that a card of 2 GiB evicts. The host gives only the pages that are touched.
constexpr u64 kRamBytes = 6 * kGiB;
constexpr u64 kLowRamBytes = 2 * kGiB;
constexpr u64 kHighRamAddress = 4 * kGiB;
constexpr u32 kApertureAddress = 1 * kGiB;

// The protocol, as in QEMU's include/hw/remote/mpqemu-link.h.
enum class Command : i32 {
  MemoryMap,
  Reply,
  ConfigWrite,
  ConfigRead,
  BarWrite,
  BarRead,
  InterruptDescriptors,
  Reset,
};

struct Header {
  Command command;
  u64 body_bytes;
};

union Body {
  struct {
    u32 offset, value, bytes;
  } config;
  struct {
    u64 address, value;
    u32 bytes;
  } bar;
  std::array<u64, 24> memory_map;
};

struct Reply {
  Header header{Command::Reply, sizeof(u64)};
  u64 value = 0;
};

// Descriptors that come with the bytes are dropped.
bool receive(const File& socket, void* bytes, size_t count) {
  return count == 0 ||
         ::recv(socket.descriptor(), bytes, count, MSG_WAITALL) == static_cast<ssize_t>(count);
}

File rom_of(const hw::Chip& chip) {
  const std::vector<u8> bios = pci::video_bios(chip);
  return File::in_memory(std::string(bios.begin(), bios.end()));
}

}  // namespace

Proxy::Proxy(const hw::Chip& chip, const Options& options)
    : rom_(rom_of(chip)), card_(chip, options, *this) {
  checked(::ftruncate(ram_.descriptor(), kRamBytes), "make the guest's RAM");
  map(kApertureAddress, card_.aperture());
}

void Proxy::plug_into(QemuOptions& qemu) {
  qemu.add("-m", "{}B", kRamBytes);
  qemu.add("-object", "memory-backend-file,id=ram,size={},mem-path={},share=on", kRamBytes,
           ram_.path());
  qemu.add("-machine", "memory-backend=ram,max-ram-below-4g={}", kLowRamBytes);
  qemu.add("-device", "x-pci-proxy-dev,fd={},romfile={},romsize={}", qemu.pass(accesses_),
           rom_.path(), pci::kVideoBiosBytes);
  qemu.add("-chardev", "socket,id=interrupts,fd={}", qemu.pass(interrupts_));
  qemu.add("-object", "qtest,id=qtest,chardev=interrupts,log=none");
  // Without nocrs, Linux would move a BAR that lies outside the host bridge's windows.
  qemu.linux_parameters.push_back(
      fmt::format("memmap={}${:#x} pci=nocrs", kApertureBytes, kApertureAddress));
}

void Proxy::serve() {
  const File& socket = accesses_.ours;
  Header header{};
  Body body{};
  while (receive(socket, &header, sizeof header)) {
    if (header.body_bytes > sizeof body) throw std::runtime_error("QEMU's message is too long");
    if (!receive(socket, &body, header.body_bytes)) return;
    Reply reply;
    switch (header.command) {
      case Command::ConfigWrite:
        card_.write_config(body.config.offset, body.config.bytes, body.config.value);
        break;
      case Command::ConfigRead:
        reply.value = read_config(body.config.offset, body.config.bytes);
        break;
      case Command::BarWrite: card_.write(body.bar.address, body.bar.value); break;
      case Command::BarRead: reply.value = card_.read(body.bar.address); break;
      case Command::Reset: qemu_has_probed_ = true; break;
      case Command::MemoryMap:
      case Command::InterruptDescriptors:
      case Command::Reply: continue;
    }
    ::send(socket.descriptor(), &reply, sizeof reply, MSG_NOSIGNAL);
  }
}

u32 Proxy::read_config(u32 offset, u32 bytes) const {
  const u32 value = card_.read_config(offset, bytes);
  if (offset != PCI_BASE_ADDRESS_0) return value;
  if (!qemu_has_probed_) return 0;
  const u32 flags = value % kApertureBytes;
  const bool is_being_sized = value - flags == static_cast<u32>(-kApertureBytes);
  return is_being_sized ? value : kApertureAddress | flags;
}

void Proxy::map(u64 address, Memory view) {
  const u64 offset = address < kHighRamAddress ? address : address - kHighRamAddress + kLowRamBytes;
  const void* mapped =
      ::mmap(view.data(), view.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             ram_.descriptor(), static_cast<off_t>(offset));
  checked(mapped == MAP_FAILED ? -1 : 0, "map the guest's memory (see vm.max_map_count)");
}

void Proxy::interrupt(u32 address, u32 data) {
  const int socket = interrupts_.ours.descriptor();
  std::array<char, 4096> earlier_replies{};
  ::recv(socket, earlier_replies.data(), earlier_replies.size(), MSG_DONTWAIT);
  const std::string command = fmt::format("writel {:#x} {:#x}\n", address, data);
  ::send(socket, command.data(), command.size(), MSG_NOSIGNAL);
}

}  // namespace r600cl::sim::guest
