"""Kernels of Debian's OpenCV, CLBlast and clpeak, the first two through their own libraries."""
import ctypes
import dataclasses
import functools
from typing import Any, Callable

import cv2
import numpy as np
import pyopencl as cl

from benchmarks.clpeak_kernels import clpeak_kernel
from benchmarks.roofline.job import Bench, Job, MakeJob, result

CLPEAK_GROUP = 256
CLPEAK_READS = 16  # of each work-item


def opencv(
    operation: Callable[[Any], Any], channels: int, operations_per_byte: int, bench: Bench
) -> Job:
    """The operations are for each byte of the result."""
    picture = bench.bytes(*bench.pick((720, 1280), (96, 128), (717, 1273)), channels)
    expected = operation(picture)
    on_device = cv2.UMat(picture)
    operations = operations_per_byte * expected.size
    return Job(
        lambda: operation(on_device).get(), expected, operations, picture.size + expected.size, 1
    )


def clblast_gemm(bench: Bench) -> Job:
    row_major, not_transposed = 101, 111
    n = bench.pick(1024, 128, 1001)
    a, b = bench.floats(n, n), bench.floats(n, n)
    expected = a @ b
    buffers = [bench.buffer(matrix) for matrix in (a, b, np.zeros_like(a))]
    sgemm = ctypes.CDLL('libclblast.so.1').CLBlastSgemm
    size = ctypes.c_size_t

    def run() -> np.ndarray:
        left, right, product = ((ctypes.c_void_p(m.int_ptr), size(0), size(n)) for m in buffers)
        shape = (row_major, not_transposed, not_transposed, size(n), size(n), size(n))
        queue = ctypes.byref(ctypes.c_void_p(bench.queue.int_ptr))
        status = sgemm(
            *shape, ctypes.c_float(1), *left, *right, ctypes.c_float(0), *product, queue, None
        )
        if status != 0:
            raise RuntimeError(f'CLBlastSgemm gives {status}')
        found = np.empty_like(a)
        cl.enqueue_copy(bench.queue, found, buffers[2])
        return found

    return Job(run, expected, n**3, 3 * a.nbytes, 2e-5 * expected.max())


def clpeak_float(bench: Bench) -> Job:
    """All sums but that of each work-group's first item overflow."""
    items = bench.pick(960, 20, 947) * CLPEAK_GROUP
    expected = np.where(np.arange(items) % CLPEAK_GROUP == 0, 0, np.inf)
    kernel = clpeak_kernel(bench.queue.context, 'compute_sp_v1')
    return bench.launch(kernel, (items,), (CLPEAK_GROUP,), [result(expected), 1.3], 2048 * items, 0)


def clpeak_read(width: int, bench: Bench) -> Job:
    """As in clpeak, only the bytes read count."""
    groups = bench.pick(4096, 64, 4000) // width
    values = bench.floats(groups, CLPEAK_READS, CLPEAK_GROUP, width)
    sums = values.sum(1).sum(-1).ravel()
    kernel = clpeak_kernel(bench.queue.context, f'global_bandwidth_v{width}_local_offset')
    launch = bench.launch(kernel, sums.shape, (CLPEAK_GROUP,), [values, result(sums)], 0)
    return dataclasses.replace(launch, moved_bytes=values.nbytes)


def opencv_job(*how: Any) -> MakeJob:
    return functools.partial(opencv, *how)


JOBS: dict[str, MakeJob] = {
    'opencv_grey': opencv_job(lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 3, 4),
    'opencv_rgb': opencv_job(lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2RGB), 3, 0),
    'opencv_gaussian': opencv_job(lambda image: cv2.GaussianBlur(image, (7, 7), 1.5), 1, 14),
    'opencv_median': opencv_job(lambda image: cv2.medianBlur(image, 3), 1, 20),
    'opencv_resize': opencv_job(lambda image: cv2.resize(image, None, fx=0.75, fy=0.75), 3, 6),
    'clblast_gemm': clblast_gemm,
    'clpeak_float': clpeak_float,
    **{f'clpeak_read{width}': functools.partial(clpeak_read, width) for width in (1, 2, 4, 8, 16)},
}
