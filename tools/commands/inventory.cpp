#include "tools/commands/inventory.h"

#include <fmt/format.h>

#include "support/installation.h"
#include "tools/common/chips.h"
#include "tools/opencl/session.h"
#include "winsys/discovery.h"
#include "winsys/sensors.h"

namespace r600cl::tool {
namespace {

using opencl::query;

Json describe_device(cl_device_id device) {
  return {
      {"name", query<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME)},
      {"driver_version", query<std::string>(clGetDeviceInfo, device, CL_DRIVER_VERSION)},
      {"doubles",
       query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0},
      {"compute_units", query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)},
      {"clock_mhz", query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY)},
      {"memory_mib", query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / kMiB},
      {"largest_buffer_mib",
       query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / kMiB}};
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json describe_card(const winsys::Device& device) {
  const winsys::DeviceInfo& card = device.info();
  const std::optional<winsys::PciAddress> address = winsys::pci_address_of(card.location);
  const winsys::Sensors sensors = winsys::read_sensors(device);
  return {{"node", card.location},
          {"chip", card.chip->name},
          {"pci_address", address ? Json(address->text()) : Json()},
          {"pci_id", fmt::format("{:04x}:{:04x}", hw::kAmdPciVendor, card.pci_id)},
          {"kernel_interface", fmt::format("2.{}", card.driver_minor)},
          {"vram_mib", card.vram_bytes / kMiB},
          {"gart_mib", card.gart_bytes / kMiB},
          {"celsius", or_null(sensors.celsius)},
          {"engine_mhz", or_null(sensors.engine_mhz)},
          {"memory_mhz", or_null(sensors.memory_mhz)}};
}

}  // namespace

void use_own_driver() {
  setenv("OCL_ICD_VENDORS", (private_directory() + "/libr600cl.so").c_str(), 1);
}

std::vector<cl_device_id> own_devices() try {
  use_own_driver();
  return opencl::find_devices();
} catch (const opencl::OpenClError& error) {
  if (error.code != CL_DEVICE_NOT_FOUND) throw;
  return {};
}

Json take_inventory() {
  const std::vector<std::string>& wanted = wanted_devices();
  const auto real =
      static_cast<size_t>(std::ranges::count(wanted, nullptr, winsys::simulated_chip));
  const bool wants_cards = wanted.empty() || real > 0;
  winsys::Cards cards = winsys::find_cards(wanted);
  const bool simulates = real < wanted.size();
  if (wants_cards && !cards.has_any_of_ours()) {
    cards.problems.emplace_back(winsys::kNoCard);
  } else if (cards.devices.empty() && !simulates) {
    cards.problems.emplace_back("There is no usable card. R600CL_DEVICE=sim:cedar simulates one.");
  }

  Json inventory = {{"devices", Json::array()},
                    {"cards", Json::array()},
                    {"problems", cards.problems},
                    {"passed_over", cards.passed_over}};
  for (const auto& card : cards.devices) inventory["cards"].push_back(describe_card(*card));
  if (simulates || !cards.devices.empty()) {
    for (cl_device_id device : own_devices())
      inventory["devices"].push_back(describe_device(device));
  }
  return inventory;
}

std::string inventory_text(const Json& inventory) {
  std::string text;
  const auto add_paragraph = [&](const std::string& lines) {
    text += (text.empty() ? "" : "\n") + lines;
  };
  if (!inventory["devices"].empty()) {
    add_paragraph(table_text({{"Device", "name"},
                              {"Compute units", "compute_units"},
                              {"MHz", "clock_mhz"},
                              {"Memory MiB", "memory_mib"},
                              {"Largest buffer MiB", "largest_buffer_mib"}},
                             inventory["devices"]));
  }
  if (!inventory["cards"].empty()) {
    add_paragraph(table_text({{"Card", "node"},
                              {"Chip", "chip"},
                              {"Address", "pci_address"},
                              {"PCI id", "pci_id"},
                              {"radeon", "kernel_interface"},
                              {"VRAM MiB", "vram_mib"},
                              {"GART MiB", "gart_mib"},
                              {"Celsius", "celsius"},
                              {"Engine MHz", "engine_mhz"},
                              {"Memory MHz", "memory_mhz"}},
                             inventory["cards"]));
  }
  for (const char* kind : {"problems", "passed_over"}) {
    for (const Json& sentence : inventory[kind]) add_paragraph(sentence.get<std::string>() + '\n');
  }
  return text;
}

}  // namespace r600cl::tool
