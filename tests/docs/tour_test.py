#!/usr/bin/python3
"""Runs the kernel of the manual's tour, and compares the page's listings with the driver's."""

import argparse
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/internals/tour.md"
LISTING = re.compile(r"(<!-- listing: (\w+) -->\n```\w*\n).*?^(?=```)", re.S | re.M)

HOST_PROGRAM = """
import sys, numpy, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, sys.stdin.read()).build(cache_dir=False).saxpy
x = numpy.arange(1024, dtype="f")
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for _ in "xy"]
kernel(queue, x.shape, (64,), numpy.float32(2), *buffers)
queue.finish()
y = numpy.empty_like(x)
cl.enqueue_copy(queue, y, buffers[1])
assert (y == 3 * x).all()
"""


def debug_output(build, source):
    debug = "ir:frontend,ir:import,ir:remove_dead_code,isa,pm4"
    run = subprocess.run(
        [ROOT / "tests/harness/on-card", build, "cypress", sys.executable, "-c", HOST_PROGRAM],
        env=os.environ | {"R600CL_DEBUG": debug, "PYOPENCL_NO_CACHE": "1"},
        input=source, stderr=subprocess.PIPE, text=True)
    if run.returncode != 0:
        sys.exit(run.stderr)
    return run.stderr


def listings_in(output):
    def matches(pattern):
        return re.findall(pattern, output, re.S | re.M) or sys.exit(f"no listing matches {pattern}")

    def last_ir(heading):
        text = matches(rf"^; saxpy, {heading}\n(.*?)^(?=;)")[-1]
        return re.sub(r"^assume .*\n", "", text, flags=re.M)

    packets = matches(r"^([^\n]*\n +CB_COLOR0_BASE .*?)^submission")[0]
    return {
        "frontend": matches(r"^(define .*?^}\n)")[-1],
        "import": last_ir("all variants, after import"),
        "lowered": last_ir("usual, after remove_dead_code"),
        "isa": matches(r"^(; saxpy on CYPRESS.*?\n)(?=\n|;)")[0],
        "pm4": re.sub(r"^.{7}", "", packets, flags=re.M),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build")
    parser.add_argument("--update", action="store_true", help="rewrite the page's listings")
    arguments = parser.parse_args()

    page = PAGE.read_text()
    source = re.search(r"```c\n(.*?)```", page, re.S)[1]
    listings = listings_in(debug_output(arguments.build, source))
    current = LISTING.sub(lambda block: block[1] + listings.pop(block[2]), page)
    if listings:
        sys.exit(f"the tour lacks these listings: {', '.join(listings)}")
    if arguments.update:
        PAGE.write_text(current)
    elif current != page:
        sys.stdout.writelines(difflib.unified_diff(
            page.splitlines(True), current.splitlines(True), "the tour", "the driver"))
        sys.exit("Run tests/docs/tour_test.py BUILD --update, and read the tour's text again.")


if __name__ == "__main__":
    main()
