#!/usr/bin/python3
"""boot_test.py BUILD_DIR [TEST...]: what scripts/boot promises, on a tree that is already built."""
import os
import pathlib
import select
import signal
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[3]
BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
BOOT = [ROOT / 'simulator/guest/start', BUILD]
GUEST_FAILED = 125


def run(command, stdin=b'', cwd=None, **variables):
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True,
                          env=dict(os.environ, **variables))


def boot(*words, **options):
    return run([*BOOT, *words], **options)


class OneBoot(unittest.TestCase):
    WORDS = ['two words', '', "it's", '"$(exit 1)" `x` \\ *', 'line\nbreak\n', '--radeon', 'é']
    INPUT = bytes(range(256)) * 4096
    SCRIPT = '''
        printf '%s\\0' "$@" >words
        printf %s "$R600CL_BUILD_OPTIONS" >setting
        id -u >user
        ls /sys/class/net >network
        cat /sys/module/radeon/parameters/lockup_timeout >parameter
        touch /usr/written-by-a-guest 2>refusal
        echo mem >/sys/power/state && cat /sys/power/suspend_stats/success >suspends
        r600cl devices >devices
        dmesg >log
        sleep inf &
        cat
        echo to errors >/dev/stderr
        exit 42'''

    @classmethod
    def setUpClass(cls):
        cls.folder = cls.enterClassContext(tempfile.TemporaryDirectory(
            prefix="a folder's, name", dir=BUILD))
        cls.finished = boot('--radeon', 'lockup_timeout=1234', 'BARTS', 'sh', '-c', cls.SCRIPT,
                            'sh', *cls.WORDS, stdin=cls.INPUT, cwd=cls.folder,
                            R600CL_BUILD_OPTIONS="-DA='1 2'\n", R600CL_DEVICE='sim:cedar')

    def written(self, name):
        return pathlib.Path(self.folder, name).read_text()

    def test_gives_the_status_and_only_the_commands_streams(self):
        self.assertEqual(self.finished.stderr, b'to errors\n')
        self.assertTrue(self.finished.stdout == self.INPUT)
        self.assertEqual(self.finished.returncode, 42)

    def test_words_and_settings_stay_text(self):
        self.assertEqual(self.written('words').split('\0')[:-1], self.WORDS)
        self.assertEqual(self.written('setting'), "-DA='1 2'\n")

    def test_is_root_with_no_network_and_cannot_write_the_system(self):
        self.assertEqual(self.written('user'), '0\n')
        self.assertEqual(self.written('network'), 'lo\n')
        self.assertIn('Read-only', self.written('refusal'))

    def test_has_the_real_driver_with_its_parameters(self):
        self.assertRegex(self.written('devices'), '/dev/dri/renderD128 +BARTS')
        self.assertIn('Initialized radeon', self.written('log'))
        self.assertEqual(self.written('parameter'), '1234\n')

    def test_keeps_its_files_through_a_suspend(self):
        self.assertEqual(self.written('suspends'), '1\n')


class Failures(unittest.TestCase):
    def test_bad_usage_is_explained(self):
        for words, message in [
            ([], 'CHIP is missing'),
            (['cedar'], 'COMMAND is missing'),
            (['tahiti', 'true'], 'use one of cedar'),
            (['--fast', 'cedar', 'true'], 'not an option'),
            (['--radeon', 'cedar', 'true'], 'NAME=VALUE'),
            (['--radeon', 'lockup_timeout=2s', 'cedar', 'true'], 'whole number'),
        ]:
            with self.subTest(words):
                finished = boot(*words)
                self.assertIn(message, finished.stderr.decode())
                self.assertEqual(finished.returncode, 2)

    def test_a_mistyped_parameter_stops_the_boot(self):
        finished = boot('--radeon', 'lockup_time=1', 'cedar', 'true')
        self.assertIn(b'radeon has no parameter lockup_time', finished.stderr)
        self.assertEqual(finished.returncode, GUEST_FAILED)

    def test_a_panic_is_a_failure(self):
        finished = boot('cedar', 'sh', '-c', 'echo c >/proc/sysrq-trigger')
        self.assertIn(b'Kernel panic', finished.stderr)
        self.assertEqual(finished.returncode, GUEST_FAILED)

    def test_qemu_ends_with_its_killed_parent(self):
        with subprocess.Popen([*BOOT, 'cedar', 'sh', '-c', 'echo up; sleep inf'],
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as parent:
            self.assertEqual(parent.stdout.readline(), b'up\n')
            children = pathlib.Path(f'/proc/{parent.pid}/task/{parent.pid}/children')
            qemu = os.pidfd_open(int(children.read_text()))
            parent.send_signal(signal.SIGKILL)
            select.select([qemu], [], [])

    def test_an_error_of_radeons_fails_a_test_that_does_not_expect_it(self):
        # The size of the GART must be a power of two.
        in_guest = [ROOT / 'tests/harness/in-guest', BUILD, 'cedar', 'true']
        finished = run(in_guest, RADEON='gartsize=1000')
        self.assertRegex(finished.stderr.decode(), 'has logged:\n.*gart size')
        self.assertEqual(finished.returncode, 1)


if __name__ == '__main__':
    unittest.main()
