#include "tools/commands/commands.h"
#include "tools/commands/inventory.h"
#include "tools/common/files.h"
#include "winsys/discovery.h"

namespace r600cl::tool {

int devices(const DevicesOptions& options) {
  if (options.any_card) return winsys::find_cards().has_any_of_ours() ? 0 : 1;
  const Json inventory = take_inventory();
  write_file("-", options.json ? json_text(inventory) : inventory_text(inventory));
  return inventory["devices"].empty() ? 1 : 0;
}

}  // namespace r600cl::tool
