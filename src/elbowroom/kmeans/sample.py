"""A weighted sample of distinct rows, chosen by their content so that row order has no say."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans import kernels, scans
from elbowroom.kmeans.block import Block, distances
from elbowroom.kmeans.table import Table

BUCKETS = 2**16
WIDE, SPARSE = 80, 0.3  # columns, and the share of raised cells, for the sparse search

Favour = Callable[[Array], Array]
Hasher = Callable[[Array], Array]


class Cells(NamedTuple):
    """The cells that lie above their column's least value, by how much, row after row."""

    ends: Array  # of each row's cells, after a leading 0
    columns: Array
    values: Array
    lengths: Array  # each row's sum of their squares


@dataclass(frozen=True)
class Sample:
    rows: Array
    weights: Array
    whole: bool  # every distinct row is here, with its true weight
    chances: Array = field(default_factory=partial(np.empty, 0))  # with which each row was drawn
    hashes: Array = field(default_factory=partial(np.empty, 0))

    def only(self, chosen: Array) -> "Sample":
        weights, chances, hashes = self.weights[chosen], self.chances[chosen], self.hashes[chosen]
        return Sample(self.rows[chosen], weights, self.whole, chances, hashes)

    @cached_property
    def table(self) -> Table:
        return Table.of(self.rows, self.weights)

    @cached_property
    def columns(self) -> Array:
        return np.array(self.rows.T, order="C")

    @cached_property
    def low(self) -> Array:
        return np.array(self.rows.min(axis=0))

    @cached_property
    def sparse(self) -> Cells | None:
        """The rows as their few raised cells, where that is the quicker form."""
        (n, d), is_raised = self.rows.shape, self.rows > self.low
        if d < WIDE or np.count_nonzero(is_raised) > SPARSE * n * d:
            return None
        rows, columns = np.divmod(np.flatnonzero(is_raised), d)
        values = self.rows[rows, columns] - self.low[columns]
        ends, lengths = rows.searchsorted(np.arange(n + 1)), np.bincount(rows, values * values, n)
        return Cells(ends.astype(np.uint64), columns.astype(np.uint64), values, lengths)

    def pooled(self, anchors: Array) -> "Sample":
        """The rows nearest each anchor, as one row: their mean, with their weight."""
        means, grid = anchors.copy(), self.table.grid
        sums = self.table.blocks.total(Block.sums, grid, means, True)
        kernels.update(sums, grid, means)
        sizes = kernels.sizes_in(sums)
        return Sample(means[sizes > 0], sizes[sizes > 0], False)


def _far(mean: Array, spread: float, rows: Array) -> Array:
    favour: Array = 0.5 + distances(rows, mean)[0] * (0.5 / spread if spread else 0.0)
    return favour


def favour_far(mean: Array, spread: float) -> Favour:
    """Half of the chance goes by squared distance, so that rare big spenders are drawn."""
    return partial(_far, mean, spread)


def hashed(low: Array, rows: Array) -> Array:
    out = np.empty(len(rows), np.uint64)
    scans.hashes(rows, low, out)
    return out


def lots(hashes: Array, number: int | Array) -> Array:
    """A random share for each row, which the other rows have no say in (SplitMix64)."""
    state = hashes + np.array(number, np.uint64, ndmin=1) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    shares: Array = (state >> np.uint64(11)) * 2.0**-53
    return shares


def _buckets(hashes: Array) -> Array:
    return (hashes & np.uint64(BUCKETS - 1)).view(np.int64)


def _bucket_loads(block: Block, hasher: Hasher, unit: float) -> Array:
    # Sixteenths, which add up alike in any order.
    units = np.round(block.weights / unit * 16) / 16 if block.weighted else None
    return np.bincount(_buckets(hasher(block.rows)), units, BUCKETS)


def _copies(table: Table, hasher: Hasher) -> Array:
    """For each hash bucket, about how much a distinct row in it weighs.

    Equal rows share one draw, so they must share a larger chance: else a block of all-zero
    customers would be lost whole. A bucket far fuller than the others holds such a block.
    """
    unit = table.weight / table.n
    loads = table.blocks.total(_bucket_loads, hasher, unit)
    usual = float(np.partition(loads, BUCKETS // 2)[BUCKETS // 2])
    copies: Array = unit * np.maximum(1.0, loads - usual - 4 * np.sqrt(usual + 1))
    return copies


def _distinct(rows: Array, hashes: Array, weights: Array, chances: Array) -> tuple[Array, ...]:
    """One entry for each distinct row, in the order of the hashes."""
    order = np.argsort(hashes)
    ordered = hashes[order]
    new = np.ones(len(order), bool)
    new[1:] = ordered[1:] != ordered[:-1]
    if not new.all():
        # Fractional weights of equal rows must be added in one fixed order.
        order, repeats = np.lexsort((weights, hashes)), np.flatnonzero(~new)
        if (rows[order[repeats]] != rows[order[repeats - 1]]).any():  # unequal rows, one hash
            order = np.lexsort((weights, *rows.T, hashes))
            new[repeats] = (rows[order[repeats]] != rows[order[repeats - 1]]).any(axis=1)
    first = np.flatnonzero(new)
    kept = order[first]
    return rows[kept] + 0.0, hashes[kept], np.add.reduceat(weights[order], first), chances[kept]


def _select(
    block: Block, hasher: Hasher, copies: Array | None, favour: Favour | None, rate: float
) -> tuple[tuple[Array, ...], bool]:
    hashes = hasher(block.rows)
    if copies is None:
        chances = np.ones(len(hashes))
    else:
        chances = copies[_buckets(hashes)] * rate
        chances *= favour(block.rows) if favour else 1.0
    kept = np.flatnonzero((hashes >> np.uint64(16)).view(np.int64) < chances * 2.0**48)
    chosen = _distinct(block.rows[kept], hashes[kept], block.weights[kept], chances[kept])
    return chosen, len(kept) == len(hashes)


def draw(
    table: Table, size: int, favour: Favour | None = None, hasher: Hasher | None = None
) -> Sample:
    """About `size` distinct rows, or all of them. `favour` scales each row's chance around 1."""
    hasher = hasher or partial(hashed, table.low)
    copies = _copies(table, hasher) if table.n > size else None
    rate = size / table.weight
    while True:
        parts, complete = zip(*table.blocks.map(_select, hasher, copies, favour, rate), strict=True)
        rows, hashes, weights, chances = _distinct(*map(np.concatenate, zip(*parts, strict=True)))
        if all(complete):
            return Sample(rows, weights, True, np.ones(len(rows)), hashes)
        if len(rows) >= 0.7 * size:
            chances = np.minimum(chances, 1.0)
            return Sample(rows, weights / chances, False, chances, hashes)
        # Repeated rows and far ones used up the chances.
        rate *= max(1.4, size / max(len(rows), 1))


def thin(sample: Sample, size: int, favour: Favour) -> Sample:
    """About `size` of a sample's rows, taken at even steps along the favour."""
    liking = favour(sample.rows)
    order = np.argsort(liking, kind="stable")
    mass = (liking * sample.weights)[order]
    chances = np.minimum(1.0, mass * (size / mass.cumsum()[-1]))
    while chances.cumsum()[-1] < 0.9 * size:  # rows that are certain left chances unused
        chances = np.minimum(1.0, chances * 1.1 + 1e-9)
    taken = np.diff(np.floor(chances.cumsum() + 0.5), prepend=0.0) > 0
    kept = order[taken]
    return Sample(sample.rows[kept], sample.weights[kept] / chances[taken], False)
