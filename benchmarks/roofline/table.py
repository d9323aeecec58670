"""The share of the roofline that kernels reach on a simulated chip, in modelled cycles."""
import argparse
import itertools
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
from typing import Any, Iterator

from benchmarks import simulated_card

HERE = pathlib.Path(__file__).resolve().parent
REPEATED_LAUNCH = 4  # the first to get code that was built for its arguments
SHARE_TARGETS = {  # on CYPRESS, at the usual size
    'gemm_naive': 0.3,
    'opencv_grey': 0.5,
    'opencv_rgb': 0.5,
    'opencv_gaussian': 0.25,
    'opencv_median': 0.25,
    'opencv_resize': 0.25,
    'clblast_gemm': 0.3,
}

Report = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser('roofline', description=__doc__)
    parser.add_argument('build', type=pathlib.Path, help=argparse.SUPPRESS)
    parser.add_argument('names', nargs='*', default=['*'], help='of kernels, with wildcards')
    parser.add_argument('--chip', default='cypress')
    parser.add_argument('--size', default='usual', choices=('usual', 'small', 'ragged'))
    parser.add_argument('--no-llvm', action='store_true', help="leave out LLVM's back end")
    parser.add_argument('--icd', type=pathlib.Path, help="another build's r600cl.icd")
    parser.add_argument('--save', type=pathlib.Path, help='write all counts to this JSON file')
    parser.add_argument('--against', type=pathlib.Path, help='compare with a saved file')
    return parser.parse_intermixed_args()


def run_jobs(options: argparse.Namespace, backend: str, launches: int) -> Iterator[Report]:
    """The cache starts empty, so that a first launch gets no code from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        profile = pathlib.Path(folder, 'profile')
        profile.touch()
        icd = options.icd or options.build / 'vendors/r600cl.icd'
        environment = simulated_card.environment(icd, options.chip, backend, profile)
        environment.update(R600CL_TUNE='wait', R600CL_CACHE_DIR=folder, PYTHONWARNINGS='ignore')
        command = [sys.executable, '-B', HERE / 'client.py', options.size, str(launches)]
        output = subprocess.check_output([*command, *options.names], env=environment, text=True)
    return (json.loads(line) for line in output.splitlines() if line.startswith('{'))


def measure(options: argparse.Namespace) -> list[Report]:
    peaks = [options.build / 'benchmarks/roofline/chip_peaks', options.chip]
    operations_per_cycle, bytes_per_cycle = map(float, subprocess.check_output(peaks).split())
    reports = list(run_jobs(options, 'own', REPEATED_LAUNCH))
    theirs = [] if options.no_llvm else run_jobs(options, 'llvm', 1)
    llvm = {report['name']: report['first']['cycles'] for report in theirs if 'first' in report}
    saved = json.loads(options.against.read_text()) if options.against else []
    earlier = {report['name']: report for report in saved if 'first' in report}
    for report in reports:
        if 'error' in report:
            continue
        name, launches = report['name'], ('first', 'repeated')
        report['roofline'], report['limit'] = max(
            (report['operations'] / operations_per_cycle, 'o'),
            (report['bytes'] / bytes_per_cycle, 'b'),
        )
        report['shares'] = [report['roofline'] / report[launch]['cycles'] for launch in launches]
        if name in llvm:
            report['llvm_cycles'] = llvm[name]
        if name in earlier:
            report['against'] = [report[k]['cycles'] / earlier[name][k]['cycles'] for k in launches]
            if 'llvm_cycles' in earlier[name]:
                report.setdefault('llvm_cycles', earlier[name]['llvm_cycles'])
    return reports


def against_llvm(report: Report) -> float:
    return float(report['repeated']['cycles'] / report['llvm_cycles'])


def print_kernels(reports: list[Report]) -> None:
    print(f'{"":<28}{"First launch":>16}{"Repeated":>16}{"":>8}{"Its bounds / roofline":>28}')
    print(
        f'{"Kernel":<17}{"Roofline":>11}{"cycles":>10}{"share":>6}{"cycles":>10}{"share":>6}'
        f'{"/ LLVM":>8}{"alu":>7}{"fetch":>7}{"wait":>7}{"memory":>7}  / saved'
    )
    for report in reports:
        line = f'{report["name"] + ("*" if report["scatters"] else ""):<17}'
        if 'error' in report:
            print(line, 'FAILED:', report['error'])
            continue
        line += f'{report["roofline"]:>9.0f} {report["limit"]}'
        for launch, share in zip(('first', 'repeated'), report['shares']):
            line += f'{report[launch]["cycles"]:>10}{share:>6.0%}'
        line += f'{against_llvm(report):>8.2f}' if 'llvm_cycles' in report else f'{"-":>8}'
        for bound in ('alu', 'fetch', 'latency', 'memory'):
            line += f'{report["repeated"][f"{bound}_cycles"] / report["roofline"]:>7.1f}'
        print(line + ''.join(f'{ratio:>6.2f}' for ratio in report.get('against', [])))
    print('The roofline is of operations (o) or bytes (b). * scatters.\n')


def print_summary(reports: list[Report], has_targets: bool) -> None:
    def row(what: str, figure: str, target: str = '', holds: bool = True) -> None:
        verdict = f'{target:<16}{"" if holds else "MISSED"}' if has_targets else ''
        print(f'{what:<58}{figure:>8}   {verdict}'.rstrip())

    def share_row(what: str, share: float, target: float) -> None:
        row(what, f'{share:.1%}', f'at least {target:.0%}', share >= target)

    def ratio_row(what: str, ratios: dict[str, float]) -> None:
        if ratios:
            name = max(ratios, key=ratios.__getitem__)
            row(f'{what} ({name})', f'{ratios[name]:.2f}', 'at most 1.05', ratios[name] <= 1.05)

    kernels = [report for report in reports if not report['name'].startswith('clpeak')]
    if kernels:
        first, repeated = map(statistics.geometric_mean, zip(*(k['shares'] for k in kernels)))
        row(f'Geometric mean of {len(kernels)} shares, first launch', f'{first:.1%}')
        share_row('The same, repeated', repeated, 0.5)
        worst = min(kernels, key=lambda report: (report['scatters'], report['shares'][1]))
        share_row(f'The worst that does not scatter ({worst["name"]})', worst['shares'][1], 0.15)
    for report in reports:
        name, nanoseconds = report['name'], report['repeated']['nanoseconds']
        if name in SHARE_TARGETS:
            share_row(name, report['shares'][1], SHARE_TARGETS[name])
        elif name == 'clpeak_float':
            rate = 2 * report['operations'] / nanoseconds
            row(f'{name}, GFLOPS', f'{rate:.0f}', 'at least 2100', rate >= 2100)
        elif name.startswith('clpeak_read'):
            row(f'{name}, GB/s', f'{report["bytes"] / nanoseconds:.1f}')
    with_llvm = {r['name']: against_llvm(r) for r in reports if 'llvm_cycles' in r}
    ratio_row("The worst against LLVM's cycles", with_llvm)
    with_saved = {r['name']: max(r['against']) for r in reports if 'against' in r}
    ratio_row('The worst launch against the saved', with_saved)


def main() -> int:
    options = parse_arguments()
    reports = measure(options)
    if not reports:
        sys.exit('roofline: no kernel has such a name')
    if options.save:
        options.save.write_text(json.dumps(reports, indent=1))
    is_usual = (options.chip.lower(), options.size) == ('cypress', 'usual')
    for held_out, group in itertools.groupby(reports, lambda report: report['held_out']):
        chosen, title = list(group), 'held out' if held_out else 'tuned on'
        print(f'\nKernels {title}: {options.chip.upper()}, {options.size} sizes, modelled')
        print_kernels(chosen)
        right = [report for report in chosen if 'error' not in report]
        print_summary(right, has_targets=is_usual and not held_out)
    return any('error' in report for report in reports)


if __name__ == '__main__':
    sys.exit(main())
