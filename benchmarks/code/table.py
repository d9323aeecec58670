"""table.py BUILD_DIR [--each]

Our back end's code beside that of LLVM's, from the instructions that the simulator executes.
Kernels count only where both give the right result. --each lists every one of them.
"""
import concurrent.futures
import os
import statistics
import sys

import measure

CHIPS = ('cypress', 'cayman')
SLOTS = 5  # of CYPRESS
GROUPS_PER_FETCH = 4  # a fetch takes the texture unit as long as four groups take the ALU
PBKDF2_BLOCKS = 16  # that a work-item of the workload hashes
WORST_RATIO = 1.05


def measure_all(setup):
    kernels = {**measure.workloads(setup), **measure.opencv(setup)}
    return kernels, measure.clpeak(setup).get('compute_sp_v16')


def row(what, ours, theirs, target, holds):
    print(f'{what:<62}{ours:>7}{theirs:>7}   {target:<15}{"" if holds else "MISSED"}')


def compare(chip, own, llvm, each):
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


def peaks(own, llvm):
    """Each is of a whole kernel, so its inner loop does a little better."""
    print('\nCYPRESS')

    def both(figure):
        return [figure(*results) for results in (own, llvm)]

    ours, theirs = both(lambda k, _: k['pbkdf2']['groups'] / k['pbkdf2']['wavefronts'])
    ours, theirs = ours / PBKDF2_BLOCKS, theirs / PBKDF2_BLOCKS
    row('Groups per SHA-1 block in PBKDF2', f'{ours:.1f}', f'{theirs:.1f}', 'at most 195', ours <= 195)

    ours, theirs = both(lambda _, peak: peak['multiply_adds'] / peak['groups'])
    title = 'Multiply-adds per group in clpeak float16'
    row(title, f'{ours:.2f}', f'{theirs:.2f}', 'at least 4.5', ours >= 4.5)

    def share(kernels, _):
        counts = kernels['sgemm']
        busy = max(counts['groups'], GROUPS_PER_FETCH * counts['fetches'])
        return counts['multiply_adds'] / (SLOTS * busy)

    ours, theirs = both(share)
    title = 'Share of peak in SGEMM, by groups and fetches'
    row(title, f'{ours:.0%}', f'{theirs:.0%}', 'at least 70%', ours >= 0.7)


def main(build, *options):
    setups = [measure.Setup(build, chip, backend) for chip in CHIPS for backend in ('own', 'llvm')]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = {setup[1:]: found for setup, found in zip(setups, pool.map(measure_all, setups))}
    for chip in CHIPS:
        compare(chip, results[chip, 'own'][0], results[chip, 'llvm'][0], '--each' in options)
    peaks(results['cypress', 'own'], results['cypress', 'llvm'])


if __name__ == '__main__':
    main(*sys.argv[1:])
