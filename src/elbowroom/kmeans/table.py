"""All the rows of one problem, wherever their blocks are."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans import exact, scans
from elbowroom.kmeans.block import Block, cut
from elbowroom.parallel import threads
from elbowroom.parallel.spread import Spread

LARGEST = 1e100  # beyond this, weighted sums of squares overflow
FINEST = 2.0**-16  # of the smallest value: the coarsest step that the last limb may have


def _survey(block: Block) -> tuple[int, Fraction, float, Array]:
    extent = np.array([[np.inf], [-np.inf], [np.inf], [0.0]]).repeat(block.rows.shape[1], axis=1)
    scans.extent(block.rows, extent)
    n = len(block.rows)
    if block.weighted:
        return n, exact.total(block.weights), block.weights.min(), extent
    return n, Fraction(n), 1.0, extent


def _grid(low: Array, high: Array, least: Array, n: int, weight: float) -> Array:
    """For each column, then for the weights: an origin, and the rounder of each limb.

    Two limbs serve ordinary data. A sentinel of 1e38 among ones takes more.
    """
    # An origin is taken only where subtracting it is exact: within a factor of two of all values.
    origin = np.where((low > 0) & (high <= 2 * low), low, 0.0)
    origin = np.where((high < 0) & (low >= 2 * high), high, origin)
    reach = np.maximum(high - origin, origin - low)
    limbs = [[exact.rounder(weight * value) for value in [*reach.tolist(), 1.0]]]
    needed = np.maximum(least * FINEST * 2.0**52, 1e-280)
    while len(limbs) < 2 or (limbs[-1] > needed).any():
        limbs.append([exact.rounder(max(magic * 2.0**-52 * n, 1e-290)) for magic in limbs[-1]])
    return np.array([[*origin, 0.0], *limbs])


@dataclass(frozen=True)
class Table:
    blocks: Spread[Block]
    n: int
    weight: float
    starts: Array  # the weight before each block
    low: Array
    high: Array
    grid: Array

    @staticmethod
    def of_blocks(blocks: Spread[Block]) -> "Table":
        counts, weights, lightest, extents = zip(*blocks.map(_survey), strict=True)
        stack = np.array(extents)
        low, high = stack[:, 0].min(axis=0) + 0.0, stack[:, 1].max(axis=0) + 0.0
        if np.isnan(stack[:, 3]).any():
            raise ValueError("Input X contains NaN or infinity. Drop or fill those rows first.")
        if max(high.max(), -low.min()) > LARGEST:
            raise ValueError(f"Input X has values beyond {LARGEST:g}. Scale them down first.")
        n, weight = sum(counts), float(sum(weights))
        least = np.append(stack[:, 2].min(axis=0), 1.0) * min(lightest)
        starts = np.cumsum([0.0, *map(float, weights[:-1])])
        return Table(blocks, n, weight, starts, low, high, _grid(low, high, least, n, weight))

    @staticmethod
    def of(rows: Array, weights: Array | None = None) -> "Table":
        return Table.of_blocks(Spread.of(cut(rows, weights, threads.count())))

    def sse(self, centres: Array) -> float:
        return float(self.blocks.total(Block.sse, self.grid, centres))
