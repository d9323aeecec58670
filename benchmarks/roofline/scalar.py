"""The launches of the kernels in kernels/, with results from NumPy and their operations' counts."""
import functools
from typing import Any, Sequence

import numpy as np
import pyopencl as cl
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.roofline.job import (
    LINE,
    SQUARE,
    Bench,
    Job,
    MakeJob,
    Result,
    adding_to,
    grid,
    length,
    picture,
    result,
)

GOLDEN_RATIO = 0x9E3779B9

JOBS: dict[str, MakeJob] = {}
job = adding_to(JOBS)


def filter_picture(
    bench: Bench,
    name: str,
    sources: Sequence[np.ndarray],
    expected: np.ndarray,
    operations_per_pixel: int,
    *others: Any,
    tolerance: int = 0,
) -> Job:
    """A ragged picture lies inside a larger one, at an odd offset."""
    margin = bench.pick(0, 0, 1)

    def embed(pixels: np.ndarray) -> tuple[np.ndarray, int, int]:
        whole = np.pad(pixels.astype(np.uint8), ((2 * margin, 0), (margin, margin), (0, 0)))
        return whole, whole.strides[0], margin * (2 * whole.strides[0] + whole.strides[1])

    rows, columns, _ = expected.shape
    whole, pitch, offset = embed(expected)
    arguments = [part for source in sources for part in embed(source)]
    arguments += [result(whole, np.uint8), pitch, offset, rows, columns, *others]
    operations = operations_per_pixel * rows * columns
    kernel = bench.kernel('images', name)
    return bench.launch(kernel, (columns, rows), (32, 8), arguments, operations, tolerance)


@job
def to_grey(bench: Bench) -> Job:
    colour = picture(bench, 3)
    return filter_picture(bench, 'to_grey', [colour], (colour @ [[29], [150], [77]] + 128) >> 8, 4)


@job
def swap_channels(bench: Bench) -> Job:
    colour = picture(bench, 3)
    return filter_picture(bench, 'swap_channels', [colour], colour[..., ::-1], 0)


@job
def threshold(bench: Bench) -> Job:
    grey = picture(bench, 1)
    return filter_picture(bench, 'threshold', [grey], (grey > 99) * 255, 2, 99)


@job
def blend(bench: Bench) -> Job:
    a, b = picture(bench, 3), picture(bench, 3)
    mixed = np.rint(np.float32(0.3) * a + np.float32(0.7) * b)
    return filter_picture(bench, 'blend', [a, b], mixed, 15, 0.3, tolerance=1)


@job
def look_up(bench: Bench) -> Job:
    grey, table = picture(bench, 1), bench.bytes(256)
    return filter_picture(bench, 'look_up', [grey], table[grey], 1, table)


@job
def sobel(bench: Bench) -> Job:
    grey = picture(bench, 1)
    wide = grey.astype(np.int16)
    across, along = wide[:, 2:] - wide[:, :-2], wide[2:] - wide[:-2]
    edges = abs(across[:-2] + 2 * across[1:-1] + across[2:])
    edges += abs(along[:, :-2] + 2 * along[:, 1:-1] + along[:, 2:])
    expected = np.pad(np.minimum(edges, 255), ((1, 1), (1, 1), (0, 0)))
    return filter_picture(bench, 'sobel', [grey], expected, 14)


@job
def erode(bench: Bench) -> Job:
    grey = picture(bench, 1)
    wide = np.pad(grey, ((1, 1), (1, 1), (0, 0)), 'edge')
    wide = np.minimum.reduce([wide[:-2], wide[1:-1], wide[2:]])
    least = np.minimum.reduce([wide[:, :-2], wide[:, 1:-1], wide[:, 2:]])
    return filter_picture(bench, 'erode', [grey], least, 8)


@job
def halve(bench: Bench) -> Job:
    colour = picture(bench, 3)
    pairs = colour[:-1:2].astype(np.int16) + colour[1::2]
    return filter_picture(bench, 'halve', [colour], (pairs[:, :-1:2] + pairs[:, 1::2] + 2) >> 2, 15)


@job
def saxpy(bench: Bench) -> Job:
    n = length(bench)
    x, y = bench.floats(n), bench.floats(n)
    arguments = [x, Result(y, y + 1.5 * x, is_read=True), 1.5, n]
    return bench.launch(bench.kernel('matrices', 'saxpy'), (n,), LINE, arguments, n)


def gemm(name: str, bench: Bench) -> Job:
    n = bench.pick(640, 64, 613)
    a, b = bench.floats(n, n), bench.floats(n, n)
    arguments = [a, b, result(a @ b), n]
    return bench.launch(bench.kernel('matrices', name), (n, n), SQUARE, arguments, n**3)


def transpose(name: str, bench: Bench) -> Job:
    rows, columns = grid(bench)
    matrix = bench.floats(rows, columns)
    arguments = [matrix, result(matrix.T), rows, columns]
    return bench.launch(bench.kernel('matrices', name), (columns, rows), SQUARE, arguments, 0, 0)


JOBS |= {
    f'{make.__name__}_{style}': functools.partial(make, f'{make.__name__}_{style}')
    for make in (gemm, transpose)
    for style in ('naive', 'tiled')
}


@job
def gemv(bench: Bench) -> Job:
    rows, columns = bench.pick((10240, 240), (256, 64), (10007, 237))
    a, x = bench.floats(rows, columns), bench.floats(columns)
    arguments = [a, x, result(a @ x), rows, columns]
    return bench.launch(bench.kernel('matrices', 'gemv'), (rows,), (64,), arguments, a.size)


def graph(bench: Bench, nodes: int, most_edges: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each node's edges start, and where they lead."""
    starts = np.cumsum([0, *bench.random.integers(1, most_edges + 1, nodes)], dtype=np.int32)
    return starts, bench.random.integers(0, nodes, starts[-1], np.int32)


@job
def spmv(bench: Bench) -> Job:
    rows = bench.pick(30720, 1024, 30011)
    starts, columns = graph(bench, rows, 32)
    values, x = bench.floats(columns.size), bench.floats(rows)
    y = np.add.reduceat(values * x[columns], starts[:-1])
    arguments = [starts, columns, values, x, result(y), rows]
    return bench.launch(bench.kernel('matrices', 'spmv'), (rows,), (128,), arguments, values.size)


@job
def jacobi(bench: Bench) -> Job:
    rows, columns = grid(bench)
    u = bench.floats(rows, columns)
    inner = 0.2 * (u[1:-1, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1])
    arguments = [u, result(np.pad(inner, 1)), rows, columns]
    kernel = bench.kernel('stencils', 'jacobi')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, 5 * u.size)


@job
def heat_3d(bench: Bench) -> Job:
    sizes = bench.pick((192, 96, 48), (32, 16, 8), (189, 93, 47))
    u = bench.floats(*reversed(sizes))
    around = sum(np.roll(u, step, axis) for step in (-1, 1) for axis in range(3))
    arguments = [u, result(np.pad((0.4 * u + 0.1 * around)[1:-1, 1:-1, 1:-1], 1)), *sizes]
    kernel = bench.kernel('stencils', 'heat_3d')
    return bench.launch(kernel, sizes, (64, 4, 1), arguments, 7 * u.size)


@job
def convolve(bench: Bench) -> Job:
    (rows, columns), size = grid(bench), 5
    u, weights = bench.floats(rows + size - 1, columns + size - 1), bench.floats(size, size)
    sums = sum(w * u[y:, x:][:rows, :columns] for (y, x), w in np.ndenumerate(weights))
    arguments = [u, result(sums), weights, rows, columns, size]
    kernel = bench.kernel('stencils', 'convolve')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, sums.size * weights.size)


@job
def fir(bench: Bench) -> Job:
    n, size = length(bench), 31
    signal, weights = bench.floats(n + size - 1), bench.floats(size)
    sums = np.einsum('ij,j', sliding_window_view(signal, size), weights)
    arguments = [signal, result(sums), weights, n, size]
    return bench.launch(bench.kernel('stencils', 'fir'), (n,), LINE, arguments, n * size)


def in_rows(values: np.ndarray, width: int) -> np.ndarray:
    return np.pad(values, (0, -values.size % width)).reshape(-1, width)


@job
def sum_tree(bench: Bench) -> Job:
    n = length(bench)
    values = bench.floats(n)
    arguments = [values, result(in_rows(values, 256).sum(1)), cl.LocalMemory(1024), n]
    return bench.launch(bench.kernel('reductions', 'sum_tree'), (n,), LINE, arguments, n)


@job
def dot_product(bench: Bench) -> Job:
    n, items = 2 * length(bench), bench.pick(30720, 1024, 30720)
    a, b = bench.floats(n), bench.floats(n)
    sums = in_rows(a * b, items).sum(0).reshape(-1, 256).sum(1)
    arguments = [a, b, result(sums), cl.LocalMemory(1024), n]
    return bench.launch(bench.kernel('reductions', 'dot_product'), (items,), LINE, arguments, n)


@job
def scan(bench: Bench) -> Job:
    n = length(bench)
    values = bench.bytes(n).astype(np.int32)
    sums = in_rows(values, 256).cumsum(1).ravel()[:n]
    arguments = [values, result(sums, np.int32), cl.LocalMemory(1024), n]
    return bench.launch(bench.kernel('reductions', 'scan'), (n,), LINE, arguments, n)


@job
def histogram(bench: Bench) -> Job:
    n, items = 4 * length(bench), bench.pick(30720, 1024, 30720)
    values = bench.bytes(n)
    bins = np.bincount(np.arange(n) % items // 256 * 256 + values, minlength=items)
    arguments = [values, result(bins, np.int32), n]
    return bench.launch(bench.kernel('reductions', 'histogram'), (items,), LINE, arguments, n)


@job
def nbody(bench: Bench) -> Job:
    """A pair takes 3 differences, 3 steps of the distance, a root, 3 products and 3 sums."""
    n, sources = bench.pick((30720, 512), (1024, 256), (30011, 512))
    bodies = bench.floats(n, 4)
    places = np.ascontiguousarray(bodies.T[:3])
    pulls = np.zeros((4, n))
    for source in bodies[:sources]:
        apart = source[:3, None] - places
        square = (apart * apart).sum(0) + np.float32(0.01)
        pulls[:3] += apart * (source[3] / (square * np.sqrt(square)))
    arguments = [bodies, result(pulls.T), cl.LocalMemory(4096), n, sources]
    return bench.launch(bench.kernel('points', 'nbody'), (n,), LINE, arguments, 13 * n * sources)


@job
def kmeans(bench: Bench) -> Job:
    """Small whole numbers, so that rounding cannot change which centre is nearest."""
    n, clusters, features = bench.pick(61440, 2048, 60013), 6, 24
    points = bench.bytes(features, n).astype(np.float32)
    centres = bench.bytes(clusters, features).astype(np.float32)
    nearest = np.argmin([((points - centre[:, None]) ** 2).sum(0) for centre in centres], 0)
    arguments = [points, centres, result(nearest, np.int32), n, clusters, features]
    operations = n * clusters * (2 * features + 3)
    return bench.launch(bench.kernel('points', 'kmeans'), (n,), LINE, arguments, operations)


@job
def bfs(bench: Bench) -> Job:
    n = bench.pick(163840, 2048, 160001)
    starts, edges = graph(bench, n, 10)
    before = bench.random.integers(-1, 2, n, np.int32)
    followed = edges[np.repeat(before == 1, np.diff(starts))]
    after = before.copy()
    after[followed[before[followed] < 0]] = 2
    arguments = [starts, edges, Result(before, after, is_read=True), n, 1]
    moved = starts.nbytes + followed.nbytes + 2 * before.nbytes
    kernel = bench.kernel('points', 'bfs')
    return bench.launch(kernel, (n,), LINE, arguments, n + followed.size, moved_bytes=moved)


@job
def hash_chain(bench: Bench) -> Job:
    n, rounds = bench.pick(245760, 5120, 240007), 200
    hashes = np.arange(5, n + 5, dtype=np.uint32)
    for _ in range(rounds):
        hashes = ((hashes << 7 | hashes >> 25) + np.uint32(GOLDEN_RATIO)) ^ (hashes >> 3)
    arguments = [result(hashes, np.uint32), 5, n, rounds]
    return bench.launch(bench.kernel('hashes', 'hash_chain'), (n,), LINE, arguments, 4 * rounds * n)


@job
def tea(bench: Bench) -> Job:
    n = bench.pick(245760, 5120, 240007)
    blocks, key = bench.bytes(n, 8).view(np.uint32), bench.bytes(16).view(np.uint32)
    left, right = blocks.T.copy()
    for total in (np.arange(1, 33) * GOLDEN_RATIO).astype(np.uint32):
        left += ((right << 4) + key[0]) ^ (right + total) ^ ((right >> 5) + key[1])
        right += ((left << 4) + key[2]) ^ (left + total) ^ ((left >> 5) + key[3])
    arguments = [blocks, result(np.stack([left, right], 1), np.uint32), key, n]
    return bench.launch(bench.kernel('hashes', 'tea'), (n,), LINE, arguments, 32 * 16 * n)
