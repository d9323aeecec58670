"""build/tests/counts CHIP [--update]

Fails if a kernel is wrong, or if its counts differ by more than 2% from those in CHIP.txt, so that
a gain is recorded too. The counts do not depend on the host. After a change that improves them, or
is worth its price, --update rewrites that file. It keeps every kernel that the file lists: delete
the line of one that has gone for good.
"""
import pathlib
import sys

from benchmarks.code import measure

HERE = pathlib.Path(__file__).resolve().parent
COUNTS = ('groups', 'cf_instructions', 'fetches', 'cycles')
OPERATIONS = ('add', 'bgr2hsv', 'sum', 'warp_affine', 'gaussian', 'median_3', 'gemm', 'transpose')
ALLOWANCE = 0.02


def measured(build, chip):
    setup = measure.Setup(pathlib.Path(build), chip, 'own')
    peaks = measure.pyrit(setup) | measure.clpeak(setup)
    return measure.workloads(setup) | peaks | measure.opencv(setup, *OPERATIONS)


def line(name, columns):
    return f'{name:<40}' + ''.join(f'{column:>16}' for column in columns) + '\n'


def read_record(path):
    rows = map(str.split, path.read_text().splitlines()[1:])
    return {name: dict(zip(COUNTS, map(int, counts))) for name, *counts in rows}


def differences(recorded, kernels):
    for name, counts in kernels.items():
        if name not in recorded:
            yield f'{name} is not in the record'
            continue
        for count, before in recorded[name].items():
            if abs(counts[count] - before) > before * ALLOWANCE:
                yield f'{name}: {counts[count]} {count}, where the record has {before}'


def main(build, chip, *options):
    record = HERE / f'{chip}.txt'
    recorded = read_record(record)
    kernels = measured(build, chip)
    if missing := [name for name in recorded if name not in kernels]:
        return f'These did not run, or were wrong: {", ".join(missing)}'
    if '--update' in options:
        lines = [line(name, map(counts.get, COUNTS)) for name, counts in kernels.items()]
        record.write_text(line('kernel', COUNTS) + ''.join(lines))
        return None
    return '\n'.join(differences(recorded, kernels)) or None


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
