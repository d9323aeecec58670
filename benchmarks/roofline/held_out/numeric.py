"""The held-out kernels of linear algebra, neural networks, finance and physics."""
import itertools
import math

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
    length,
    result,
)

RATE, VOLATILITY = 0.03, 0.3  # of the market, a year

JOBS: dict[str, MakeJob] = {}
job = adding_to(JOBS)


@job
def eliminate(bench: Bench) -> Job:
    n, k = bench.pick(1024, 80, 1021), 3
    before = bench.floats(n, n) + np.eye(n, dtype=np.float32)
    after, rest, side = before.copy(), slice(k + 1, n), n - k - 1
    after[rest, rest] -= np.outer(before[rest, k] / before[k, k], before[k, rest])
    arguments = [Result(before, after, is_read=True), n, k]
    moved = before[k:, k:].nbytes + after[rest, rest].nbytes
    kernel = bench.kernel('held_out/algebra', 'eliminate')
    return bench.launch(kernel, (side, side), SQUARE, arguments, side**2, moved_bytes=moved)


@job
def tridiagonal(bench: Bench) -> Job:
    """An unknown takes 3 multiply-adds and 2 divisions. The right sides come from the solution."""
    systems = bench.pick(30720, 512, 30011)
    lower, diagonal, upper, x = bench.floats(4, 32, systems)
    lower[0] = upper[-1] = 0
    diagonal += 2
    right = lower * np.roll(x, 1, 0) + diagonal * x + upper * np.roll(x, -1, 0)
    arguments = [lower, diagonal, upper, right, result(x), systems]
    moved = sum(array.nbytes for array in (lower[1:], diagonal, upper[:-1], right, x))
    kernel = bench.kernel('held_out/algebra', 'tridiagonal')
    return bench.launch(kernel, (systems,), (64,), arguments, 5 * x.size, moved_bytes=moved)


@job
def invert_3x3(bench: Bench) -> Job:
    """The cofactors take 18 operations, the determinant 3, and the 9 divisions by it one each."""
    n = bench.pick(245760, 2048, 240007)
    matrices = bench.floats(n, 3, 3) + 2 * np.eye(3, dtype=np.float32)
    arguments = [matrices, result(np.linalg.inv(matrices)), n]
    kernel = bench.kernel('held_out/algebra', 'invert_3x3')
    return bench.launch(kernel, (n,), LINE, arguments, 30 * n)


@job
def softmax(bench: Bench) -> Job:
    """A score takes a maximum, a difference, an exponential, a sum and a division."""
    rows, columns = bench.pick((1024, 1024), (16, 320), (1021, 1000))
    scores = 4 * bench.floats(rows, columns)
    powers = np.exp(scores.astype(np.float64))
    shares = powers / powers.sum(1, keepdims=True)
    arguments = [scores, result(shares), cl.LocalMemory(1024), columns]
    kernel = bench.kernel('held_out/networks', 'softmax')
    return bench.launch(kernel, (256 * rows,), LINE, arguments, 5 * scores.size)


def windows(planes: np.ndarray) -> np.ndarray:
    """The 3x3 windows, by their row, their column, the plane, and where in it they start."""
    return sliding_window_view(planes, (3, 3), (1, 2)).transpose(3, 4, 0, 1, 2)


@job
def max_pool(bench: Bench) -> Job:
    planes, side = bench.pick((64, 128), (4, 32), (63, 125))
    activations = bench.bytes(planes, 2 * side + 1, 2 * side + 1).view(np.int8)
    largest = windows(activations)[..., ::2, ::2].copy().max((0, 1))
    arguments = [activations, result(largest, np.int8), side]
    kernel = bench.kernel('held_out/networks', 'max_pool')
    return bench.launch(kernel, (side, side, planes), (*SQUARE, 1), arguments, 8 * largest.size)


@job
def conv_layer(bench: Bench) -> Job:
    filters, planes, side = bench.pick((32, 16, 128), (4, 4, 32), (31, 15, 125))
    activations = bench.floats(planes, side + 2, side + 2)
    weights, biases = bench.floats(filters, planes, 3, 3) - 0.5, bench.floats(filters)
    sums = np.tensordot(weights.transpose(0, 2, 3, 1), windows(activations), 3)
    rectified = np.maximum(sums + biases[:, None, None], 0)
    arguments = [activations, weights, biases, result(rectified), side, planes]
    operations = sums.size * (9 * planes + 1)
    kernel = bench.kernel('held_out/networks', 'conv_layer')
    return bench.launch(kernel, (side, side, filters), (*SQUARE, 1), arguments, operations)


@job
def black_scholes(bench: Bench) -> Job:
    """An option takes 2 divisions, a root, 4 transcendentals and 9 products and sums."""
    n = length(bench)
    (spots, strikes), years = 50 + 50 * bench.floats(2, n), 0.25 + 2 * bench.floats(n)
    spread, discounted = VOLATILITY * np.sqrt(years), strikes * np.exp(-RATE * years)
    d1 = np.log(spots / discounted) / spread + spread / 2
    n1, n2 = np.vectorize(math.erfc)(np.stack([d1, d1 - spread]) / -math.sqrt(2)) / 2
    prices = [spots * n1 - discounted * n2, discounted * (1 - n2) - spots * (1 - n1)]
    arguments = [spots, strikes, years, result(np.stack(prices, 1)), RATE, VOLATILITY, n]
    kernel = bench.kernel('held_out/finance', 'black_scholes')
    return bench.launch(kernel, (n,), LINE, arguments, 16 * n)


@job
def binomial_tree(bench: Bench) -> Job:
    """A node takes 2 operations to hold the option, 1 to exercise it, and their maximum."""
    n, leaves = bench.pick(2048, 16, 2003), 128
    steps = leaves - 1
    up, growth = float(np.float32(math.exp(VOLATILITY / steps**0.5))), math.exp(RATE / steps)
    chance = (growth - 1 / up) / (up - 1 / up)
    up_weight, down_weight = chance / growth, (1 - chance) / growth
    spots, strikes = 50 + 50 * bench.floats(2, n)

    def exercised(level: int) -> np.ndarray:
        return strikes - np.outer(up ** np.arange(-level, level + 1, 2), spots)

    values = np.maximum(exercised(steps), 0)
    for level in reversed(range(steps)):
        values = np.maximum(down_weight * values[:-1] + up_weight * values[1:], exercised(level))
    arguments = [spots, strikes, result(values[0]), cl.LocalMemory(4 * leaves)]
    arguments += [up, up_weight, down_weight]
    operations = 4 * n * math.comb(leaves, 2)
    kernel = bench.kernel('held_out/finance', 'binomial_tree')
    return bench.launch(kernel, (n * leaves,), (leaves,), arguments, operations)


@job
def monte_carlo(bench: Bench) -> Job:
    """A step takes 3 operations for each uniform number, 5 for the normal, and 4 for the stock."""
    paths, steps, spot, strike = bench.pick(122880, 2048, 120011), 32, 100.0, 90.0
    drift, spread = (RATE - VOLATILITY**2 / 2) / steps, VOLATILITY / steps**0.5
    seeds = bench.bytes(4 * paths).view(np.uint32)
    states = [seeds]
    for _ in range(2 * steps):
        states.append(states[-1] * np.uint32(1664525) + np.uint32(1013904223))
    uniform = ((np.stack(states[1:]) >> 8) + 1) / 2.0**24
    normal = np.sqrt(-2 * np.log(uniform[::2])) * np.cos(2 * np.pi * uniform[1::2])
    stock = spot * np.exp((drift + spread * normal).cumsum(0))
    payoffs = np.maximum(stock.mean(0) - strike, 0)
    arguments = [seeds, result(payoffs), spot, strike, drift, spread, steps, paths]
    kernel = bench.kernel('held_out/finance', 'monte_carlo')
    return bench.launch(kernel, (paths,), LINE, arguments, 15 * steps * paths)


@job
def boltzmann(bench: Bench) -> Job:
    """A cell takes 20 operations for its density and velocity, and 4 for each direction."""
    (rows, columns), relaxation = bench.pick((480, 640), (32, 48), (477, 633)), 1.2
    ways = np.array([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]]).T
    weights = (4 / 9 / 4 ** (ways**2).sum(1))[:, None, None]
    before = (weights * (0.5 + bench.floats(9, rows, columns))).astype(np.float32)
    f = np.stack([np.roll(plane, way, (1, 0)) for plane, way in zip(before, ways)])
    density = f.sum(0)
    velocity = np.tensordot(ways.T, f, 1) / density
    along = np.tensordot(ways, velocity, 1)
    balanced = weights * density * (1 + 3 * along + 4.5 * along**2 - 1.5 * (velocity**2).sum(0))
    arguments = [before, result(f + relaxation * (balanced - f)), rows, columns, relaxation]
    kernel = bench.kernel('held_out/physics', 'boltzmann')
    return bench.launch(kernel, (columns, rows), SQUARE, arguments, 56 * density.size)


@job
def lennard_jones(bench: Bench) -> Job:
    """A pair takes 7 operations, and 9 more within the cut-off.

    The atoms lie near a lattice's points, in no order. Their places are multiples of 1/64, so
    that rounding cannot move a pair across the cut-off.
    """
    sides, cut_off_squared = bench.pick((40, 32, 48), (8, 16, 16), (39, 33, 47)), 3.0
    n = math.prod(sides)
    order = bench.random.permutation(n)
    lattice = np.argsort(order).reshape(sides)
    places = np.zeros((n, 4), np.float32)
    places[lattice, :3] = 1.125 * np.moveaxis(np.indices(sides), 0, -1)
    places[:, :3] += bench.random.integers(-6, 7, (n, 3)) / 64
    ways = [way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)]
    neighbours = np.array([np.roll(lattice, way, (0, 1, 2)).flat[order] for way in ways], np.int32)
    apart = places - places[neighbours]
    square = (apart * apart).sum(2, np.float64)
    near = square < cut_off_squared
    forces = np.einsum('ka,kax->ax', near * (48 / square**7 - 24 / square**4), apart)
    arguments = [places, neighbours, result(forces), n, len(ways), cut_off_squared]
    kernel = bench.kernel('held_out/physics', 'lennard_jones')
    return bench.launch(kernel, (n,), LINE, arguments, 7 * near.size + 9 * int(near.sum()))
