#include "tests/compiler/random/ragged/kernels.h"

#include <fmt/format.h>

#include "tests/compiler/random/dice.h"

namespace r600cl::test {

const char* const kRaggedPrelude = R"(
#define AT(x, y) (offset + (z * height + (y)) * pitch + (x) * CHANNELS + c)
#define INSIDE(x, y) ((x) >= 0 && (x) < width && (y) >= 0 && (y) < height)
#define EACH_CHANNEL for (int c = 0; c < CHANNELS; ++c)
int mirror(int i, int n) {
  while ((uint)i >= n) i = i < 0 ? -i - 1 : 2 * n - i - 1;
  return i;
}
)";

namespace {

constexpr const char* kParameters = R"((
    global const T* in, global T* out, global uint* counters, local uint* scratch,
    int width, int height, int depth, int pitch, int offset, int radius) {
)";

class Writer {
 public:
  explicit Writer(u32 seed) : dice_(seed), kernel_{.name = fmt::format("k{}", seed)} {}

  RaggedKernel write() {
    const bool cooperates = dice_.one_in(3);
    choose_sizes(cooperates);
    choose_memory();
    kernel_.source += "kernel void " + kernel_.name + kParameters;
    name_ids(cooperates);
    if (!cooperates) {
      pixel_by_pixel();
    } else if (dice_.one_in(2)) {
      tile();
    } else {
      reduction();
    }
    kernel_.source += "}\n#undef T\n#undef CHANNELS\n";
    return kernel_;
  }

 private:
  void line(const std::string& text) { kernel_.source += "  " + text + "\n"; }

  void choose_sizes(bool cooperates) {
    const u32 dimensions = kernel_.dimensions = dice_.pick({1, 2, 2, 2, 3});
    extent_ = {dice_.one_in(3) ? 16 * (1 + dice_.below(8)) : 1 + dice_.below(130),
               dimensions > 1 ? 1 + dice_.below(24) : 1, dimensions > 2 ? 1 + dice_.below(3) : 1};
    if (dimensions == 1) extent_[0] *= dice_.pick({1, 7, 8});
    const std::array<size_t, 3> local{
        dimensions == 1 ? dice_.pick({24U, 32U, 64U, 256U}) : dice_.pick({4U, 6U, 8U, 16U}),
        dimensions > 1 ? dice_.pick({1U, 3U, 4U, 8U}) : 1,
        dimensions > 2 ? dice_.pick({1U, 2U}) : 1};
    const bool is_free = !cooperates && dice_.one_in(3);
    if (!is_free) kernel_.local = local;
    for (u32 axis = 0; axis < dimensions; ++axis) {
      kernel_.global[axis] = is_free ? extent_[axis] : round_up(extent_[axis], local[axis]);
      if (dice_.one_in(6)) kernel_.global_offset[axis] = dice_.below(9);
    }
  }

  void choose_memory() {
    const auto [type, bytes] = dice_.pick<std::pair<const char*, u32>>(
        {{"uchar", 1}, {"uchar", 1}, {"char", 1}, {"ushort", 2}, {"uint", 4}});
    const u32 channels = dice_.pick({1, 1, 2, 3, 4});
    const u32 row = extent_[0] * channels;
    const u32 pitch = dice_.one_in(2) ? round_up(row, 16) : row + dice_.below(4);
    const u32 offset = dice_.one_in(2) ? 0 : dice_.below(40);
    kernel_.numbers = {int(extent_[0]), int(extent_[1]), int(extent_[2]),
                       int(pitch),      int(offset),     int(dice_.below(3))};
    kernel_.buffer_bytes = size_t{bytes} * (offset + pitch * extent_[1] * extent_[2]);
    kernel_.source = fmt::format("#define T {}\n#define CHANNELS {}\n", type, channels);
  }

  void name_ids(bool cooperates) {
    const bool is_spelled_out = dice_.one_in(2);
    const auto id = [&](u32 axis) {
      return is_spelled_out
                 ? fmt::format("get_group_id({0}) * get_local_size({0}) + get_local_id({0})", axis)
                 : fmt::format("get_global_id({0}) - get_global_offset({0})", axis);
    };
    if (!cooperates && kernel_.dimensions > 1 && dice_.one_in(4)) {
      const size_t items = extent_[0] * extent_[1] * extent_[2];
      kernel_.dimensions = 1;
      kernel_.global = {round_up(items, 64), 1, 1};
      kernel_.local = {64, 1, 1};
      line(fmt::format("const int n = {};", id(0)));
      line("if (n >= width * height * depth) return;");
      line("const int x = n % width, y = n / width % height, z = n / (width * height);");
      return;
    }
    const bool transposes = !cooperates && kernel_.dimensions > 1 && dice_.one_in(5);
    if (transposes) {
      for (auto* sizes : {&kernel_.global, &kernel_.local}) std::swap((*sizes)[0], (*sizes)[1]);
    }
    line(fmt::format("const int x = {}, y = {}, z = {};", id(transposes ? 1 : 0),
                     id(transposes ? 0 : 1), id(2)));
  }

  std::string read_near() {
    return dice_.pick({"in[AT(clamp(u, 0, width - 1), clamp(v, 0, height - 1))]",
                       "(INSIDE(u, v) ? in[AT(u, v)] : 7)",
                       "in[AT(mirror(u, width), mirror(v, height))]",
                       "in[AT((u + 2 * width) % width, max(v, 0) % height)]",
                       "in[AT(clamp(u, 0, width - 1) / 2, clamp(v, 0, height - 1) / 3)]"});
  }

  void pixel_by_pixel() {
    const bool skips_border = dice_.one_in(4);
    line(skips_border ? "if (x < 1 || x >= width - 2 || y >= height || z >= depth) return;"
                      : "if (!INSIDE(x, y) || z >= depth) return;");
    line("EACH_CHANNEL {");
    line(dice_.pick({"uint sum = in[AT(x, y)];", "uint sum = out[AT(x, y)];",
                     "uint sum = in[AT(width - 1 - x, y)];"}));
    for (u32 steps = dice_.below(4); steps > 0; --steps) step();
    if (kernel_.local[0] != 0 && dice_.one_in(4))
      line("sum += get_local_id(0) + 3 * get_group_id(1);");
    line(dice_.one_in(6) ? "if (sum % 3 != 0) out[AT(x, y)] = sum;" : "out[AT(x, y)] = sum;");
    line("}");
  }

  void step() {
    switch (dice_.below(9)) {
      case 0:
      case 1:
        line("for (int v = y - radius; v <= y + radius; ++v)");
        return line("  for (int u = x - radius; u <= x + radius; ++u) sum = 3 * sum + " +
                    read_near() + ";");
      case 2:
        return line("for (uint n = sum % 64 + 1; n != 1; ++sum) n = n & 1 ? 3 * n + 1 : n / 2;");
      case 3: return line("for (int u = x; u < width; u += 12) sum ^= in[AT(u, y)] << u % 5;");
      case 4:
        return line(
            "for (int u = 0; u < width; ++u) { if (in[AT(u, y)] % 16 == sum % 16) break; sum += "
            "16; }");
      case 5: return line("if (sum & 2) atomic_add(&counters[sum % 16], x + 1);");
      case 6:
        line("{ uint kept[40]; for (int i = 0; i < 40; ++i) kept[i] = i * sum;");
        return line("  kept[sum % 40] = x; sum += kept[(x + y) % 40]; }");
      case 7: return line("if (sum & 4) sum += in[AT(sum % width, y)]; else if (x % 3) sum *= 5;");
      default:
        return line(
            "sum += (x ^ 5) + (x | 2) * (x >> 1) + ((x + 3) & 6) + (x + 1) / 12 + (x == 8);");
    }
  }

  void name_local_ids() {
    line("const int w = get_local_size(0), h = get_local_size(1), size = w * h;");
    line("const int i = get_local_id(0), j = get_local_id(1), id = j * w + i;");
  }

  void tile() {
    const auto& [w, h, d] = kernel_.local;
    kernel_.scratch_bytes = 4 * (w + 4) * (h + 4) * d;
    name_local_ids();
    line("const int wide = w + 2 * radius, cells = wide * (h + 2 * radius);");
    line("scratch += get_local_id(2) * cells;");
    line("EACH_CHANNEL {");
    line("for (int n = id; n < cells && z < depth; n += size) {");
    line("  const int u = x - i - radius + n % wide, v = y - j - radius + n / wide;");
    line("  scratch[n] = " + read_near() + ";");
    line("}");
    line("barrier(CLK_LOCAL_MEM_FENCE);");
    line("if (INSIDE(x, y) && z < depth) {");
    line("  uint sum = 0;");
    line("  for (int v = 0; v <= 2 * radius; ++v)");
    line(
        "    for (int u = 0; u <= 2 * radius; ++u) sum = 5 * sum + scratch[(j + v) * wide + i + "
        "u];");
    line("  out[AT(x, y)] = sum;");
    line("}");
    line("barrier(CLK_LOCAL_MEM_FENCE);");
    line("}");
  }

  void reduction() {
    const auto& [w, h, d] = kernel_.local;
    kernel_.scratch_bytes = 4 * w * h * d;
    name_local_ids();
    line("const int c = 0, is_mine = INSIDE(x, y) && z < depth;");
    line("local uint total;");
    line("if (id == 0 && get_local_id(2) == 0) total = 0;");
    line("scratch += get_local_id(2) * size;");
    line("scratch[id] = is_mine ? in[AT(x, y)] : 0;");
    // The second makes work-groups differ in their number of barriers.
    line(dice_.one_in(4) ? "for (int left = size - get_group_id(0) % 4; left > 1;) {"
                         : "for (int left = size; left > 1;) {");
    line("  barrier(CLK_LOCAL_MEM_FENCE);");
    line("  const int fold = (left + 1) / 2;");
    line("  if (id + fold < left) scratch[id] += 3 * scratch[id + fold];");
    line("  left = fold;");
    line("}");
    line("barrier(CLK_LOCAL_MEM_FENCE);");
    if (dice_.one_in(2)) line("atomic_add(&total, id); barrier(CLK_LOCAL_MEM_FENCE);");
    line("if (id == 0) atomic_add(&counters[get_group_id(0) % 16], scratch[0]);");
    line("if (is_mine) out[AT(x, y)] = scratch[0] + scratch[size - 1 - id] + total;");
  }

  Dice dice_;
  RaggedKernel kernel_;
  std::array<size_t, 3> extent_{};
};

}  // namespace

RaggedKernel ragged_kernel(u32 seed) { return Writer(seed).write(); }

}  // namespace r600cl::test
