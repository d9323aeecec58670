// The texture unit, and images written through a buffer.
#include <bit>

#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

void images(cl_device_id device) {
  const Session cl(device);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const Buffer out = cl.image(format, 32, 16);
  const char* source = R"(
      constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      kernel void step(write_only image2d_t out, read_only image2d_t in) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, p, read_imagef(in, nearest, p + (int2)(0, 1)).yzwx);
      })";
  cl.launch(cl.kernel(source, "step"), {32, 16}, {}, out,
            cl.image(format, 32, 16, words_of(input).data()));
  compare(cl.read_image<u32>(out),
          words_of([](u32 i) { return std::rotr(input(i < kItems - 32 ? i + 32 : i), 8); }));
}

void linear_filter(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const char* source = R"(
      constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
      kernel void step(global uint* out, read_only image2d_t in) {
        uint id = get_global_id(0);
        out[id] = read_imagef(in, linear, (float2)(id + 0.75f, 0.5f)).x + 0.5f;
      })";
  const Words ramp = words_of([](u32 i) { return std::bit_cast<u32>(4.0F * i); }, kItems + 1);
  cl.launch(cl.kernel(source, "step"), {kItems}, {kWorkGroupSize}, out,
            cl.image({CL_R, CL_FLOAT}, ramp.size(), 1, ramp.data()));
  compare(cl.read<u32>(out), words_of([](u32 id) { return 4 * id + 1; }));
}

// Reads an image of 16 by 8 texels of four dwords, moved sideways by `shift`.
Check reads_texels(int shift) {
  return [shift](cl_device_id device) {
    const Session cl(device);
    const Buffer out = cl.buffer(words_of(input));
    const char* source = R"(
        constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        kernel void step(global uint4* out, read_only image2d_t in, int shift) {
          int id = get_global_id(0);
          out[id] = ~read_imageui(in, border, (int2)(id % 16 + shift, id / 16));
        })";
    cl.launch(cl.kernel(source, "step"), {kItems / 4}, {kWorkGroupSize}, out,
              cl.image({CL_RGBA, CL_UNSIGNED_INT32}, 16, 8, words_of(input).data()), shift);
    compare(cl.read<u32>(out),
            words_of([&](u32 i) { return i / 4 % 16 + shift < 16 ? ~input(i + 4 * shift) : ~0U; }));
  };
}

}  // namespace

Steps image_steps() {
  return {
      {"images", images},
      {"linear-filter", linear_filter},
      {"wide-texels", reads_texels(0), "Are texels of 16 bytes read rightly?"},
      {"image-border", reads_texels(-3), "Does a texel outside an image read as zeros?"},
  };
}

}  // namespace r600cl::tool
