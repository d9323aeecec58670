"""The launches of kernels/held_out/. The compiler is never tuned on these."""
