#include <stdarg.h>
#include <stdio.h>

#include "radeon.h"
// After radeon.h, which brings bool.
#include "parse.h"

// For one request.
struct Client {
  struct drm_file file;
  const struct LinuxCard* card;
  struct Object* objects;
};

struct Object {
  struct radeon_bo bo;
  struct Object* next;
};

static bool has_logged;

void printk(const char* format, ...) {
  va_list values;
  va_start(values, format);
  fputs("radeon: ", stderr);
  vfprintf(stderr, format, values);
  va_end(values);
  has_logged = true;
}

struct drm_gem_object* drm_gem_object_lookup(struct drm_file* file, u32 handle) {
  struct Client* client = (struct Client*)file;
  const size_t bytes = client->card->object_bytes(client->card->objects, handle);
  struct Object* object = bytes != 0 ? malloc(sizeof *object) : NULL;
  if (object == NULL) return NULL;
  *object = (struct Object){.bo.tbo.base.size = bytes, .next = client->objects};
  client->objects = object;
  return &object->bo.tbo.base;
}

// Each object gets an address of its own, and none gets zero.
int place_objects(struct list_head* validated) {
  struct radeon_cs_parser* parser = list_entry(validated, struct radeon_cs_parser, validated);
  u64 address = 1 << 20;
  for (unsigned i = 0; i < parser->nrelocs; ++i) {
    parser->relocs[i].gpu_offset = address;
    address += radeon_bo_size(parser->relocs[i].robj);
  }
  return 0;
}

bool linux_accepts(const struct LinuxCard* card, void* request) {
  static const struct radeon_asic_ring kGraphics = {.cs_parse = evergreen_cs_parse};
  static const struct radeon_asic_ring kDma = {.cs_parse = evergreen_dma_cs_parse};
  static const struct radeon_asic_ring kVideo = {.cs_parse = NULL};
  static const struct radeon_asic kAsic = {
      {&kGraphics, &kGraphics, &kGraphics, &kDma, &kDma, &kVideo, &kVideo, &kVideo}};
  struct radeon_device radeon = {.family = CHIP_CEDAR + card->family,
                                 .accel_working = true,
                                 .asic = &kAsic,
                                 .config.evergreen.tile_config = card->tiling_config};
  struct drm_device device = {.dev_private = &radeon};
  struct radeon_fpriv private_data = {};
  struct Client client = {.file.driver_priv = &private_data, .card = card};

  has_logged = false;
  const int result = radeon_cs_ioctl(&device, request, &client.file);
  while (client.objects != NULL) {
    struct Object* next = client.objects->next;
    free(client.objects);
    client.objects = next;
  }
  return result == 0 && !has_logged;
}
