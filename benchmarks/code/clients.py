"""The programs that measure.py runs on the card: clients.py operations | opencv NAME... | clpeak"""
import json
import os
import pathlib
import shutil
import sys

from measure import totals


def operations():
    from opencv_operations import OPERATIONS

    print(*OPERATIONS, sep='\n')


def opencv(*names):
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


def clpeak():
    """Launches clpeak's own float16 kernel, on far fewer work-items than clpeak would."""
    import numpy
    import pyopencl

    strings = pathlib.Path(shutil.which('clpeak')).read_bytes().split(b'\0')
    source = next(text for text in strings if b'void compute_sp_v16' in text).decode()
    # LLVM's back end cannot build all of the other kernels.
    start = source.index('__kernel void compute_sp_v16')
    macros = [line for line in source[:start].splitlines() if line.lstrip().startswith('#')]
    kernel = source[start:].splitlines()[0]
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    program = pyopencl.Program(queue.context, '\n'.join([*macros, kernel])).build('-cl-mad-enable')
    items = 1 << 14
    sums = pyopencl.Buffer(queue.context, pyopencl.mem_flags.WRITE_ONLY, 4 * items)
    program.compute_sp_v16(queue, (items,), (256,), sums, numpy.float32(1.3)).wait()


if __name__ == '__main__':
    {'operations': operations, 'opencv': opencv, 'clpeak': clpeak}[sys.argv[1]](*sys.argv[2:])
