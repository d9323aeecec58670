"""table.py BUILD_DIR [--each]

Our back end's code beside that of LLVM's, from the instructions that the simulator executes.
Kernels count only where both give the right result. --each lists every one of them.
"""
import concurrent.futures
import os
import pathlib
import statistics
import sys

from benchmarks.code import measure
from benchmarks.code.measure import Counts, Kernels, Setup

CHIPS = ('cypress', 'cayman')
SLOTS = 5  # of CYPRESS
GROUPS_PER_FETCH = 4  # a fetch takes the texture unit as long as four groups take the ALU
PYRIT_BLOCKS = 4 * 4095  # that a work-item hashes
WORST_RATIO = 1.05
GIGAHERTZ = 0.85  # of an HD 5870
DOUBLES_PER_CYCLE = 20 * 16 * 2  # its peak: a multiply-add in each lane of each SIMD


def measure_all(setup: Setup) -> Kernels:
    return measure.workloads(setup) | measure.opencv(setup)


def measure_peaks(setup: Setup) -> Kernels:
    return measure.pyrit(setup) | measure.clpeak(setup) | measure.workloads(setup, 'sgemm')


def row(what: str, ours: str, theirs: str, target: str, holds: bool) -> None:
    print(f'{what:<62}{ours:>7}{theirs:>7}   {target:<15}{"" if holds else "MISSED"}')


def compare(chip: str, own: Kernels, llvm: Kernels, each: bool) -> None:
    ratios = {
        name: {count: own[name][count] / llvm[name][count] for count in ('groups', 'cycles')}
        for name in own
        if name in llvm
    }
    print(f'\n{chip.upper()}: {len(own)} kernels are right with ours, {len(llvm)} with LLVM\'s')
    row('', 'ours', 'LLVM', 'target', True)
    sets = {
        'all': list(ratios),
        'workloads': [name for name in ratios if '/' not in name],
        'OpenCV': [name for name in ratios if '/' in name],
    }
    for count, what, target in (('groups', 'ALU groups', 0.7), ('cycles', 'Modelled cycles', 0.75)):
        for label, names in sets.items():
            mean = statistics.geometric_mean(ratios[name][count] for name in names)
            title = f'{what}, geometric mean of {len(names)} ({label})'
            row(title, f'{mean:.3f}', '1', f'at most {target:.2f}', mean <= target)
    for rank, name in enumerate(sorted(ratios, key=lambda name: -ratios[name]['groups'])):
        groups, cycles = ratios[name].values()
        if each or rank == 0 or groups > WORST_RATIO:
            title = f'ALU groups, {name} (cycles {cycles:.2f})'
            row(title, f'{groups:.3f}', '1', f'at most {WORST_RATIO}', groups <= WORST_RATIO)
    lost = sorted(llvm.keys() - own.keys())
    if lost:
        print('Right only with LLVM\'s:', *lost)


def groups_per_block(counts: Counts) -> float:
    return counts['groups'] / counts['wavefronts'] / PYRIT_BLOCKS


def multiply_adds_per_group(counts: Counts) -> float:
    return counts['multiply_adds'] / counts['groups']


def share_of_peak(counts: Counts) -> float:
    busy = max(counts['groups'], GROUPS_PER_FETCH * counts['fetches'])
    return counts['multiply_adds'] / (SLOTS * busy)


def peaks(own: Kernels, llvm: Kernels) -> None:
    """Each is of a whole kernel, so its inner loop does a little better."""
    print('\nCYPRESS')

    ours, theirs = (groups_per_block(kernels['opencl_pmk_kernel']) for kernels in (own, llvm))
    title = 'Groups per SHA-1 block in pyrit'
    row(title, f'{ours:.1f}', f'{theirs:.1f}', 'at most 195', ours <= 195)

    ours, theirs = (multiply_adds_per_group(kernels['compute_sp_v16']) for kernels in (own, llvm))
    title = 'Multiply-adds per group in clpeak float16'
    row(title, f'{ours:.2f}', f'{theirs:.2f}', 'at least 4.5', ours >= 4.5)

    ours, theirs = (share_of_peak(kernels['sgemm']) for kernels in (own, llvm))
    title = 'Share of peak in SGEMM, by groups and fetches'
    row(title, f'{ours:.0%}', f'{theirs:.0%}', 'at least 70%', ours >= 0.7)


def double_peaks(rates: dict[str, float]) -> None:
    gflops = GIGAHERTZ * rates['compute_dp_v4']
    row('Modelled GFLOPS in clpeak double4', f'{gflops:.0f}', '', 'at least 530', gflops >= 530)
    share = rates['dgemm'] / DOUBLES_PER_CYCLE
    row('Modelled share of peak in DGEMM', f'{share:.0%}', '', 'at least 80%', share >= 0.8)


def main(build: pathlib.Path, *options: str) -> None:
    setups = [Setup(build, chip, backend) for chip in CHIPS for backend in ('own', 'llvm')]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = dict(zip(setups, pool.map(measure_all, setups)))
    for chip in CHIPS:
        own, llvm = (results[setup] for setup in setups if setup.chip == chip)
        compare(chip, own, llvm, '--each' in options)
    peaks(*(measure_peaks(setup) for setup in setups if setup.chip == 'cypress'))
    double_peaks(measure.doubles(Setup(build, 'cypress', 'own')))


if __name__ == '__main__':
    main(pathlib.Path(sys.argv[1]), *sys.argv[2:])
