#!/usr/bin/python3
"""ffmpeg_test.py [FILTER...]

Runs ffmpeg's OpenCL filters, by default all, on this driver and on PoCL, and compares the frames.
PoCL lacks the image format of `tonemap`, so that one is compared with its formulas.
"""
import os
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

POCL = dict(os.environ, OCL_ICD_VENDORS='/etc/OpenCL/vendors/pocl.icd')
FRAME_COUNT = 3
HDR_FRAME = 'testsrc2=size=96x64,trim=end_frame=1,format=p010'

PROGRAM = '''
kernel void invert(write_only image2d_t out, uint frame, read_only image2d_t in) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, p, 1.0f - read_imagef(in, nearest, p));
}
kernel void ramp(write_only image2d_t out, uint frame) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, p, (float4)(p.x, p.y, frame, 255) / 255);
}
'''


def source(label='', pixels='rgba', pattern='testsrc2', size='96x64'):
    return f'{pattern}=size={size}:rate=5,format={pixels},hwupload' + (
        f'[{label}];' if label else ','
    )


def coordinates(label, expression):
    return f"nullsrc=size=96x64:rate=5,format=gray16,geq='{expression}',hwupload[{label}];"


# Each graph ends in frames on the device, in RGBA unless a format follows it.
GRAPHS = {
    'avgblur': source() + 'avgblur_opencl=2',
    'boxblur': source() + 'boxblur_opencl=2:2',
    'colorkey': source() + 'colorkey_opencl=red:0.3:0.2',
    'convolution': source() + 'convolution_opencl=0 -1 0 -1 5 -1 0 -1 0',
    'deshake': source(size='160x128') + 'deshake_opencl=tripod=1',
    'dilation': source() + 'dilation_opencl',
    'erosion': source() + 'erosion_opencl',
    'nlmeans': (source(pixels='yuv420p') + 'nlmeans_opencl=s=9:p=3:r=5', 'yuv420p'),
    'openclsrc': 'openclsrc=source=program.cl:kernel=ramp:size=96x64:format=rgba',
    'overlay': source('a')
    + source('b', pattern='smptebars', size='32x24')
    + '[a][b]overlay_opencl=9:7',
    'pad': source() + 'pad_opencl=128:80:10:6:blue',
    'prewitt': source() + 'prewitt_opencl',
    'program': source() + 'program_opencl=source=program.cl:kernel=invert',
    'remap': source('a')
    + coordinates('x', 'W-1-X')
    + coordinates('y', 'Y/2')
    + '[a][x][y]remap_opencl=interp=near',
    'roberts': source() + 'roberts_opencl',
    'sobel': source() + 'sobel_opencl',
    # From the second frame on, it reads totals that its last work-group writes with no barrier.
    'tonemap': (
        f'{HDR_FRAME},setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,'
        'hwupload,tonemap_opencl=tonemap=hable:peak=10:desat=0:format=nv12:m=bt709:p=bt709',
        'nv12',
    ),
    'transpose': source() + 'transpose_opencl=clock',
    'unsharp': source() + 'unsharp_opencl=la=1.5',
    'xfade': source('a') + source('b', pattern='smptebars') + '[a][b]xfade_opencl=duration=1',
}


def frames(name, folder, environment=None):
    graph, pixels = GRAPHS[name] if isinstance(GRAPHS[name], tuple) else (GRAPHS[name], 'rgba')
    command = [
        'ffmpeg', '-nostdin', '-v', 'error',
        '-init_hw_device', 'opencl=gpu:0.0', '-filter_hw_device', 'gpu',
        '-filter_complex', f'{graph},hwdownload,format={pixels}',
        '-frames:v', str(FRAME_COUNT), '-f', 'rawvideo', '-',
    ]
    result = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True
    )
    return np.frombuffer(result.stdout, np.uint8).astype(int)


def luma_and_chroma_matrix(red, blue):
    """From RGB to YCbCr, for these weights of red and blue in the luma."""
    luma = np.array([red, 1 - red - blue, blue])
    cb, cr = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
    return np.array([luma, cb, cr])


def tone_mapped():
    """HDR_FRAME by SMPTE ST 2084, BT.2087's change of primaries, Hable's curve and BT.1886."""
    command = ['ffmpeg', '-nostdin', '-v', 'error', '-lavfi', HDR_FRAME, '-f', 'rawvideo', '-']
    samples = np.frombuffer(subprocess.check_output(command), np.uint16) / 65535 * 255
    luma, chroma = samples[: 96 * 64].reshape(64, 96), samples[96 * 64:].reshape(32, 48, 2)
    black, span = np.array([16, 128, 128]), np.array([219, 224, 224])
    ycbcr = (np.dstack([luma, chroma.repeat(2, 0).repeat(2, 1)]) - black) / span
    coded = ycbcr @ np.linalg.inv(luma_and_chroma_matrix(0.2627, 0.0593)).T

    root = coded.clip(0) ** (1 / 78.84375)
    light = 100 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    to_bt2020 = [
        [0.627404, 0.329283, 0.043313],
        [0.069097, 0.919540, 0.011362],
        [0.016391, 0.088013, 0.895595],
    ]
    light = light @ np.linalg.inv(to_bt2020).T

    def hable(x):
        return (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 1 / 15

    brightest = light.max(2, keepdims=True).clip(1e-6)
    light *= np.minimum(hable(brightest) / hable(10), 1) / brightest

    def encoded(rgb):
        return rgb.clip(0) ** (1 / 2.4) @ luma_and_chroma_matrix(0.2126, 0.0722).T * span + black

    subsampled = light.reshape(32, 2, 48, 2, 3).mean((1, 3))
    planes = encoded(light)[..., 0], encoded(subsampled)[..., 1:]
    return np.concatenate([plane.ravel() for plane in planes]).round().clip(0, 255)


def main(names):
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, 'program.cl').write_text(PROGRAM)
        for name in names or GRAPHS:
            ours = frames(name, folder)
            expected = tone_mapped() if name == 'tonemap' else frames(name, folder, POCL)
            assert ours.size == expected.size and expected.std() > 1, name
            error = abs(ours - expected).max()
            print(f'{name}: {ours.size} bytes differ by at most {error}', flush=True)
            failures += error > 1
    return int(failures != 0)


if __name__ == '__main__':
    sys.exit(main(sys.argv[1:]))
