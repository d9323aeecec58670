"""The programs that measure.py runs on the card: clients.py operations | opencv NAME... | clpeak |
doubles"""
import json
import os
import pathlib
import sys
from typing import Callable

from benchmarks.code.measure import totals


def operations() -> None:
    from opencv_operations import OPERATIONS

    print(*OPERATIONS, sep='\n')


def opencv(*names: str) -> None:
    """Prints each operation's totals, or none if it went wrong. Stops after a failed launch."""
    from opencv_operations import OPERATIONS
    from opencv_test import fault_of

    with open(os.environ['CALL_LOG']) as calls, open(os.environ['R600CL_SIM_PROFILE']) as profile:
        for name in names:
            fault = fault_of(OPERATIONS[name], calls)
            kernels = totals(profile.readlines())
            print(json.dumps({} if fault else kernels), flush=True)
            if fault and ('failed clEnqueue' in fault or 'failed clFinish' in fault):
                return


def launch_clpeak(name: str, scalar: type, items: int) -> None:
    """Launches one of clpeak's own kernels, on far fewer work-items than clpeak would."""
    import pyopencl

    from benchmarks.clpeak_kernels import clpeak_kernel

    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    seed = scalar(1.3)
    sums = pyopencl.Buffer(queue.context, pyopencl.mem_flags.WRITE_ONLY, seed.nbytes * items)
    clpeak_kernel(queue.context, name)(queue, (items,), (256,), sums, seed).wait()


def clpeak() -> None:
    import numpy

    launch_clpeak('compute_sp_v16', numpy.float32, 1 << 14)


def doubles() -> None:
    """Prints the operations of each launch. Both fill the 20 SIMDs of CYPRESS evenly."""
    import numpy
    import pyopencl
    import pyopencl.array

    items = 20 * 8 * 256
    launch_clpeak('compute_dp_v4', numpy.float64, items)
    print('compute_dp_v4', 4096 * items)  # as clpeak counts them

    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    source = (pathlib.Path(__file__).parents[1] / 'kernels/dgemm.cl').read_text()
    rows, depth, width = 1280, 512, 1024
    random = numpy.random.default_rng(1)
    a, b = (random.integers(-99, 99, shape) / 4 for shape in ((depth, rows), (depth, width)))
    arrays = [pyopencl.array.to_device(queue, x) for x in (numpy.zeros((rows, width)), a, b)]
    pyopencl.Program(queue.context, source).build().dgemm(
        queue, (width // 4, rows // 8), (16, 16), *(array.data for array in arrays),
        *map(numpy.int32, (depth, rows // 2, width // 2)))
    if (arrays[0].get() == a.T @ b).all():
        print('dgemm', 2 * rows * depth * width)


if __name__ == '__main__':
    clients: list[Callable[..., None]] = [operations, opencv, clpeak, doubles]
    {client.__name__: client for client in clients}[sys.argv[1]](*sys.argv[2:])
