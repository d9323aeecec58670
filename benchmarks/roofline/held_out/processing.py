"""The held-out kernels of images, signals, text and sorting."""
import binascii
import zlib

import numpy as np
import pyopencl as cl

from benchmarks.roofline.job import (
    LINE,
    SQUARE,
    Bench,
    Job,
    MakeJob,
    adding_to,
    grid,
    length,
    picture,
    result,
)

JOBS: dict[str, MakeJob] = {}
job = adding_to(JOBS)


@job
def block_match(bench: Bench) -> Job:
    """At each shift, a pixel takes a difference and a sum."""
    frame, reach = picture(bench, 1)[..., 0], 3
    rows, columns = frame.shape
    previous = bench.bytes(rows + 2 * reach, columns + 2 * reach)
    down, across = rows // 8, columns // 8

    def blocks(pixels: np.ndarray) -> np.ndarray:
        return pixels[:8 * down, :8 * across].astype(np.int16).reshape(down, 8, across, 8)

    shifts = np.array(list(np.ndindex(2 * reach + 1, 2 * reach + 1)))
    costs = [abs(blocks(frame) - blocks(previous[y:, x:])).sum(1).sum(2) for y, x in shifts]
    motion = shifts[np.argmin(costs, 0), ::-1] - reach
    arguments = [frame, previous, result(motion, np.int8), rows, columns, reach]
    operations = 2 * 64 * len(shifts) * down * across
    kernel = bench.kernel('held_out/images', 'block_match')
    return bench.launch(kernel, (across, down), (8, 8), arguments, operations)


@job
def bilateral(bench: Bench) -> Job:
    """Each of 24 neighbours takes 3 operations for the exponent, the exponential and 2 sums."""
    (rows, columns), by_distance, by_contrast = grid(bench), 0.2, 0.0005
    grey = bench.bytes(rows, columns)
    wide = np.pad(grey, 2, 'edge').astype(np.float32)
    sums, weights = np.zeros((2, rows, columns))
    for y, x in np.ndindex(5, 5):
        values, square = wide[y:, x:][:rows, :columns], (y - 2) ** 2 + (x - 2) ** 2
        weight = np.exp(-by_distance * square - by_contrast * (values - grey) ** 2)
        sums += weight * values
        weights += weight
    arguments = [grey, result(sums / weights, np.uint8), rows, columns, by_distance, by_contrast]
    kernel = bench.kernel('held_out/images', 'bilateral')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, 24 * 6 * grey.size, 0.501)


@job
def dct_8x8(bench: Bench) -> Job:
    rows, columns = (size // 8 * 8 for size in grid(bench))
    grey = bench.bytes(rows, columns)
    basis = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
    basis[0] /= np.sqrt(2)
    blocks = (grey - 128.0).reshape(rows // 8, 8, columns // 8, 8).swapaxes(1, 2)
    spectra = (basis @ blocks @ basis.T).swapaxes(1, 2).reshape(rows, columns)
    arguments = [grey, result(spectra), basis.astype(np.float32), columns]
    kernel = bench.kernel('held_out/images', 'dct_8x8')
    return bench.launch(kernel, (columns, rows), (8, 8), arguments, 16 * grey.size)


@job
def demosaic(bench: Bench) -> Job:
    """A green pixel takes two means of 2, which are 4 operations; the others take 8."""
    raw = picture(bench, 2).view(np.uint16)
    rows, columns, _ = raw.shape
    colours = np.add.outer(np.arange(rows) % 2, np.arange(columns) % 2)
    own = colours[..., None] == np.arange(3)

    def around(values: np.ndarray) -> np.ndarray:
        sums = values[:-2].astype(np.int32) + values[1:-1] + values[2:]
        return sums[:, :-2] + sums[:, 1:-1] + sums[:, 2:]

    inner = np.where(own[1:-1, 1:-1], raw[1:-1, 1:-1], around(raw * own) // around(own))
    arguments = [raw, result(np.pad(inner, ((1, 1), (1, 1), (0, 0))), np.uint16), rows, columns]
    kernel = bench.kernel('held_out/images', 'demosaic')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, 6 * raw.size)


@job
def mandelbrot(bench: Bench) -> Job:
    """A step takes 4 operations, and its test 2.

    Orbits magnify rounding errors. Each carries a bound on its error, and the few whose escape
    that leaves in doubt may give any count.
    """
    (rows, columns), limit = grid(bench), 64
    left, top, pixel = -2.0, -0.9375, bench.pick(1 / 512, 1 / 32, 1 / 512)
    y, x = np.indices((rows, columns)).reshape(2, -1)
    c = complex(left, top) + pixel * (x + 1j * y)
    steps, in_doubt = np.zeros(c.size, np.int32), np.zeros(c.size, bool)
    inside, z, error = np.arange(c.size), np.zeros_like(c), np.zeros(c.size)
    for _ in range(limit):
        radius = abs(z)
        in_doubt[inside[abs(radius - 2) < error]] = True
        error = np.minimum((2 * radius + error) * error + 2e-7 * (radius**2 + 2), 2)
        inside, z, error = (values[radius <= 2] for values in (inside, z, error))
        steps[inside] += 1
        z = z * z + c[inside]
    arguments = [result(steps, np.int32), rows, columns, left, top, pixel, limit]
    operations = 6 * int(steps.sum())
    kernel = bench.kernel('held_out/images', 'mandelbrot')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, operations, limit * in_doubt)


@job
def fft(bench: Bench) -> Job:
    """A butterfly can be done in 6 multiply-adds."""
    n, stages, butterflies = bench.pick(2048, 16, 2003), 8, 128
    signals = bench.floats(n, 4 * butterflies) - 0.5
    spectra = np.fft.fft(signals.view(np.complex64)).astype(np.complex64).view(np.float32)
    twiddles = np.exp(-1j * np.pi * np.arange(butterflies) / butterflies).astype(np.complex64)
    arguments, items = [signals, result(spectra), twiddles], n * butterflies
    kernel = bench.kernel('held_out/signals', 'fft')
    return bench.launch(kernel, (items,), (butterflies,), arguments, 6 * stages * items)


@job
def biquad(bench: Bench) -> Job:
    samples, channels = bench.pick((128, 10240), (32, 256), (125, 10007))
    b0, b1, b2, a1, a2 = 0.2, 0.35, 0.15, -0.6, 0.3
    sound = bench.floats(samples, channels) - 0.5
    x, y = np.pad(sound, ((2, 0), (0, 0))), np.zeros((samples + 2, channels))
    for t in range(2, samples + 2):
        y[t] = b0 * x[t] + b1 * x[t - 1] + b2 * x[t - 2] - a1 * y[t - 1] - a2 * y[t - 2]
    arguments = [sound, result(y[2:]), samples, channels, b0, b1, b2, a1, a2]
    kernel = bench.kernel('held_out/signals', 'biquad')
    return bench.launch(kernel, (channels,), (64,), arguments, 5 * sound.size)


@job
def mu_law(bench: Bench) -> Job:
    """The level takes 3 operations, the sign and the exponent 1 each, and the packing 5."""
    n = length(bench)
    sound = bench.bytes(2 * n).view(np.int16) >> bench.random.integers(0, 8, n, np.int16)
    fraction, bits = np.frexp(np.minimum(abs(sound.astype(np.int32)) + 132, 32767))
    codes = 255 - (128 * (sound < 0) + 16 * (bits - 8) + np.floor(32 * fraction) - 16)
    arguments = [sound, result(codes, np.uint8), n]
    return bench.launch(bench.kernel('held_out/signals', 'mu_law'), (n,), LINE, arguments, 10 * n)


@job
def base64(bench: Bench) -> Job:
    """Each of the 4 characters takes the extraction of its bits and a look-up."""
    n = length(bench)
    data = bench.bytes(3 * n)
    text = np.frombuffer(binascii.b2a_base64(data.tobytes(), newline=False), np.uint8)
    arguments = [data, result(text, np.uint8), n]
    return bench.launch(bench.kernel('held_out/text', 'base64'), (n,), LINE, arguments, 8 * n)


@job
def crc32(bench: Bench) -> Job:
    """A byte takes 2 exclusive ors, a shift and a look-up."""
    n, size = bench.pick((30720, 128), (512, 32), (30011, 125))
    records, table = bench.bytes(n, size), np.arange(256, dtype=np.uint32)
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * np.uint32(0xEDB88320)
    sums = np.array([zlib.crc32(record) for record in records])
    arguments = [records, table, result(sums, np.uint32), n, size]
    kernel = bench.kernel('held_out/text', 'crc32')
    return bench.launch(kernel, (n,), LINE, arguments, 4 * records.size)


def letters(bench: Bench, *shape: int) -> np.ndarray:
    """Of a short alphabet, so that partial matches are common."""
    return bench.random.integers(ord('a'), ord('i'), shape, np.uint8)


@job
def edit_distance(bench: Bench) -> Job:
    """A cell of the table takes a comparison, 2 sums and 2 minima."""
    n, longest = bench.pick(122880, 2048, 120011), 16
    words, query = letters(bench, n, longest), letters(bench, 10)
    lengths = bench.random.integers(3, longest + 1, n, np.int32)
    edges = np.indices((longest + 1, query.size + 1, 1)).sum(0)
    cells = edges.astype(np.int8).repeat(n, 2)
    for i, j in np.ndindex(longest, query.size):
        replaced = cells[i, j] + (words[:, i] != query[j])
        cells[i + 1, j + 1] = np.minimum(replaced, np.minimum(cells[i, j + 1], cells[i + 1, j]) + 1)
    distances = cells[lengths, -1, np.arange(n)]
    arguments = [words, lengths, query, result(distances, np.int32), n, query.size]
    operations = 5 * query.size * int(lengths.sum())
    kernel = bench.kernel('held_out/text', 'edit_distance')
    return bench.launch(kernel, (n,), LINE, arguments, operations)


@job
def find_word(bench: Bench) -> Job:
    """A place takes a comparison for each letter, up to the first that differs."""
    n, word = 2 * length(bench), letters(bench, 6)
    text = letters(bench, n + word.size - 1)
    text[bench.random.integers(0, n, (n // 1000, 1)) + np.arange(word.size)] = word
    found, operations = np.ones(n, bool), 0
    for i, letter in enumerate(word):
        operations += int(found.sum())
        found &= text[i:i + n] == letter
    arguments = [text, word, result(found, np.uint8), n, word.size]
    kernel = bench.kernel('held_out/text', 'find_word')
    return bench.launch(kernel, (n,), LINE, arguments, operations)


@job
def bitonic_sort(bench: Bench) -> Job:
    """At each of the network's 36 stages, a key takes a minimum or a maximum."""
    n = bench.pick(1 << 19, 5120, 500009)
    keys = bench.bytes(4 * n).view(np.uint32)
    runs = np.concatenate([np.sort(keys[i:i + 256]) for i in range(0, n, 256)])
    arguments = [keys, result(runs, np.uint32), cl.LocalMemory(1024), n]
    kernel = bench.kernel('held_out/sorting', 'bitonic_sort')
    return bench.launch(kernel, (n,), LINE, arguments, 36 * n)


@job
def binary_search(bench: Bench) -> Job:
    """Each halving takes a comparison and a choice."""
    n, count = bench.pick((245760, 1 << 18), (2048, 4096), (240007, 250007))
    keys, queries = (bench.random.integers(0, 1 << 22, size, np.int32) for size in (count, n))
    keys.sort()
    arguments = [keys, queries, result(np.searchsorted(keys, queries), np.int32), count, n]
    operations = 2 * (count.bit_length() - 1) * n
    kernel = bench.kernel('held_out/sorting', 'binary_search')
    return bench.launch(kernel, (n,), LINE, arguments, operations)
