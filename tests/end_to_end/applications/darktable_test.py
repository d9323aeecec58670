#!/usr/bin/python3
"""Develops a small raw photograph with darktable, on this driver and on the CPU, and compares."""
import pathlib
import re
import struct
import subprocess
import tempfile

import numpy as np

WIDTH, HEIGHT = 192, 128
BYTE, ASCII, SHORT, LONG, RATIONAL, SIGNED_RATIONAL = 1, 2, 3, 4, 5, 10
PACKING = {BYTE: 'B', ASCII: 'B', SHORT: 'H', LONG: 'I', RATIONAL: 'I', SIGNED_RATIONAL: 'i'}
HEADER_BYTES = 8


def bayer_dng():
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    phase = x % 2 + y % 2
    pixels = (12000 + 9000 * np.sin(x / 9 + phase) * np.cos(y / 7)).astype('<u2').tobytes()
    fields = [
        (254, LONG, [0]),  # NewSubfileType
        (256, LONG, [WIDTH]),
        (257, LONG, [HEIGHT]),
        (258, SHORT, [16]),  # BitsPerSample
        (259, SHORT, [1]),  # Compression: none
        (262, SHORT, [32803]),  # PhotometricInterpretation: colour filter array
        (271, ASCII, b'Test\0'),  # Make
        (272, ASCII, b'Test\0'),  # Model
        (273, LONG, [HEADER_BYTES]),  # StripOffsets
        (277, SHORT, [1]),  # SamplesPerPixel
        (278, LONG, [HEIGHT]),  # RowsPerStrip
        (279, LONG, [len(pixels)]),  # StripByteCounts
        (33421, SHORT, [2, 2]),  # CFARepeatPatternDim
        (33422, BYTE, [0, 1, 1, 2]),  # CFAPattern
        (50706, BYTE, [1, 4, 0, 0]),  # DNGVersion
        (50708, ASCII, b'Test\0'),  # UniqueCameraModel
        (50721, SIGNED_RATIONAL, [n for v in np.eye(3, dtype=int).flat for n in (v, 1)]),  # colours
        (50728, RATIONAL, [1, 1] * 3),  # AsShotNeutral
        (50778, SHORT, [21]),  # CalibrationIlluminant1: D65
    ]
    body, directory = pixels, struct.pack('<H', len(fields))
    for tag, kind, values in fields:
        data = struct.pack(f'<{len(values)}{PACKING[kind]}', *values)
        if len(data) > 4:
            offset = HEADER_BYTES + len(body)
            body += data + bytes(len(data) % 2)
            data = struct.pack('<I', offset)
        count = len(values) // (2 if kind in (RATIONAL, SIGNED_RATIONAL) else 1)
        directory += struct.pack('<HHI4s', tag, kind, count, data)
    return b'II*\0' + struct.pack('<I', HEADER_BYTES + len(body)) + body + directory + bytes(4)


def develop(opencl):
    """Gives the pixels, and the modules that ran on the GPU."""
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, 'in.dng').write_bytes(bayer_dng())
        log = subprocess.check_output(
            ['darktable-cli', 'in.dng', 'out.pfm', '--core', '--configdir', folder,
             '--cachedir', folder, '--conf', f'opencl={opencl}', '-d', 'opencl', '-d', 'perf'],
            cwd=folder, text=True)
        print(log)
        _, _, _, pixels = pathlib.Path(folder, 'out.pfm').read_bytes().split(b'\n', 3)
    return np.frombuffer(pixels, '<f4'), re.findall(r"processed `([^']*)' on GPU", log)


if __name__ == '__main__':
    ours, modules = develop('TRUE')
    expected, _ = develop('FALSE')
    error = abs(ours - expected)
    print(f'{modules} on the GPU; mean error {error.mean():.2g}, worst {error.max():.2g}')
    assert 'demosaic' in modules and expected.std() > 0.01
    assert error.mean() < 2e-4
