#!/usr/bin/python3
"""ffmpeg_test.py [FILTER...]

Runs ffmpeg's OpenCL filters, by default all, on this driver and on PoCL, and compares the frames.
"""
import os
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

POCL = dict(os.environ, OCL_ICD_VENDORS='/etc/OpenCL/vendors/pocl.icd')
FRAME_COUNT = 3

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
        'testsrc2=size=96x64,trim=end_frame=1,format=p010,'
        'setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,'
        'hwupload,tonemap_opencl=tonemap=hable:format=nv12:m=bt709:p=bt709',
        'nv12',
    ),
    'transpose': source() + 'transpose_opencl=clock',
    'unsharp': source() + 'unsharp_opencl=la=1.5',
    'xfade': source('a') + source('b', pattern='smptebars') + '[a][b]xfade_opencl=duration=1',
}


def frames(name, folder, environment=None):
    graph, pixels = GRAPHS[name] if isinstance(GRAPHS[name], tuple) else (GRAPHS[name], 'rgba')
    command = [
        'ffmpeg',
        '-nostdin',
        '-v',
        'error',
        '-init_hw_device',
        'opencl=gpu:0.0',
        '-filter_hw_device',
        'gpu',
        '-filter_complex',
        f'{graph},hwdownload,format={pixels}',
        '-frames:v',
        str(FRAME_COUNT),
        '-f',
        'rawvideo',
        '-',
    ]
    result = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True
    )
    return np.frombuffer(result.stdout, np.uint8).astype(int)


def main(names):
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, 'program.cl').write_text(PROGRAM)
        for name in names or GRAPHS:
            ours = frames(name, folder)
            if name == 'tonemap':  # PoCL has no two-channel images
                assert ours.size == 96 * 64 * 3 // 2 and ours.std() > 10
                continue
            expected = frames(name, folder, POCL)
            assert ours.size == expected.size and expected.std() > 1, name
            error = abs(ours - expected).max()
            print(f'{name}: {ours.size} bytes differ from PoCL\'s by at most {error}', flush=True)
            failures += error > 1
    return int(failures != 0)


if __name__ == '__main__':
    sys.exit(main(sys.argv[1:]))
