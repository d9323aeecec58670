#!/usr/bin/env python3
"""survey_test.py BUILD_DIR PIGLIT_TESTER [TEST...]: the tests that take many runs of Mesa."""

import os
import re
import subprocess
import sys
import unittest
from itertools import chain, product
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD, TESTER = sys.argv[1:3]


def run(*command, **settings):
    """Gives what the command wrote to standard error, and its status."""
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    return done.stderr, done.returncode


def on_mesa(chip, compiler, *command, **settings):
    interface = "opencl" if compiler == "opencl" else "opengl"
    command = command or [f"{BUILD}/tests/mesa_{interface}_test"]
    return run(HERE / "on-mesa", BUILD, chip, compiler, *command, **settings)


def find(pattern, text):
    return re.findall(pattern, text, re.MULTILINE)


def entries(name):
    """The columns of each line that is neither a comment nor a reason."""
    lines = (HERE / name).read_text().splitlines()
    return [line.split() for line in lines if line[:1].isalpha()]


class RegisterState(unittest.TestCase):
    maxDiff = None
    LAUNCH = TESTER, HERE / "one_dispatch.cl"
    WITNESS = "opencl"
    ITS_LAUNCH = LAUNCH

    def registers(self, listing, status):
        self.assertEqual(status, 0, listing)
        self.assertEqual(listing.count("card: registers"), 1)
        found = find(r"^  (chip|graphics|compute) +(\S+) = (\w+)", listing)
        return {(copy, name): int(value, 16) for copy, name, value in found}

    def compare(self, chip, kind):
        mesas = self.registers(*on_mesa(chip, self.WITNESS, *self.ITS_LAUNCH, R600CL_DEBUG="card"))
        ours = self.registers(
            *run(HERE / "../../harness/on-card", BUILD, chip, *self.LAUNCH, R600CL_DEBUG="card"))

        listed = [entry for entry in entries("state_differences.txt")
                  if set(entry[2].split(",")) <= {"all", kind, self.WITNESS}]
        needless = {pattern for _, pattern, _, how in listed if how in ("mesa", "we")}
        unexplained = []
        for key in sorted(mesas | ours):
            mesa, our = mesas.get(key), ours.get(key)
            if mesa == our:
                continue
            for copy, pattern, _, how in listed:
                if copy == key[0] and re.fullmatch(pattern, key[1]) and covers(how, mesa, our):
                    needless.discard(pattern)
                    break
            else:
                unexplained.append(f"{key}: Mesa {mesa and hex(mesa)}, we {our and hex(our)}")
        self.assertEqual(unexplained, [])
        self.assertEqual(needless, set())

    def test_evergreen(self):
        for chip in "cedar", "cypress", "barts":
            with self.subTest(chip):
                self.compare(chip, "evergreen")

    def test_cayman(self):
        self.compare("cayman", "cayman")


class BackportsState(RegisterState):
    LAUNCH = TESTER, HERE / "like_opengl.cl"
    WITNESS = "backports"
    ITS_LAUNCH = f"{BUILD}/tests/mesa_opengl_test", "--gtest_filter=LocalMemory.TakesPairsOfDwords"


def covers(how, mesa, our):
    if how in ("mesa", "we"):
        return (our if how == "mesa" else mesa) is None
    return None not in (mesa, our) and (mesa ^ our) & ~int(how, 16) == 0


class Exemptions(unittest.TestCase):
    def test_each_is_needed(self):
        for rule, compilers, chip in entries("exemptions.txt"):
            for compiler in compilers.split(","):
                with self.subTest(rule=rule, compiler=compiler):
                    errors, _ = on_mesa(chip, compiler, ENFORCE=rule, GTEST_FAIL_FAST="1")
                    self.assertIn(f"rule '{rule}' is broken", errors)


class Opcodes(unittest.TestCase):
    def test_the_unwitnessed_are_listed(self):
        isa = HERE / "../../../hardware/isa"
        known = set(find(r'^R600CL_ALU_OP\(\w+, +"(\w+)"', (isa / "alu_ops.def").read_text()))
        for kind, name in find(r'case (\w+)::.*return "(\w+)"', (isa / "opcodes.cpp").read_text()):
            known.add({"LdsOp": "LDS_", "RatOp": "RAT_"}.get(kind, "") + name)

        seen = {"LDS_IDX_OP"}  # listings name its operation instead
        for chip, compiler in product(["cypress", "cayman"], ["opencl", "opengl", "tgsi"]):
            listing, status = on_mesa(chip, compiler, R600CL_DEBUG="card", R600CL_SIM_STRICT="0")
            self.assertEqual(status, 0)
            seen |= set(find(r"^ +(?:\d+ +)?(?:[xyzwt]: )?([A-Z]\w+)", listing))
            seen |= {"RAT_" + name for name in find(r"MEM_RAT\w* (\w+)", listing)}
        self.assertEqual(known - seen, set(chain(*entries("unwitnessed.txt"))))


class Piglit(unittest.TestCase):
    """Other people's kernels through other people's driver. Some race, so it is not strict."""

    BEYOND_MESA = "|".join([
        "amdgcn|double|f64|half|int64|image|sampler",  # it has none of these
        "global-return|calls|realign-stack|i32-stack-array",  # LLVM cannot compile them
        "gegl-rgb-gamma",  # it sends more work-groups in one dimension than it allows itself
        "global-memory",  # LLVM counts on a fetch's address wrapping round, which is not known
    ])

    def test_programs(self):
        root = Path(TESTER).parent.parent
        programs = [path for pattern in ("tests/cl/program/execute/**/*.cl",
                                         "tests/cl/program/execute/*.program_test",
                                         "generated_tests/cl/builtin/int/builtin-*int-*.cl",
                                         "generated_tests/cl/builtin/relational/*.cl")
                    for path in root.glob(pattern) if not re.search(self.BEYOND_MESA, path.name)]
        self.assertGreater(len(programs), 150)
        for chip, program in product(["cypress", "cayman"], sorted(programs)):
            # For CAYMAN, LLVM puts the value to compare in w, and Mesa's own compilers in z. The
            # simulator follows those, and our driver fills both.
            if chip == "cayman" and program.name.endswith("cmpxchg-global.cl"):
                continue
            with self.subTest(chip=chip, program=program.name):
                errors, status = on_mesa(chip, "opencl", TESTER, program, R600CL_SIM_STRICT="0")
                self.assertEqual((status, find("r600cl: .*", errors)), (0, []))


unittest.main(argv=sys.argv[:1] + sys.argv[3:])
