#!/usr/bin/python3
"""PyOpenCL's own kernels, against NumPy."""
import os
import unittest

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.elementwise
import pyopencl.reduction
import pyopencl.scan
from numpy.testing import assert_allclose, assert_array_equal

os.environ['PYOPENCL_NO_CACHE'] = '1'
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices()[:1])
QUEUE = cl.CommandQueue(CONTEXT)
FLOATS = np.random.default_rng(1).uniform(-9, 9, 10007).astype(np.float32)
INTEGERS = np.random.default_rng(2).integers(0, 60000, 10007, np.int32)


def put(array):
    return cl.array.to_device(QUEUE, array)


class PyOpenCl(unittest.TestCase):
    def test_arrays(self):
        x = put(FLOATS)
        assert_allclose(
            (2 * x + x * x * np.float32(1 / 3)).get(), 2 * FLOATS + FLOATS * FLOATS / 3, atol=1e-5
        )
        assert_allclose(cl.clmath.sin(x).get(), np.sin(FLOATS), atol=1e-6)
        assert_array_equal(put(INTEGERS)[5:900].astype(np.int64).get(), INTEGERS[5:900])
        assert_array_equal(cl.array.zeros(QUEUE, 333, np.int16).get(), np.zeros(333))

    def test_elementwise(self):
        kernel = cl.elementwise.ElementwiseKernel(
            CONTEXT, 'int a, int *x, long *y', 'y[i] = (long)a * x[i] * x[i] + i'
        )
        result = cl.array.empty(QUEUE, INTEGERS.shape, np.int64)
        kernel(77, put(INTEGERS), result)
        assert_array_equal(result.get(), 77 * INTEGERS.astype(np.int64) ** 2 + np.arange(10007))

    def test_reductions(self):
        self.assertEqual(cl.array.sum(put(INTEGERS)).get(), INTEGERS.sum())
        self.assertEqual(cl.array.max(put(FLOATS)).get(), FLOATS.max())
        assert_allclose(cl.array.dot(put(FLOATS), put(FLOATS)).get(), FLOATS @ FLOATS, 1e-5)

    def test_scans(self):
        assert_array_equal(cl.array.cumsum(put(INTEGERS)).get(), INTEGERS.cumsum())
        kept, count, _ = cl.algorithm.copy_if(put(INTEGERS), 'ary[i] % 3 == 0')
        assert_array_equal(kept.get()[: int(count.get())], INTEGERS[INTEGERS % 3 == 0])

    def test_sorting(self):
        sort = cl.algorithm.RadixSort(
            CONTEXT, 'int *keys', key_expr='keys[i]', sort_arg_names=['keys']
        )
        (result,), _ = sort(put(INTEGERS), key_bits=16)
        assert_array_equal(result.get(), np.sort(INTEGERS))

    def test_random_numbers(self):
        for generator in (cl.clrandom.PhiloxGenerator, cl.clrandom.ThreefryGenerator):
            uniform = generator(CONTEXT, seed=5).uniform(QUEUE, 20000, np.float32).get()
            assert_allclose(np.histogram(uniform, 10, (0, 1))[0], 2000, atol=200)
            normal = generator(CONTEXT, seed=5).normal(QUEUE, 20000, np.float32).get()
            assert_allclose((normal.mean(), normal.std()), (0, 1), atol=0.03)

    def test_images(self):
        pixels = FLOATS[: 37 * 21 * 4].reshape(21, 37, 4)
        source = cl.image_from_array(CONTEXT, pixels, 4)
        target = cl.Image(CONTEXT, cl.mem_flags.WRITE_ONLY, source.format, (36, 21))
        sampler = cl.Sampler(
            CONTEXT, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.LINEAR
        )
        program = cl.Program(
            CONTEXT,
            '''
            kernel void between(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
              int2 p = (int2)(get_global_id(0), get_global_id(1));
              write_imagef(out, p, read_imagef(in, s, convert_float2(p) + (float2)(1.0f, 0.5f)));
            }''',
        ).build()
        program.between(QUEUE, (36, 21), None, source, sampler, target)
        result = np.empty((21, 36, 4), np.float32)
        cl.enqueue_copy(QUEUE, result, target, origin=(0, 0), region=(36, 21))
        assert_allclose(result, (pixels[:, 1:] + pixels[:, :-1]) / 2, atol=1e-5)


if __name__ == '__main__':
    unittest.main()
