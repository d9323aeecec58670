// The launch at which survey_test.py compares the two drivers, in the format of piglit's tester.

/*!
[config]
name: One dispatch

[test]
kernel_name: reverse
dimensions: 3
global_size: 16 4 2
local_size: 8 4 2
arg_out: 0 buffer uint[128] repeat 7 6 5 4 3 2 1 0
arg_in: 1 buffer uint[8] 0 1 2 3 4 5 6 7
!*/

kernel void reverse(global uint* out, global const uint* in) {
  local uint shared[8];
  const size_t x = get_local_id(0);
  if (get_local_id(1) + get_local_id(2) == 0) shared[x] = in[x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_global_id(2) * 4 + get_global_id(1)) * 16 + get_global_id(0)] = shared[7 - x];
}
