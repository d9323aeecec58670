#include "simulator/processor/register_bindings.h"

#include "hardware/texture/descriptors.h"
#include "simulator/processor/launch_state.h"

namespace r600cl::sim {

using namespace hw::pm4;
using hw::Rule;

u64 RegisterBindings::address_in(const Register& reg) const {
  return u64{at_.registers[reg]} * kBlockBytes;
}

bool RegisterBindings::is_set(const Register& reg) const {
  require_current(at_.options, at_.registers, reg);
  return at_.registers.is_set(reg.address);
}

// Which copy of the register a SURFACE_SYNC consults is not known.
void RegisterBindings::require_cacheless_sync() const {
  const auto selects = [&](Copy copy) {
    return at_.registers.is_set(kSxSurfaceSync.address, copy) &&
           (at_.registers.read(kSxSurfaceSync.address, copy) & sx_surface_sync::kCachelessRats) !=
               0;
  };
  at_.options.require(selects(Copy::Graphics) && selects(Copy::Compute), Rule::CachelessSync,
                      "a copy of SX_SURFACE_SYNC leaves out cacheless RATs");
  if (at_.options.enforces(Rule::CachelessSync))
    require_current(at_.options, at_.registers, kSxSurfaceSync);
}

void RegisterBindings::require_set(const Register& reg) const {
  if (is_set(reg)) return;
  at_.options.require(false, Rule::UnsetState, "{} has not been set with the compute bit",
                      register_name(reg.address));
}

Window RegisterBindings::sized(u64 address, u64 bytes, const Register& owner) const {
  Window window = at_.submission.from(address);
  if (bytes <= window.memory.size()) {
    window.memory = window.memory.first(bytes);
  } else if (at_.options.enforces(Rule::ResourceSize)) {
    Options::refuse(Rule::ResourceSize,
                    fmt::format("{} covers {} bytes, and its object has {} left",
                                register_name(owner.address), bytes, window.memory.size()));
  }
  return window;
}

Memory RegisterBindings::read(const Window& window, Cache cache, std::string_view what) const {
  if (at_.coherence != nullptr) {
    at_.coherence->shader_reads({window.address, window.memory.size()}, cache, what);
  }
  return window.memory;
}

Memory RegisterBindings::write(const Window& window, u32 rat, bool cacheless) const {
  at_.options.require(window.writable, Rule::BadState,
                      "the object of RAT {} is listed without a write domain", rat);
  if (at_.coherence != nullptr) {
    at_.coherence->shader_writes({window.address, window.memory.size()}, rat, cacheless);
  }
  return window.memory;
}

std::span<const u32> RegisterBindings::code() {
  const Window window = at_.submission.from(address_in(kSqPgmStartLs));
  // No register gives the length, so the first block stands for all of it.
  read({window.address, window.memory.first(kBlockBytes)}, Cache::Shader, "the program");
  return {reinterpret_cast<const u32*>(window.memory.data()), window.memory.size() / sizeof(u32)};
}

Memory RegisterBindings::constant_buffer(u32 number) {
  if (number >= kConstantBufferCount) return {};
  const Register base = kAluConstCacheLs[number];
  const Register size = kAluConstBufferSizeLs[number];
  if (!is_set(base) || !is_set(size)) return {};
  const Window window = sized(address_in(base), u64{at_.registers[size]} * kBlockBytes, size);
  return read(window, Cache::Shader, "a constant buffer");
}

std::optional<BoundResource> RegisterBindings::resource(u32 number) {
  if (number >= kResourceCount || !is_set(kResource[number])) return std::nullopt;
  const ResourceWords words = at_.registers.read_run<kResourceWords>(kResource[number]);
  if (resource_type(words) == ResourceType::Buffer) {
    const auto buffer = BufferResource::decode(words);
    const Window window = sized(buffer.address, buffer.bytes, kResource[number]);
    return BoundResource{
        words, read(window, buffer.uncached ? Cache::None : Cache::Texture, "a fetch resource")};
  }
  const auto texture = hw::decode<hw::TextureResource>(words);
  const Window window = sized(texture.address(), texture.bytes(), kResource[number]);
  return BoundResource{words, read(window, Cache::Texture, "a texture")};
}

std::optional<BoundSampler> RegisterBindings::sampler(u32 number) {
  if (number >= kSamplerCount || !is_set(kSampler[number])) return std::nullopt;
  return BoundSampler{at_.registers.read_run<kSamplerWords>(kSampler[number]),
                      at_.border_colors.at(number)};
}

std::optional<BoundRat> RegisterBindings::rat(u32 number, bool cacheless) {
  if (number >= kRatCount || !is_set(kCbColorInfo[number])) return std::nullopt;
  const u32 info = at_.registers[kCbColorInfo[number]];
  if (cb_color::kFormat.get(info) == 0 || !cb_color::kRat.as<bool>(info)) return std::nullopt;
  if (number < kMaskedRatCount &&
      cb_target_mask::target(number).get(at_.registers[kCbTargetMask]) == 0) {
    return std::nullopt;
  }
  for (const ColorRegister& reg :
       {kCbColorBase, kCbColorPitch, kCbColorSlice, kCbColorView, kCbColorAttrib, kCbColorDim}) {
    require_set(reg[number]);
  }
  const RatWords words = at_.registers.read_run<std::tuple_size_v<RatWords>>(kCbColorBase[number]);
  const u64 address = address_in(kCbColorBase[number]);
  const Register dim = kCbColorDim[number];
  // The size of any other kind depends on its format, which the texture unit knows.
  const bool holds_dwords = cb_color::kResourceType.as<RatType>(info) == RatType::Buffer &&
                            cb_color::kFormat.get(info) == kColorFormat32;
  const Window window = holds_dwords ? sized(address, (u64{at_.registers[dim]} + 1) * 4, dim)
                                     : at_.submission.from(address);
  if (cacheless) require_cacheless_sync();
  return BoundRat{words, write(window, number, cacheless)};
}

Memory RegisterBindings::return_buffer(u32 rat) {
  if (rat >= kRatCount || !is_set(kCbImmedBase[rat])) return {};
  const Register base = kCbImmedBase[rat];
  return write(sized(address_in(base), return_buffer_bytes(at_.chip.shader_engines), base), rat,
               false);
}

std::optional<u32> RegisterBindings::loop_constant(u32 number) {
  if (number >= kLoopConstantCount || !is_set(kLoopConstant[number])) return std::nullopt;
  return at_.registers[kLoopConstant[number]];
}

u32 RegisterBindings::scratch_dwords() {
  if (!is_set(kSqLstmpRingBase) || !is_set(kSqLstmpRingSize) || !is_set(kSqLstmpRingItemsize)) {
    return 0;
  }
  const u64 ring_bytes = u64{at_.registers[kSqLstmpRingSize]} * kBlockBytes;
  sized(address_in(kSqLstmpRingBase), ring_bytes, kSqLstmpRingSize);
  const u32 dwords = sq_lstmp_ring_itemsize::kDwords.get(at_.registers[kSqLstmpRingItemsize]);
  at_.options.require(ring_bytes >= u64{dwords} * 4 * at_.chip.wave_lanes * at_.chip.wave_slots,
                      Rule::ResourceSize, "the scratch ring cannot serve every resident lane");
  return dwords;
}

}  // namespace r600cl::sim
