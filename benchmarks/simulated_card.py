"""The environment in which a benchmark's program runs on a simulated card."""
import os
import pathlib

# LLVM converts floats in slot t, and divides rightly only if the reciprocal never errs upwards.
LLVM_LENIENCE = {'R600CL_SIM_ALLOW': 'conversion-slot', 'R600CL_SIM_APPROXIMATION': 'low'}


def environment(
    icd: pathlib.Path, chip: str, backend: str, profile: pathlib.Path
) -> dict[str, str]:
    """Each dispatch adds a line to `profile`. The libraries' own caches of programs are off."""
    return dict(
        os.environ,
        OCL_ICD_VENDORS=str(icd),
        R600CL_DEVICE=f'sim:{chip}',
        R600CL_BACKEND=backend,
        R600CL_SIM_PROFILE=str(profile),
        OPENCV_OPENCL_CACHE_ENABLE='0',
        PYOPENCL_NO_CACHE='1',
        **(LLVM_LENIENCE if backend == 'llvm' else {}),
    )
