"""Runs programs on a simulated card, and sums what the simulator counted for each kernel.

Each function returns {kernel: counts}, and leaves out kernels whose results were wrong.
"""
import collections
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Iterable, NamedTuple

from benchmarks import simulated_card

HERE = pathlib.Path(__file__).resolve().parent
APPLICATIONS = HERE.parents[1] / 'tests' / 'end_to_end' / 'applications'
PIGLIT = pathlib.Path('/usr/lib/x86_64-linux-gnu/piglit')
COUNTS = ('wavefronts', 'groups', 'multiply_adds', 'cf_instructions', 'fetches', 'cycles')

Counts = collections.Counter[str]
Kernels = dict[str, Counts]


class Setup(NamedTuple):
    build: pathlib.Path
    chip: str
    backend: str


def totals(lines: Iterable[str]) -> Kernels:
    kernels: Kernels = collections.defaultdict(collections.Counter)
    for dispatch in map(json.loads, lines):
        kernels[dispatch['name']].update({count: dispatch[count] for count in COUNTS})
    return kernels


def run(setup: Setup, *command: str | pathlib.Path) -> tuple[list[str], Kernels]:
    """Returns the lines that the command printed, and the totals of all that it launched."""
    with tempfile.TemporaryDirectory() as folder:
        profile, calls = pathlib.Path(folder, 'profile'), pathlib.Path(folder, 'calls')
        profile.touch()
        calls.touch()
        icd = setup.build / 'vendors/r600cl.icd'
        environment = simulated_card.environment(icd, setup.chip, setup.backend, profile)
        environment.update(
            R600CL_SIM_LOCKUP_MS='1000',
            OPENCL_LAYERS=f'{setup.build}/tests/end_to_end/applications/libcall_log.so',
            CALL_LOG=str(calls),
            PYTHONPATH=f'{environment["PYTHONPATH"]}:{APPLICATIONS}',
        )
        environment.setdefault('R600CL_CACHE_DIR', f'{setup.build}/tests/cache')
        output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
        return output.splitlines(), totals(profile.read_text().splitlines())


def run_child(setup: Setup, *arguments: str) -> tuple[list[str], Kernels]:
    return run(setup, sys.executable, '-B', HERE / 'clients.py', *arguments)


def workloads(setup: Setup, *names: str) -> Kernels:
    output, kernels = run(setup, f'{setup.build}/tests/run_workloads', '1', *names)
    return {name: counts for name, counts in kernels.items() if f'{name}: ok' in output}


def pyrit(setup: Setup) -> Kernels:
    """Pyrit's own kernel, which piglit carries with a test vector."""
    test = PIGLIT / 'tests/cl/program/execute/pyrit-wpa-psk.cl'
    output, kernels = run(setup, PIGLIT / 'bin/cl-program-tester', test)
    return kernels if 'PIGLIT: {"result": "pass" }' in output else {}


def clpeak(setup: Setup) -> Kernels:
    """Its sums overflow, so this result alone is not checked."""
    return run_child(setup, 'clpeak')[1]


def doubles(setup: Setup) -> dict[str, float]:
    """Gives only the operations in each modelled cycle."""
    output, kernels = run_child(setup, 'doubles')
    return {name: int(count) / kernels[name]['cycles'] for name, count in map(str.split, output)}


def opencv(setup: Setup, *names: str) -> Kernels:
    """Kernels are named OPERATION/KERNEL. A process that an operation spoils is replaced."""
    left = list(names) or run_child(setup, 'operations')[0]
    kernels = {}
    while left:
        reports = [line for line in run_child(setup, 'opencv', *left)[0] if line.startswith('{')]
        for operation, report in zip(left, reports):
            for name, counts in json.loads(report).items():
                kernels[f'{operation}/{name}'] = counts
        left = left[max(len(reports), 1):]
    return kernels
