"""client.py SIZE LAUNCHES [PATTERN...]

Runs on the card the jobs whose names match, each so many times. Prints a line of JSON for each,
with the profile's totals for its first run and for its last.
"""
import fnmatch
import json
import os
import sys
from typing import Any, TextIO

import pyopencl as cl

from benchmarks.roofline import applications, scalar
from benchmarks.roofline.held_out import numeric, processing
from benchmarks.roofline.job import Bench, Job

HELD_OUT = numeric.JOBS | processing.JOBS
JOBS = scalar.JOBS | applications.JOBS | HELD_OUT
SCATTERING = ('spmv', 'bfs', 'lennard_jones', 'binary_search')  # no code reaches their rooflines


def total(profile: TextIO) -> dict[str, Any]:
    """Of the dispatches since the last call. What does not add up is that of the longest."""
    dispatches = [json.loads(line) for line in profile.readlines()]
    if not dispatches:
        raise RuntimeError('no kernel ran')
    longest = max(dispatches, key=lambda dispatch: dispatch['cycles'])
    return {
        key: value
        if isinstance(value, str) or key in ('registers', 'wavefronts_per_simd')
        else sum(dispatch[key] for dispatch in dispatches)
        for key, value in longest.items()
    }


def measure(job: Job, launches: int, profile: TextIO) -> dict[str, Any]:
    totals = []
    for launch in range(launches):
        if not job.gives(job.run()):
            raise RuntimeError(f'launch {launch + 1} gives a wrong result')
        totals.append(total(profile))
    counts = {'operations': job.operations, 'bytes': job.moved_bytes}
    return counts | {'first': totals[0], 'repeated': totals[-1]}


def main(size: str, launches: str, *patterns: str) -> None:
    with open(os.environ['R600CL_SIM_PROFILE']) as profile:
        for name, make in JOBS.items():
            if not any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
                continue
            report = {'name': name, 'scatters': name in SCATTERING, 'held_out': name in HELD_OUT}
            # A context of its own, so that a failure does not spoil the next job.
            queue = cl.CommandQueue(cl.create_some_context(interactive=False))
            try:
                report |= measure(make(Bench(queue, size)), int(launches), profile)
            except (cl.Error, RuntimeError) as error:
                report['error'] = str(error).strip().splitlines()[0]
                profile.read()
            print(json.dumps(report), flush=True)


if __name__ == '__main__':
    main(*sys.argv[1:])
