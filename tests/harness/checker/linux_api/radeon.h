// Stands in for the kernel around its command-stream parser: just what that parser touches, with
// the kernel's names and widths. Locks, memory placement and virtual memory do nothing here.
#pragma once

#include <errno.h>
#include <radeon_drm.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "radeon_family.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef int32_t s32;
typedef unsigned long long u64;
#define uint64_t u64

#define __user
#define fallthrough __attribute__((fallthrough))
#define unlikely(condition) (condition)
#define BUILD_BUG_ON(condition) _Static_assert(!(condition), #condition)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ERESTARTSYS 512

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define MIN min
#define MAX max
#define DIV_ROUND_UP(value, unit) (((value) + (unit) - 1) / (unit))
#define roundup(value, unit) (DIV_ROUND_UP(value, unit) * (unit))
#define round_up(value, power) ((((value) - 1) | (__typeof__(value))((power) - 1)) + 1)
#define ALIGN round_up
#define IS_ALIGNED(value, power) (((value) & ((__typeof__(value))(power) - 1)) == 0)
#define roundup_pow_of_two(value) ((value) <= 1 ? 1UL : 2UL << (63 - __builtin_clzl((value) - 1)))
#define upper_32_bits(value) ((u32)((u64)(value) >> 32))

// Every kind of message is kept, also those that the kernel limits.
void printk(const char* format, ...);
#define DRM_ERROR printk
#define DRM_INFO printk
#define pr_err printk
#define pr_info printk
#define dev_err(device, ...) printk(__VA_ARGS__)
#define dev_warn dev_err
#define dev_warn_once dev_err
#define dev_warn_ratelimited dev_err

#define kzalloc(bytes, flags) calloc(1, bytes)
#define kvcalloc(count, bytes, flags) calloc(count, bytes)
#define kvmalloc_array kvcalloc
#define kfree free
#define kvfree free
#define copy_from_user(to, from, bytes) (memcpy(to, from, bytes), 0)

// The list of objects serves only to place and to fence them, so it stays empty.
struct list_head {
  char unused;
};
#define list_entry(link, type, member) ((type*)((char*)(link) - offsetof(type, member)))
#define list_for_each_entry(entry, list, member) for (entry = NULL; entry != NULL;)
#define INIT_LIST_HEAD(...) 0
#define list_add_tail(...) 0
#define list_splice(...) 0
#define list_sort(...) 0

#define down_read(...) 0
#define up_read(...) 0
#define mutex_lock(...) 0
#define mutex_unlock(...) 0
#define mmap_read_lock(...) 0
#define mmap_read_unlock(...) 0
#define mdelay(...) 0
#define trace_radeon_cs(...) 0
#define pci_find_capability(...) 0
#define drm_gem_object_put(...) 0
#define dma_resv_reserve_fences(...) 0
#define ttm_eu_fence_buffer_objects(...) 0
#define ttm_eu_backoff_reservation(...) 0
#define radeon_ttm_tt_has_userptr(...) 0
#define radeon_sync_resv(...) 0
#define radeon_sync_fence(...) 0
#define radeon_gpu_reset(...) 0
#define radeon_uvd_note_usage(...) 0
#define radeon_vce_note_usage(...) 0
#define radeon_vm_update_page_directory(...) 0
#define radeon_vm_clear_freed(...) 0
#define radeon_vm_clear_invalids(...) 0
#define radeon_vm_bo_update(...) 0
#define radeon_vm_bo_find(...) NULL
#define radeon_vm_get_bos(...) NULL
#define radeon_ring_ib_parse(...) (-EINVAL)
#define drm_crtc_find(...) NULL
#define to_radeon_crtc(...) NULL
#define evergreen_tiling_fields(...) abort()  // no object is tiled
#define REG_SET(field, value) (((value) << field##_SHIFT) & field##_MASK)

enum {
  RADEON_RING_TYPE_GFX_INDEX,
  CAYMAN_RING_TYPE_CP1_INDEX,
  CAYMAN_RING_TYPE_CP2_INDEX,
  R600_RING_TYPE_DMA_INDEX,
  CAYMAN_RING_TYPE_DMA1_INDEX,
  R600_RING_TYPE_UVD_INDEX,
  TN_RING_TYPE_VCE1_INDEX,
  TN_RING_TYPE_VCE2_INDEX,
  RADEON_NUM_RINGS,
};
#define RADEON_IB_VM_MAX_SIZE (64 << 10)

struct drm_encoder;
struct drm_crtc {
  bool enabled;
};
struct radeon_crtc {
  int crtc_id;
};
struct radeon_vm {
  void* ib_bo_va;
};
struct radeon_fpriv {
  struct radeon_vm vm;
};
struct drm_file {
  void* driver_priv;
};
struct drm_device {
  void* dev_private;
};

struct drm_gem_object {
  size_t size;
  struct dma_resv* resv;
};
struct ttm_buffer_object {
  struct drm_gem_object base;
};
struct radeon_bo {
  struct ttm_buffer_object tbo;
  unsigned prime_shared_count;
};
#define gem_to_radeon_bo(object) ((struct radeon_bo*)(object))
#define radeon_bo_size(object) ((unsigned long)(object)->tbo.base.size)

struct radeon_bo_list {
  struct radeon_bo* robj;
  struct {
    struct list_head head;
    struct ttm_buffer_object* bo;
    unsigned num_shared;
  } tv;
  u64 gpu_offset;
  unsigned preferred_domains, allowed_domains;
  u32 tiling_flags;
};

struct radeon_ib {
  void* sa_bo;
  u32* ptr;
  u32 length_dw;
  bool is_const_ib;
};

struct radeon_cs_chunk {
  u32 length_dw;
  u32* kdata;
  void* user_ptr;
};

struct radeon_cs_packet {
  unsigned idx, type, reg, opcode;
  int count;
  unsigned one_reg_wr;
};

struct radeon_cs_parser {
  void* dev;
  struct radeon_device* rdev;
  struct drm_file* filp;
  unsigned nchunks, idx, nrelocs, dma_reloc_idx, family;
  struct radeon_cs_chunk *chunks, *chunk_ib, *chunk_relocs, *chunk_flags, *chunk_const_ib;
  u64* chunks_array;
  struct radeon_bo_list *relocs, *vm_bos;
  struct list_head validated;
  struct radeon_ib ib, const_ib;
  void* track;
  int parser_error;
  u32 cs_flags, ring;
  s32 priority;
};

struct radeon_asic_ring {
  int (*cs_parse)(struct radeon_cs_parser*);
  void* ib_parse;
};
struct radeon_asic {
  const struct radeon_asic_ring* ring[RADEON_NUM_RINGS];
};

struct radeon_device {
  void* dev;
  enum radeon_family family;
  unsigned long flags;
  bool accel_working, in_reset;
  const struct radeon_asic* asic;
  struct {
    bool enabled;
  } vm_manager;
  union {
    struct {
      unsigned tile_config, tiling_npipes, tiling_nbanks, tiling_group_size;
    } r600, rv770, evergreen, cayman;
  } config;
};

#define radeon_get_ib_value(parser, index) ((parser)->ib.ptr[index])
#define radeon_cs_parse(device, index, parser) (device)->asic->ring[index]->cs_parse(parser)
#define radeon_ib_schedule(...) 0
#define radeon_ib_free(device, buffer) free((buffer)->ptr)
#define radeon_ib_get(device, ring, buffer, vm, bytes) \
  (((buffer)->ptr = malloc(bytes)) ? 0 : -ENOMEM)
#define radeon_bo_list_validate(device, ticket, list, ring) place_objects(list)

// In parse.c.
struct drm_gem_object* drm_gem_object_lookup(struct drm_file* file, u32 handle);
int place_objects(struct list_head* validated);

// In the kernel's files.
int radeon_cs_ioctl(struct drm_device* device, void* request, struct drm_file* file);
int evergreen_cs_parse(struct radeon_cs_parser* parser);
int evergreen_dma_cs_parse(struct radeon_cs_parser* parser);
int radeon_cs_packet_parse(struct radeon_cs_parser* parser, struct radeon_cs_packet* packet,
                           unsigned index);
int radeon_cs_packet_next_reloc(struct radeon_cs_parser* parser, struct radeon_bo_list** entry,
                                int no_memory_manager);
bool radeon_cs_packet_next_is_pkt3_nop(struct radeon_cs_parser* parser);
int r600_cs_common_vline_parse(struct radeon_cs_parser* parser, u32* start_end, u32* status);
bool r600_fmt_is_valid_color(u32 format);
bool r600_fmt_is_valid_texture(u32 format, enum radeon_family family);
int r600_fmt_get_blocksize(u32 format);
int r600_fmt_get_nblocksx(u32 format, u32 width);
int r600_fmt_get_nblocksy(u32 format, u32 height);
unsigned r600_mip_minify(unsigned size, unsigned level);

#include "radeon_reg.h"
