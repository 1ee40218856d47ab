"""The compiled K-means loops.

They share a file because Numba's cache misses a change in a callee that lives elsewhere.
Loops are spelled out: each NumPy function used here adds to a new user's compile time.
"""

import math
from typing import Any

import numpy as np
from numba import types

from elbowroom.arrays import Array
from elbowroom.kmeans.compiler import (
    INT,
    MATRIX,
    ROWS,
    VECTOR,
    WEIGHTS,
    either,
    inline,
    kernel,
    prefetch,
)

PAIRS = types.uint16[:, ::1]
GAPS = types.float32[:, ::1]
SUMS = types.float64[:, :, ::1]
WATCH = types.uint32[::1]

TILE = 96  # rows measured at once, as columns that stay in the first-level cache
AHEAD = 8  # iterations for which one watch list is meant to last
SLACK = 1e-9  # bounds give way by this share, far more than a distance's rounding error
CACHED = 2**19  # cells that stay in the cache; more are asked for a tile ahead
LINE = 8  # cells in a cache line
SO_FAR, LIMIT, STEP = 0, 1, 2  # the rows of `travel`


@inline
def _distance(rows: Array, i: int, centres: Array, c: int) -> float:
    total = 0.0
    for j in range(rows.shape[1]):
        step = rows[np.uint64(i), j] - centres[np.uint64(c), j]
        total += step * step
    return total


@inline
def _gather(rows: Array, due: Array, tile: Array) -> None:
    """Copy the rows that are due into the tile's columns."""
    d = rows.shape[1]
    for j in range(0, d - 2, 3):
        for r in range(TILE):
            i = due[r]
            tile[j, r], tile[j + 1, r], tile[j + 2, r] = rows[i, j], rows[i, j + 1], rows[i, j + 2]
    for j in range(d - d % 3, d):
        for r in range(TILE):
            tile[j, r] = rows[due[r], j]


@inline
def _measure(tile: Array, centres: Array, a: int, b: int, top: Array) -> None:
    """Add the tile's squared distances from centres a and b to top[5] and top[6].

    The inner loops run across rows, so they vectorise and still add in `_distance`'s order.
    Two centres and three features at a time keep the arithmetic ahead of the loads.
    """
    d = centres.shape[1]
    for j in range(0, d - 2, 3):
        a0, a1, a2 = centres[a, j], centres[a, j + 1], centres[a, j + 2]
        b0, b1, b2 = centres[b, j], centres[b, j + 1], centres[b, j + 2]
        for r in range(TILE):
            x, y, z = tile[j, r], tile[j + 1, r], tile[j + 2, r]
            to_a = top[5, r] + (x - a0) * (x - a0) + (y - a1) * (y - a1) + (z - a2) * (z - a2)
            to_b = top[6, r] + (x - b0) * (x - b0) + (y - b1) * (y - b1) + (z - b2) * (z - b2)
            top[5, r], top[6, r] = to_a, to_b
    for j in range(d - d % 3, d):
        a0, b0 = centres[a, j], centres[b, j]
        for r in range(TILE):
            x, y = tile[j, r] - a0, tile[j, r] - b0
            top[5, r], top[6, r] = top[5, r] + x * x, top[6, r] + y * y


@inline
def _fetch(rows: Array, coming: Array, start: int, stop: int) -> None:
    d = rows.shape[1]
    for r in range(start, min(stop, len(coming))):
        row = np.intp(rows.ctypes.data) + np.intp(coming[np.uint64(r)]) * rows.strides[0]
        for j in range(0, d + LINE - 1, LINE):
            prefetch(row + min(j, d - 1) * rows.strides[1])


@inline
def _rank(tile: Array, centres: Array, top: Array, rows: Array, coming: Array) -> None:
    """Leave the gaps to the second and third centre in top[1:3], the nearest two in top[3:5].

    The coming rows are fetched meanwhile, a few at a time.
    """
    k = len(centres)
    share = TILE // k + 1
    for r in range(TILE):
        top[0, r] = top[1, r] = top[2, r] = math.inf
        top[3, r] = top[4, r] = 0.0
    for c in range(0, k, 2):
        _fetch(rows, coming, c * share, (c + 2) * share)
        for r in range(TILE):
            top[5, r], top[6, r] = 0.0, 0.0 if c + 1 < k else math.inf
        _measure(tile, centres, c, c + 1 if c + 1 < k else c, top)
        for r in range(TILE):
            first, second, third = top[0, r], top[1, r], top[2, r]
            nearest, runner_up = top[3, r], top[4, r]
            for h in range(2):
                new = top[5 + h, r]
                loser = first if new < first else new
                last = second if new < second else new
                runner_up = c + h if new < second else runner_up
                runner_up = nearest if new < first else runner_up
                nearest = c + h if new < first else nearest
                first = new if new < first else first
                second = loser if loser < second else second
                third = last if last < third else third
            top[0, r], top[1, r], top[2, r] = first, second, third
            top[3, r], top[4, r] = nearest, runner_up
    for r in range(TILE):
        near = math.sqrt(top[0, r]) * (1 + SLACK)
        top[1, r] = math.sqrt(top[1, r]) * (1 - SLACK) - near
        top[2, r] = math.sqrt(top[2, r]) * (1 - SLACK) - near


@inline
def _track(centres: Array, seen: Array, travel: Array) -> bool:
    """Add each centre's last move to its travel, and say whether the watch list has run out."""
    k, d = centres.shape
    farthest = 0.0
    for c in range(k):
        travel[STEP, c] = math.sqrt(_distance(seen, c, centres, c)) * (1 + SLACK)
        farthest = travel[STEP, c] if travel[STEP, c] > farthest else farthest
        for j in range(d):
            seen[c, j] = centres[c, j]
    travel[STEP, k] = farthest
    # A list made for far larger moves than today's is needlessly long.
    expired = travel[LIMIT, k] - travel[SO_FAR, k] > 4 * AHEAD * farthest > 0
    for c in range(k + 1):
        travel[SO_FAR, c] += travel[STEP, c]
        expired |= travel[SO_FAR, c] > travel[LIMIT, c]
    if expired:
        for c in range(k + 1):
            travel[LIMIT, c] = travel[SO_FAR, c] + AHEAD * travel[STEP, c] + farthest
    return expired


@inline
def _in_doubt(i: int, pairs: Array, gaps: Array, travel: Array, when: int, anyone: float) -> bool:
    """Whether this much travel can have closed one of the row's two gaps."""
    own = travel[when, pairs[0, i]]
    doubt: bool = (gaps[0, i] <= own + travel[when, pairs[1, i]]) | (gaps[1, i] <= own + anyone)
    return doubt


@inline
def _stored(gap: float) -> float:
    """A little less, so that rounding to float32 never widens a gap."""
    return gap * (1 - 2e-7) - 1e-37 if gap < 1e38 else 1e38


@inline
def _move(rest: Array, old: Any, new: Any, grid: Array, sums: Array) -> None:
    """Move a weighted row to a cluster as fixed-point limbs, which add up without rounding."""
    for limb in range(len(grid) - 1):
        for j in range(len(rest)):
            part = (rest[j] + grid[limb + 1, j]) - grid[limb + 1, j]
            sums[new, limb, j] += part
            if old < len(sums):
                sums[old, limb, j] -= part
            rest[j] -= part


@either
def blank(n: int, grid: Array, centres: Array) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The arrays of a `block.Memory`, before any row has a cluster."""
    k, d = centres.shape
    travel, pairs = np.zeros((3, k + 1)), np.empty((2, n), np.uint16)
    travel[LIMIT] = -1.0
    pairs[:] = k
    gaps, watch = np.zeros((2, n), np.float32), np.empty(n + 1, np.uint32)
    return centres.copy(), travel, pairs, gaps, watch, np.zeros((k, len(grid) - 1, d + 1))


@either
def sizes_in(sums: Array) -> Array:
    sizes = np.empty(len(sums))
    for c in range(len(sums)):
        sizes[c] = 0.0
        for limb in range(sums.shape[1]):
            sizes[c] += sums[c, limb, -1]
    return sizes


@kernel(SUMS, MATRIX, MATRIX)
def update(sums: Array, grid: Array, centres: Array) -> bool:
    """Move each centre to its mean, and say whether any moved. An empty cluster stays."""
    k, d = centres.shape
    moved = False
    for c in range(k):
        size = 0.0
        for limb in range(sums.shape[1]):
            size += sums[c, limb, d]
        if size > 0:
            for j in range(d):
                mean = 0.0
                for limb in range(sums.shape[1]):
                    mean += sums[c, limb, j] / size
                mean += grid[0, j]
                moved |= mean != centres[c, j]
                centres[c, j] = mean
    return moved


@kernel(ROWS, WEIGHTS, MATRIX, MATRIX, INT, MATRIX, MATRIX, PAIRS, GAPS, WATCH, SUMS)
def iterate(
    rows: Array,
    weights: Array,
    grid: Array,
    centres: Array,
    updates: int,
    seen: Array,
    travel: Array,
    pairs: Array,
    gaps: Array,
    watch: Array,
    sums: Array,
) -> int:
    """Give each row to its nearest centre, and again after each of up to `updates` updates.

    Returns the number of the update that moved nothing, or 0. The arrays from `seen` on are a
    `block.Memory`.
    """
    n, d = rows.shape
    k = len(centres)
    due, doubted = np.empty(n + TILE, np.uint32), np.empty(n, np.uint8)
    tile = np.empty((d, TILE + 8))  # padded, or its rows would fight over a few cache sets
    top = np.empty((7, TILE + 8))
    movers, rest = np.empty((2, TILE), np.uint32), np.empty(d + 1)
    for done in range(updates + 1):
        if done > 0 and not update(sums, grid, centres):
            return done
        if _track(centres, seen, travel):
            listed, limit = 0, travel[LIMIT, k]
            for row in range(n):
                watch[np.uint64(listed)] = row
                listed += _in_doubt(row, pairs, gaps, travel, LIMIT, limit)
            watch[n] = listed
        count, anyone = 0, travel[SO_FAR, k]
        for at in range(watch[n]):  # apart from the next loop, so that it vectorises
            doubted[at] = _in_doubt(watch[at], pairs, gaps, travel, SO_FAR, anyone)
        for at in range(watch[n]):
            due[np.uint64(count)] = watch[at]
            count += doubted[at]
        due[count : count + TILE] = 0  # fills up the last tile
        for first in range(0, count, TILE):
            now, ahead = due[first:], TILE if n * d > CACHED else 0
            _gather(rows, now, tile)
            _rank(tile, centres, top, rows, due[first + TILE : min(first + TILE + ahead, count)])
            moved = 0  # listed first and moved after: a branch here is often mispredicted
            for r in range(min(TILE, count - first)):
                i, new, second = now[r], np.uint16(top[3, r]), np.uint16(top[4, r])
                movers[0, np.uint64(moved)], movers[1, np.uint64(moved)] = i, pairs[0, i]
                moved += new != pairs[0, i]
                pairs[0, i], pairs[1, i] = new, second
                own = travel[SO_FAR, new]
                gaps[0, i] = _stored(top[1, r] + own + travel[SO_FAR, second])
                gaps[1, i] = _stored(top[2, r] + own + anyone)
            for r in range(moved):
                i = movers[0, r]
                for j in range(d):
                    rest[j] = weights[i] * (rows[i, j] - grid[0, j])
                rest[d] = weights[i]
                _move(rest, movers[1, r], pairs[0, i], grid, sums)
    return 0


@kernel(ROWS, WEIGHTS, MATRIX, PAIRS, VECTOR)
def errors(rows: Array, weights: Array, centres: Array, pairs: Array, out: Array) -> float:
    """Write each row's weighted squared error, and return their sum in row order."""
    total = 0.0
    for i in range(len(rows)):
        out[i] = weights[i] * _distance(rows, i, centres, pairs[0, i])
        total += out[i]
    return total


@kernel(ROWS, MATRIX, MATRIX)
def distances(rows: Array, centres: Array, out: Array) -> None:
    """Write the squared distance from each centre to each row."""
    for i in range(len(rows)):
        for c in range(len(centres)):
            out[c, i] = _distance(rows, i, centres, c)


@inline
def _polish(
    rows: Array,
    weights: Array,
    centres: Array,
    sizes: Array,
    travel: Array,
    pairs: Array,
    gaps: Array,
    error: Array,
) -> bool:
    """Hartigan's pass: shift the centres for each single row whose move lowers the SSE."""
    k, d = centres.shape
    least = math.inf
    for c in range(k):
        least = sizes[c] if sizes[c] < least else least
    moved = False
    for i in range(len(rows)):
        w, old, second = weights[i], pairs[0, i], pairs[1, i]
        if sizes[old] <= w * (1 + SLACK):
            continue
        leave = sizes[old] / (sizes[old] - w) * (1 - SLACK)
        near = math.sqrt(error[i] / w)
        to_second = near + gaps[0, i] - travel[old] - travel[second]
        to_third = near + gaps[1, i] - travel[old] - travel[k]
        gain = near * near * leave
        if to_second * to_second * sizes[second] >= gain * (sizes[second] + w) and (
            to_third * to_third * least >= gain * (least + w)
        ):
            continue
        best, new = _distance(rows, i, centres, old) * leave, -1
        for c in range(k):
            cost = _distance(rows, i, centres, c) * sizes[c] / (sizes[c] + w)
            if cost < best and c != old:
                best, new = cost, c
        if new >= 0:
            moved = True
            sizes[old] -= w
            sizes[new] += w
            for j in range(d):
                centres[old, j] -= (rows[i, j] - centres[old, j]) * w / sizes[old]
                centres[new, j] += (rows[i, j] - centres[new, j]) * w / sizes[new]
    return moved


@kernel(MATRIX, VECTOR, MATRIX)
def merge(centres: Array, sizes: Array, kept: Array) -> None:
    """Join the pair that costs least (Ward), until those that are left fit in `kept`."""
    (m, d), k = centres.shape, len(kept)
    # A cluster's cheapest merge only gets dearer, so an old cost is a lower bound.
    floor = np.empty(m)
    for c in range(m):
        floor[c] = -1.0
    left = m
    while left > k:
        a = 0
        for c in range(m):
            a = c if floor[c] < floor[a] else a
        best, b = math.inf, a
        for c in range(m):
            if c != a and sizes[c] >= 0:
                both = sizes[a] * sizes[c]
                cost = _distance(centres, a, centres, c) * both / (sizes[a] + sizes[c] + 1e-300)
                if cost < best:
                    best, b = cost, c
        if best > floor[a]:
            floor[a] = best
            continue
        sizes[a] += sizes[b]
        for j in range(d):
            centres[a, j] += (centres[b, j] - centres[a, j]) * sizes[b] / (sizes[a] + 1e-300)
        sizes[b], floor[b] = -1.0, math.inf
        left -= 1
    place = 0
    for c in range(m):
        if sizes[c] >= 0:
            for j in range(d):
                kept[place, j] = centres[c, j]
            place += 1


@kernel(ROWS, WEIGHTS, MATRIX, MATRIX, INT, types.float64, MATRIX, VECTOR, VECTOR)
def descend(
    rows: Array,
    weights: Array,
    grid: Array,
    start: Array,
    max_iter: int,
    polish_below: float,
    found: Array,
    sizes: Array,
    error: Array,
) -> tuple[float, int, bool]:
    """Fill the arrays of a `search.Trial`, and return its SSE, iterations and convergence.

    Surplus centres find their rows and are merged. Lloyd follows; then, below the given SSE,
    Hartigan's moves and Lloyd in turn. A sample's rows have one order, so the SSE is a plain sum.
    """
    n, k, centres = len(rows), len(found), start.copy()
    if len(centres) > k:
        seen, travel, pairs, gaps, watch, sums = blank(n, grid, centres)
        iterate(rows, weights, grid, centres, 1, seen, travel, pairs, gaps, watch, sums)
        update(sums, grid, centres)
        merge(centres, sizes_in(sums), found)
        centres = found
    seen, travel, pairs, gaps, watch, sums = blank(n, grid, centres)
    iterations, last, sse = 0, 0, math.inf
    for _ in range(max_iter + 1):
        last = iterate(
            rows, weights, grid, centres, max_iter, seen, travel, pairs, gaps, watch, sums
        )
        iterations += last or max_iter
        before, sse = sse, errors(rows, weights, centres, pairs, error)
        if not last or sse >= polish_below or sse >= before:
            break
        if not _polish(rows, weights, centres, sizes_in(sums), travel[SO_FAR], pairs, gaps, error):
            break
    for i in range(1, n):
        error[i] += error[i - 1]
    for c, size in enumerate(sizes_in(sums)):
        sizes[c] = size
        for j in range(rows.shape[1]):
            found[c, j] = seen[c, j]
    return sse, iterations, last > 0
