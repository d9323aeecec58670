#include "runtime/gpu/engine.h"

#include <mutex>
#include <utility>

#include "runtime/gpu/launch/launcher.h"
#include "runtime/gpu/launch/program_image.h"
#include "runtime/gpu/memory/device_memory.h"
#include "runtime/gpu/submit/submitter.h"

namespace r600cl::runtime {

// Addresses are assigned under `mutex`, in the order of submission; the submitter has a lock of its
// own, so that waiting and polling go on while buffers are being moved.
struct EngineState {
  explicit EngineState(std::shared_ptr<const Gpu> of_gpu)
      : gpu(std::move(of_gpu)),
        submitter(*gpu),
        memory(*gpu, submitter),
        launcher(*gpu, memory, submitter) {}

  void trim_unless_busy() noexcept {
    if (const std::unique_lock lock(mutex, std::try_to_lock); lock) memory.trim();
  }

  std::shared_ptr<const Gpu> gpu;
  Submitter submitter;
  std::mutex mutex;
  DeviceMemory memory;
  Launcher launcher;
};

namespace {

// Submits the commands that move bytes.
class Transfers {
 public:
  Transfers(EngineState& state, Interval* timing) : state_(state), timing_(timing) {}

  Ticket operator()(const ReadCommand& read) const {
    Block& source = block_of(*read.source);
    require_intact(source);
    place({&source});
    if (is_in_place(source, read.from, read.destination, read.to))
      return state_.submitter.push(MarkerCommand{}, timing_, {&source.last_write, 1});
    return state_.submitter.push(Transfer::read(DeviceMemory::rows_of(source, read.from),
                                                read.destination, read.to, read.extent),
                                 timing_, {&source.last_write, 1});
  }

  Ticket operator()(const WriteCommand& write) const {
    Block& target = writable(*write.destination, write.extent);
    place({&target});
    if (is_in_place(target, write.to, write.source, write.from))
      return overwrite(target, write.extent, MarkerCommand{});
    return overwrite(target, write.extent,
                     Transfer::write(write.source, write.from,
                                     DeviceMemory::rows_of(target, write.to), write.extent));
  }

  Ticket operator()(const CopyCommand& copy) const {
    Block& source = block_of(*copy.source);
    require_intact(source);
    Block& target = writable(*copy.destination, copy.extent);
    place({&source, &target});
    return overwrite(target, copy.extent,
                     Transfer::copy(DeviceMemory::rows_of(source, copy.from),
                                    DeviceMemory::rows_of(target, copy.to), copy.extent),
                     source.last_write);
  }

  Ticket operator()(const FillCommand& fill) const {
    Block& target = writable(*fill.destination, fill.extent);
    place({&target});
    return overwrite(
        target, fill.extent,
        Transfer::fill(fill.pattern, DeviceMemory::rows_of(target, fill.to), fill.extent));
  }

 private:
  static bool is_in_place(const Block& block, const Pitched& at, const void* host,
                          const Pitched& on_host) {
    const std::byte* own = DeviceMemory::host_address_of(block);
    return own != nullptr && own == host && at == on_host;
  }

  static Block& writable(const Storage& storage, const Extent& extent) {
    Block& block = block_of(storage);
    if (extent.bytes() < block.meaningful_bytes) {
      require_intact(block);
    } else {
      block.wants_zeros = false;
    }
    return block;
  }

  void place(std::initializer_list<Block*> blocks) const {
    state_.memory.place_for_transfer(blocks);
  }

  Ticket overwrite(Block& target, const Extent& extent, Task&& task, Ticket source = {}) const {
    const bool keeps_some = extent.bytes() < target.meaningful_bytes;
    const std::array inputs{source, keeps_some ? target.last_write : Ticket{}};
    target.last_write = state_.submitter.push(std::move(task), timing_, inputs);
    target.lost_because = nullptr;
    return target.last_write;
  }

  EngineState& state_;
  Interval* timing_;
};

}  // namespace

Storage::Storage(Storage&& other) noexcept
    : state_(std::move(other.state_)), block_(std::exchange(other.block_, nullptr)) {}

Storage& Storage::operator=(Storage&& other) noexcept {
  Storage taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(block_, taken.block_);
  return *this;
}

Storage::~Storage() {
  if (block_ == nullptr) return;
  const std::lock_guard lock(state_->mutex);
  state_->memory.destroy(*block_);
}

LoadedProgram::LoadedProgram(LoadedProgram&& other) noexcept
    : state_(std::move(other.state_)), image_(std::exchange(other.image_, nullptr)) {}

LoadedProgram& LoadedProgram::operator=(LoadedProgram&& other) noexcept {
  LoadedProgram taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(image_, taken.image_);
  return *this;
}

LoadedProgram::~LoadedProgram() {
  if (image_ == nullptr) return;
  const std::lock_guard lock(state_->mutex);
  state_->memory.destroy(*image_->constants);
  delete image_;
}

Engine::Engine(std::shared_ptr<const Gpu> gpu)
    : state_(std::make_shared<EngineState>(std::move(gpu))) {}

Engine::~Engine() { state_->submitter.shut_down(); }

Storage Engine::create_storage(u64 bytes, u64 padding, bool prefers_host) {
  const std::lock_guard lock(state_->mutex);
  Storage storage;
  storage.state_ = state_;
  storage.block_ = &state_->memory.create(bytes, padding, prefers_host);
  return storage;
}

std::shared_ptr<std::byte> Engine::lend(const Storage& storage) try {
  std::unique_lock lock(state_->mutex);
  state_->memory.apply_damage();
  std::shared_ptr<std::byte> memory = state_->memory.lend(block_of(storage));
  lock.unlock();
  if (!memory) return nullptr;
  std::byte* const address = memory.get();
  return {address, [state = state_, memory = std::move(memory)](std::byte*) mutable {
            memory.reset();
            std::exchange(state, nullptr)->trim_unless_busy();  // its slab may now shrink
          }};
} catch (const GpuError& error) {
  if (error.failure().kind != Failure::Kind::OutOfDeviceMemory) throw;
  return nullptr;  // the map's own command may yet find room
}

LoadedProgram Engine::load(std::shared_ptr<const compiler::Program> program) {
  auto image = std::make_unique<ProgramImage>(std::move(program));
  const std::lock_guard lock(state_->mutex);
  image->constants = &state_->memory.create_copy({image->program, &image->program->constants});
  LoadedProgram loaded;
  loaded.state_ = state_;
  loaded.image_ = image.release();
  return loaded;
}

Ticket Engine::submit(const GpuCommand& command, Interval* timing) {
  const std::lock_guard lock(state_->mutex);
  state_->memory.apply_damage();
  return std::visit(
      Overloaded{Transfers(*state_, timing),
                 [&](MarkerCommand marker) { return state_->submitter.push(marker, timing); },
                 [&](const LaunchCommand& launch) {
                   return state_->launcher.submit(launch, *launch.program->image_, timing);
                 }},
      command);
}

void Engine::flush() noexcept { state_->submitter.flush(); }

Progress Engine::poll(Ticket ticket) noexcept { return state_->submitter.poll(ticket); }

Progress Engine::peek(Ticket ticket) const noexcept { return state_->submitter.peek(ticket); }

std::optional<Failure> Engine::wait(Ticket ticket) noexcept {
  const std::optional<Failure> failure = state_->submitter.wait(ticket);
  state_->trim_unless_busy();
  return failure;
}

}  // namespace r600cl::runtime
