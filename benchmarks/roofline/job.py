"""What a benchmark is, and how one kernel's launch is made into one."""
import dataclasses
import pathlib
from typing import Any, Callable, Optional, Sequence, TypeVar, Union

import numpy as np
import pyopencl as cl

KERNELS = pathlib.Path(__file__).resolve().parent / 'kernels'
LINE = (256,)
SQUARE = (16, 16)
T = TypeVar('T')
Tolerance = Union[float, np.ndarray]  # for all elements, or for each


@dataclasses.dataclass
class Job:
    """A multiply-add is one operation, addresses are free, and each array moves once."""

    run: Callable[[], np.ndarray]  # the same launches each time
    expected: np.ndarray
    operations: int
    moved_bytes: int
    tolerance: Tolerance = 0

    def gives(self, result: np.ndarray) -> bool:
        if not np.any(self.tolerance):
            return np.array_equal(result, self.expected)
        return bool((abs(result.astype(np.float64) - self.expected) <= self.tolerance).all())


@dataclasses.dataclass
class Result:
    """The argument that a kernel writes: what it holds before, and what it should hold after."""

    before: np.ndarray
    after: np.ndarray
    is_read: bool = False


def result(after: np.ndarray, dtype: type = np.float32) -> Result:
    return Result(np.zeros(after.shape, dtype), after)


class Bench:
    """A queue, a source of random numbers, and the size that was asked for."""

    def __init__(self, queue: cl.CommandQueue, size: str) -> None:
        self.queue = queue
        self.size = size
        self.random = np.random.default_rng(1)

    def pick(self, usual: T, small: T, ragged: T) -> T:
        return {'usual': usual, 'small': small, 'ragged': ragged}[self.size]

    def floats(self, *shape: int) -> np.ndarray:
        return self.random.random(shape, np.float32)

    def bytes(self, *shape: int) -> np.ndarray:
        return self.random.integers(0, 256, shape, np.uint8)

    def buffer(self, array: np.ndarray) -> cl.Buffer:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self.queue.context, flags, hostbuf=np.ascontiguousarray(array))

    def kernel(self, file: str, name: str) -> cl.Kernel:
        source = (KERNELS / f'{file}.cl').read_text()
        return cl.Kernel(cl.Program(self.queue.context, source).build(), name)

    def launch(
        self,
        kernel: cl.Kernel,
        items: Sequence[int],
        group: Sequence[int],
        arguments: Sequence[Any],
        operations: int,
        tolerance: Optional[Tolerance] = None,
        moved_bytes: Optional[int] = None,
    ) -> Job:
        """The range is rounded up to whole groups. Floats may err by 2e-5 of the largest."""
        (out,) = (argument for argument in arguments if isinstance(argument, Result))
        target = self.buffer(out.before)

        def convert(argument: Any) -> Any:
            if isinstance(argument, np.ndarray):
                return self.buffer(argument)
            if isinstance(argument, (int, float)):
                return np.int32(argument) if isinstance(argument, int) else np.float32(argument)
            return target if argument is out else argument

        values = [convert(argument) for argument in arguments]
        whole = [-(-count // size) * size for count, size in zip(items, group)]

        def run() -> np.ndarray:
            found = out.before.copy()
            cl.enqueue_copy(self.queue, target, found)
            kernel(self.queue, whole, group, *values)
            cl.enqueue_copy(self.queue, found, target)
            return found

        if tolerance is None:
            tolerance = 2e-5 * abs(out.after).max() if out.before.dtype == np.float32 else 0
        if moved_bytes is None:
            inputs = sum(array.nbytes for array in arguments if isinstance(array, np.ndarray))
            moved_bytes = inputs + out.before.nbytes * (2 if out.is_read else 1)
        return Job(run, out.after, operations, moved_bytes, tolerance)


MakeJob = Callable[[Bench], Job]


def adding_to(jobs: dict[str, MakeJob]) -> Callable[[MakeJob], MakeJob]:
    """A decorator that enters a function in `jobs` under its name."""

    def add(make: MakeJob) -> MakeJob:
        jobs[make.__name__] = make
        return make

    return add


def picture(bench: Bench, channels: int) -> np.ndarray:
    return bench.bytes(*bench.pick((1080, 1920), (96, 128), (1077, 1913)), channels)


def length(bench: Bench) -> int:
    return bench.pick(1 << 20, 5120, 1000003)


def grid(bench: Bench) -> tuple[int, int]:
    return bench.pick((960, 1280), (64, 96), (957, 1273))
