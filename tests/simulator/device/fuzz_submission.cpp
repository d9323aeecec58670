// Plays its input to a simulated card: ioctls, command streams and the machine code in memory.
//
// The input is dwords. The first chooses the chip and the mode. Then come records: a dword with the
// action in its low byte, a parameter in the next and the length above them, and that many dwords.

#include <cstring>

#include <radeon_drm.h>

#include "tests/simulator/device/stream.h"

namespace r600cl::test {
namespace {

enum class Action : u8 { Packets, SetUp, Bind, Submit, Code, Create, Close, Query, Count };

constexpr size_t kMostObjects = 8;

// One millisecond of a large chip can take the instrumented simulator most of a minute.
constexpr double kLockupMs = 0.02;

class Player {
 public:
  explicit Player(u32 mode)
      : rig_(hw::all_chips()[(mode & 0xFF) % hw::all_chips().size()].name,
             {.core = {.strict = (mode & 0x100) != 0, .threads = 1}, .lockup_ms = kLockupMs}) {}

  void play(Action action, u32 parameter, std::span<const u32> body) {
    switch (action) {
      case Action::Packets:
        stream_.words.insert(stream_.words.end(), body.begin(), body.end());
        break;
      case Action::SetUp: stream_.set_up().invalidate(); break;
      case Action::Bind: stream_.bind(); break;
      case Action::Submit: submit(parameter, body); break;
      case Action::Code:
        std::ranges::copy(body.first(std::min(body.size(), words_of(stream_.code).size())),
                          words_of(stream_.code).begin());
        break;
      case Action::Create: create(parameter, body); break;
      case Action::Close: {
        drm_gem_close close{.handle = stream_.fence.handle() + 1 + parameter};
        rig_.device().request(DRM_IOCTL_GEM_CLOSE, &close);
        break;
      }
      default: {
        u64 answer = body.empty() ? 0 : body[0];
        drm_radeon_info info{.request = parameter, .value = reinterpret_cast<u64>(&answer)};
        rig_.device().request(DRM_IOCTL_RADEON_INFO, &info);
      }
    }
  }

 private:
  // The body is more entries for the table.
  void submit(u32 parameter, std::span<const u32> body) {
    for (; body.size() >= 3; body = body.subspan(3)) {
      stream_.table.push_back({body[0], body[1], body[2]});
    }
    stream_.table.push_back(stream_.fence.relocation(true));
    rig_.submit(stream_.words, stream_.table, parameter & 3, (parameter >> 2) ^ 1);
    stream_.fence.wait_idle();
    stream_.words.clear();
    stream_.table.clear();
  }

  void create(u32 parameter, std::span<const u32> body) {
    if (body.size() < 2 || ++objects_ > kMostObjects) return;
    drm_radeon_gem_create request{.size = body[0], .initial_domain = parameter, .flags = body[1]};
    if (rig_.device().request(DRM_IOCTL_RADEON_GEM_CREATE, &request) != 0 || body.size() < 4)
      return;
    drm_radeon_gem_mmap where{.handle = request.handle};
    rig_.device().request(DRM_IOCTL_RADEON_GEM_MMAP, &where);
    void* address = nullptr;
    if (rig_.device().node().map(where.addr_ptr + body[2], body[3], &address) != 0) return;
    static_cast<u8*>(address)[body[3] - 1] = 1;
    rig_.device().node().unmap(address, body[3]);
  }

  Rig rig_;
  Stream stream_{rig_};
  size_t objects_ = 0;
};

}  // namespace
}  // namespace r600cl::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace r600cl;
  using namespace r600cl::test;
  std::vector<u32> words(size / sizeof(u32));
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, words.size() * sizeof(u32));

  Player player(words[0]);
  for (std::span<const u32> rest = std::span(words).subspan(1); !rest.empty();) {
    const u32 header = rest[0];
    const auto body = rest.subspan(1, std::min<size_t>(header >> 16, rest.size() - 1));
    player.play(static_cast<Action>((header & 0xFF) % static_cast<u32>(Action::Count)),
                (header >> 8) & 0xFF, body);
    rest = rest.subspan(1 + body.size());
  }
  return 0;
}
