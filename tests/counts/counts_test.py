#!/usr/bin/python3 -B
"""counts_test.py BUILD_DIR CHIP [--update]

Fails if a kernel is wrong, or executes more than CHIP.txt allows. The counts do not depend on the
host. After a change that improves them, or is worth its price, --update rewrites that file.
"""
import importlib
import pathlib
import sys

HERE = pathlib.Path(__file__).resolve().parent
COUNTS = ('groups', 'cf_instructions', 'fetches', 'cycles')
OPERATIONS = ('add', 'bgr2hsv', 'sum', 'warp_affine', 'gaussian', 'median_3', 'gemm', 'transpose')
ALLOWANCE = 1.02


def measured(build, chip):
    sys.path.append(str(HERE.parents[1] / 'benchmarks' / 'code'))
    measure = importlib.import_module('measure')
    setup = measure.Setup(pathlib.Path(build).resolve(), chip, 'own')
    peaks = measure.pyrit(setup) | measure.clpeak(setup)
    return measure.workloads(setup) | peaks | measure.opencv(setup, *OPERATIONS)


def line(name, columns):
    return f'{name:<40}' + ''.join(f'{column:>16}' for column in columns) + '\n'


def faults(recorded, kernels):
    for name, *limits in map(str.split, recorded.splitlines()[1:]):
        if name not in kernels:
            yield f'{name} did not run, or was wrong'
            continue
        for count, limit in zip(COUNTS, map(int, limits)):
            if kernels[name][count] > limit * ALLOWANCE:
                yield f'{name}: {kernels[name][count]} {count}, up from {limit}'


def main(build, chip, *options):
    record = HERE / f'{chip}.txt'
    kernels = measured(build, chip)
    if '--update' in options:
        lines = [line(name, map(counts.get, COUNTS)) for name, counts in kernels.items()]
        record.write_text(line('kernel', COUNTS) + ''.join(lines))
    return '\n'.join(faults(record.read_text(), kernels)) or None


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
