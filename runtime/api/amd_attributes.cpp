#include "runtime/api/amd_attributes.h"

#include <algorithm>
#include <array>
#include <chrono>

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include "compiler/abi/abi.h"
#include "winsys/discovery.h"

namespace r600cl::runtime {
namespace {

constexpr u32 kCyclesPerInstruction = 4;  // in which a SIMD takes a wavefront's lanes in turn

// Queries of the extension that Khronos' header lacks.
constexpr cl_device_info kMaxRealTimeComputeQueues = 0x404D;
constexpr cl_device_info kMaxRealTimeComputeUnits = 0x404E;

std::string_view amd_spelling(hw::Family family) {
  using enum hw::Family;
  switch (family) {
    case Cedar: return "Cedar";
    case Redwood: return "Redwood";
    case Juniper: return "Juniper";
    case Cypress: return "Cypress";
    case Hemlock: return "Hemlock, Cypress";
    case Palm: return "Wrestler, Loveland";
    case Sumo: return "BeaverCreek";
    case Sumo2: return "WinterPark";
    case Barts: return "Barts";
    case Turks: return "Turks";
    case Caicos: return "Caicos";
    case Cayman: return "Cayman";
    case Aruba: return "Devastator";
  }
  return {};
}

// Of type 0 for a card that is on no PCI bus that we can see.
cl_device_topology_amd topology_of(const Gpu& gpu) {
  cl_device_topology_amd topology{};
  if (const auto address = winsys::pci_address_of(gpu.device().info().location)) {
    topology.pcie.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
    topology.pcie.bus = static_cast<cl_char>(address->bus);
    topology.pcie.device = static_cast<cl_char>(address->device);
    topology.pcie.function = static_cast<cl_char>(address->function);
  }
  return topology;
}

// In KiB: what no program has taken, and the largest buffer that this allows. As with AMD's
// driver, a program that has room for one number gets the first.
void describe_free_memory(const Gpu& gpu, const Answer& answer) {
  const u64 bytes = gpu.free_bytes();
  const std::array<size_t, 2> kib{bytes / kKiB,
                                  std::min(bytes, gpu.facts().largest_allocation) / kKiB};
  answer.list<size_t>(std::span(kib).first(answer.has_room_for(sizeof kib) ? 2 : 1));
}

// What to add to an event's time for nanoseconds since 1970.
cl_ulong timer_offset(const Gpu& gpu) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return now.count() - gpu.now_ns();
}

}  // namespace

std::string device_name(const Device& device) {
  return fmt::format("{} [{}]", device.facts().name, amd_spelling(device.chip().family));
}

void describe_amd_attribute(Device& device, cl_device_info name, const Answer& answer) {
  const hw::Chip& chip = device.chip();
  const auto channels = [&] { return device.open()->memory_channels(); };
  switch (name) {
    case CL_DEVICE_BOARD_NAME_AMD: return answer.text(device_name(device));
    case CL_DEVICE_PCIE_ID_AMD: return answer.as<cl_uint>(device.facts().pci_id);
    case CL_DEVICE_TOPOLOGY_AMD:
      return answer.as<cl_device_topology_amd>(topology_of(*device.open()));
    case CL_DEVICE_GFXIP_MAJOR_AMD: return answer.as<cl_uint>(chip.is_cayman() ? 5 : 4);
    case kMaxRealTimeComputeQueues:
    case kMaxRealTimeComputeUnits:
    case CL_DEVICE_GFXIP_MINOR_AMD: return answer.as<cl_uint>(0);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD:
      return answer.as<cl_ulong>(timer_offset(*device.open()));
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: return answer.as<cl_bool>(CL_FALSE);

    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD:
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: return answer.as<cl_uint>(1);
    case CL_DEVICE_SIMD_WIDTH_AMD:
      return answer.as<cl_uint>(chip.wave_lanes / kCyclesPerInstruction);
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD: return answer.as<cl_uint>(chip.alu_slots());
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return answer.as<cl_uint>(chip.wave_lanes);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return answer.as<size_t>(compiler::kMaxWorkGroupSize);

    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: return describe_free_memory(*device.open(), answer);
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: return answer.as<cl_uint>(channels().count);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: return answer.as<cl_uint>(channels().banks);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD:
      return answer.as<cl_uint>(channels().interleave_bytes);
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD:
      return answer.as<size_t>(compiler::kMaxConstantBytes);
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD:
      return answer.as<cl_uint>(chip.local_bytes());
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD: return answer.as<cl_uint>(chip.budget_lanes() / 2);
    default: Answer::unknown();
  }
}

}  // namespace r600cl::runtime
