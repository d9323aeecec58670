#include "simulator/shader/units/launch.h"

#include <bitset>
#include <cstring>

#include <fmt/format.h>

#include "simulator/shader/state/fault.h"
#include "simulator/shader/units/fast_fetch.h"

namespace r600cl::sim {
namespace {

namespace pm4 = hw::pm4;
using hw::Rule;
using hw::Select;
using pm4::sq_dyn_gpr_resource_limit_1::kUsableGprs;

Memory at_most(Memory memory, u64 bytes) {
  return memory.first(std::min<u64>(memory.size(), bytes));
}

bool is_component(Select select) { return select <= Select::W; }

BufferFetch bind_fetch(const FetchStep& step, const std::optional<BoundResource>& resource,
                       HostVectors vectors) {
  const auto& instruction = std::get<hw::VertexFetch>(step.instruction);
  BufferFetch fetch{.indices = step.source + place_of_row(instruction.src_chan),
                    .destination = step.destination,
                    .select = instruction.dst.select};
  if (!resource || pm4::resource_type(resource->words) != pm4::ResourceType::Buffer) return fetch;

  const auto buffer = pm4::BufferResource::decode(resource->words);
  fetch.bound = true;
  fetch.uncached = buffer.uncached;
  fetch.gpu_address = buffer.address;
  fetch.memory = at_most(resource->memory, buffer.bytes);
  if (instruction.op != hw::VertexOp::Fetch) return fetch;
  fetch.stride = instruction.no_stride ? 0 : buffer.stride;
  fetch.offset = instruction.offset;
  fetch.format = {instruction.format.data, instruction.format.number, instruction.format.is_signed};
  if (instruction.use_const_fields) {
    fetch.format = {.data = static_cast<hw::DataFormat>(buffer.data_format),
                    .number = static_cast<hw::NumberFormat>(buffer.number_format),
                    .is_signed = buffer.is_signed};
  }
  fetch.shape = info(fetch.format.data);
  for (Select& select : fetch.select) {
    if (instruction.use_const_fields && is_component(select)) {
      select = static_cast<Select>(buffer.select[static_cast<u32>(select)]);
    }
    if (is_component(select) && static_cast<u32>(select) >= fetch.shape.components) {
      select = select == Select::W ? Select::One : Select::Zero;
    }
  }

  fetch.one = fetch.format.one();
  choose_fast_fetch(fetch, vectors);
  return fetch;
}

RatTarget bind_rat(const RatUse& use, Bindings& bindings) {
  const auto rat =
      use.number < pm4::kRatCount ? bindings.rat(use.number, use.cacheless) : std::nullopt;
  if (!rat) return {};
  RatTarget target{.bound = true, .memory = rat->memory};
  if (use.returns) target.returns = bindings.return_buffer(use.number);
  const auto [base, pitch, slice, view, info, attrib, dim] = rat->words;
  target.gpu_address = u64{base} * pm4::kBlockBytes;
  const auto format = hw::info(pm4::cb_color::kFormat.as<hw::DataFormat>(info));
  target.is_image = pm4::cb_color::kResourceType.as<pm4::RatType>(info) != pm4::RatType::Buffer;
  if (!target.is_image && format.components == 1 && format.component_bytes == 4) {
    target.holds_dwords = true;
    target.memory = at_most(rat->memory, (u64{dim} + 1) * 4);
  } else {
    target.typed.emplace(rat->words, rat->memory);
  }
  return target;
}

}  // namespace

Launch::Launch(const hw::Chip& on_chip, const CoreOptions& with_options, const Plan& of_plan,
               const Dispatch& for_dispatch, Bindings& bindings)
    : chip(on_chip), options(with_options), plan(of_plan), dispatch(for_dispatch) {
  check_size();
  if (options.strict) bind_loops(bindings);
  bind_constants(bindings);
  if (plan.uses_scratch) scratch_dwords = bindings.scratch_dwords();

  for (const u32 number : plan.resources) bind_resource(number, bindings);
  for (const u32 number : plan.samplers) bind_sampler(number, bindings);
  for (const RatUse& use : plan.rats) rats.push_back(bind_rat(use, bindings));
  fetches.reserve(plan.fetches.size());
  for (const FetchStep& step : plan.fetches) {
    const bool is_buffer = std::holds_alternative<hw::VertexFetch>(step.instruction);
    fetches.push_back(is_buffer ? bind_fetch(step, resources[step.resource], options.vectors)
                                : BufferFetch{});
  }
}

void Launch::refuse(Rule rule, std::string detail, std::optional<u32> item) const {
  if (enforces(rule)) throw Fault{rule, std::move(detail), item};
}

void Launch::check_size() {
  const auto [x, y, z] = dispatch.work_group_size;
  if (std::max({x, y, z}) > kMaxWorkGroupItems || x * y * z > kMaxWorkGroupItems ||
      x * y * z == 0) {
    throw Fault{Rule::LaunchResources, fmt::format("a work-group is {} x {} x {}", x, y, z)};
  }
  if (std::ranges::max(dispatch.work_groups) > pm4::kMaxGroupsPerDimension) {
    throw Fault{Rule::LaunchResources, fmt::format("there are {} work-groups in one dimension",
                                                   std::ranges::max(dispatch.work_groups))};
  }
  if (dispatch.lds_dwords > chip.lds_dwords) {
    throw Fault{Rule::LaunchResources, fmt::format("a work-group asks for {} dwords of LDS, of {}",
                                                   dispatch.lds_dwords, chip.lds_dwords)};
  }
  footprint = {.work_items = x * y * z,
               .gprs = dispatch.gprs,
               .stack_entries = dispatch.stack_entries,
               .lds_bytes = dispatch.lds_dwords * 4};
  work_groups = u64{dispatch.work_groups[0]} * dispatch.work_groups[1] * dispatch.work_groups[2];
  wavefronts = divide_up(footprint.work_items, chip.wave_lanes);

  if (u64{wavefronts} * dispatch.gprs > kUsableGprs) {
    refuse(Rule::LaunchResources, fmt::format("{} wavefronts of {} registers need more than {}",
                                              wavefronts, dispatch.gprs, kUsableGprs));
  }
  if (u64{wavefronts} * dispatch.stack_entries > chip.stack_entries) {
    refuse(Rule::LaunchResources,
           fmt::format("{} wavefronts of {} stack entries need more than {}", wavefronts,
                       dispatch.stack_entries, chip.stack_entries));
  }
  if (options.strict && dispatch.declared_wavefronts != wavefronts &&
      dispatch.declared_wavefronts != chip.budget_waves(footprint.work_items)) {
    refuse(Rule::WavefrontCount,
           fmt::format("it says {}, and {} work-items make {}", dispatch.declared_wavefronts,
                       footprint.work_items, wavefronts));
  }
}

void Launch::bind_loops(Bindings& bindings) {
  for (const LoopUse& loop : plan.loops) {
    const std::optional<u32> count = bindings.loop_constant(loop.constant);
    loop_counts.push_back(count.value_or(~u32{0}));
    if (!count && enforces(Rule::LoopConstant)) {
      throw Fault{.rule = Rule::LoopConstant,
                  .detail = fmt::format("nothing has set loop constant {}", loop.constant),
                  .address = loop.address};
    }
  }
}

void Launch::bind_resource(u32 number, Bindings& bindings) {
  const auto& resource = resources.emplace_back(
      number < pm4::kResourceCount ? bindings.resource(number) : std::nullopt);
  auto& texture = textures.emplace_back();
  if (!resource || pm4::resource_type(resource->words) != pm4::ResourceType::Texture) return;
  texture = {hw::decode<hw::TextureResource>(resource->words), resource->memory};
  if (const auto problem = check(*texture)) {
    throw Fault{problem->rule, fmt::format("resource {}: {}", number, problem->detail)};
  }
  if (options.strict && texture->resource.needs_non_display_order(chip) &&
      !texture->resource.non_display_order) {
    refuse(Rule::TexelOrder, fmt::format("resource {} lacks it", number));
  }
}

void Launch::bind_sampler(u32 number, Bindings& bindings) {
  auto& state = samplers.emplace_back();
  const auto sampler = number < pm4::kSamplerCount ? bindings.sampler(number) : std::nullopt;
  if (!sampler) return;
  state = {hw::decode<hw::Sampler>(sampler->words), sampler->border_color};
  if (const auto problem = check(*state)) {
    throw Fault{problem->rule, fmt::format("sampler {}: {}", number, problem->detail)};
  }
}

void Launch::bind_constants(Bindings& bindings) {
  std::bitset<pm4::kConstantBufferCount> asked;
  constants.reserve(plan.constants.size());
  for (const Constant& constant : plan.constants) {
    u32& value = constants.emplace_back(constant.value);
    if (constant.buffer == Constant::kLiteral) continue;
    Memory& buffer = constant_buffers[constant.buffer];
    if (!asked[constant.buffer]) buffer = bindings.constant_buffer(constant.buffer);
    asked.set(constant.buffer);
    value = 0;
    if (constant.value < buffer.size() / 4) {
      std::memcpy(&value, &buffer[constant.value * 4], 4);
    } else if (enforces(Rule::KcacheRange)) {
      throw Fault{Rule::KcacheRange,
                  fmt::format("it reads byte {} of constant buffer {}, which has {} bytes",
                              constant.value * 4, constant.buffer, buffer.size()),
                  constant.alu_group, constant.address};
    }
  }
}

}  // namespace r600cl::sim
