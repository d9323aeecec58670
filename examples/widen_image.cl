// Widens pixels of three 16-bit channels to four, the last zero. Rows of the result are padded.
kernel void widen_image(global const ushort* source, global ushort4* result, uint columns,
                        uint result_step) {
  const uint x = get_global_id(0), y = get_global_id(1);
  if (x < columns) result[y * result_step + x] = (ushort4)(vload3(y * columns + x, source), 0);
}
