// A launch of the same shape as LocalMemory.TakesPairsOfDwords in shaders_test.cpp, at which
// survey_test.py compares us with Mesa's OpenGL.

/*!
[config]
name: One dispatch

[test]
kernel_name: reverse
dimensions: 1
global_size: 256 0 0
local_size: 128 0 0
arg_out: 0 buffer uint[256] repeat 3 2 1 0
arg_in: 1 buffer uint[256] repeat 0 1 2 3
!*/

kernel void reverse(global uint* out, global const uint* in) {
  local uint shared[256];
  const size_t lane = get_local_id(0);
  shared[2 * lane] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = shared[254 - 2 * lane];
}
