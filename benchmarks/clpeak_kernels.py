"""The kernels of the installed clpeak."""
import pathlib
import re
import shutil

import pyopencl as cl


def clpeak_kernel(context: cl.Context, name: str) -> cl.Kernel:
    """It is cut out of the program's text, as LLVM's back end cannot build all of the others."""
    strings = pathlib.Path(shutil.which('clpeak') or 'clpeak').read_bytes().split(b'\0')
    source = next(text for text in strings if f'void {name}('.encode() in text).decode()
    start = source.index(f'__kernel void {name}(')
    macros = re.findall(r'^\s*#\s*(?:define|undef).*', source[:start], re.MULTILINE)
    kernel = re.split(r'(?<=.)__kernel|\n', source[start:])[0]
    program = cl.Program(context, '\n'.join([*macros, kernel])).build('-cl-mad-enable')
    return cl.Kernel(program, name)
