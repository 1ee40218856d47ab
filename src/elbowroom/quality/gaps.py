"""Whether there are real gaps between segments, or only cuts through one crowd."""

from itertools import combinations

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans.block import distances, nearest
from elbowroom.kmeans.sample import Sample, lots
from elbowroom.quality.advice import Gaps

MOST_ROWS = 10_000
# Two centres stand at 0 and 1 on the line through them.
WINDOW = 0.15  # rows are counted this far to each side of a place
MIDDLES = np.array([0.4, 0.5, 0.6, 0.7, 0.3])
THIN = 0.6  # of the emptier end's rows: with fewer, the middle is a gap
FLAT = 0.85  # with more, they are one even crowd, however far apart their centres are
SURE = 2.4  # standard errors by which it must fall short of that end


def _between_neighbours(values: Array, shares: Array) -> Array:
    distinct, which = np.unique(values, return_inverse=True)
    shift, steps = shares - 0.5, np.diff(distinct)
    if len(distinct) <= 2:  # an answer has a column for yes and one for no
        return np.array(values + shift * 2 * steps.sum())
    below, above = np.r_[steps[0], steps][which], np.r_[steps, steps[-1]][which]
    return np.array(values + (above - below) / 4 + shift * (above + below) / 2)


def spread_out(sample: Sample, are_zeros: Array) -> Array:
    """Give a row for each customer, with each value spread halfway to its neighbours.

    The space between ratings, counts or answers is no gap between groups. Nor is that between
    nothing and something, so zeros are spread up to the median of the other values.
    """
    unit = 1.0 if sample.whole else sample.weights.sum() / len(sample.rows)
    unit = max(unit, sample.weights.sum() / MOST_ROWS)
    copies = (sample.weights / unit + lots(sample.hashes, 0)).astype(int)
    chosen = np.arange(len(copies)).repeat(copies)
    copy = np.arange(len(chosen)) - (copies.cumsum() - copies)[chosen]
    rows, hashes = sample.rows[chosen], sample.hashes[chosen]
    for j, (column, zeros) in enumerate(zip(rows.T, are_zeros[chosen].T, strict=True)):
        own, others = lots(hashes, 1 + j * MOST_ROWS + copy), column[~zeros]
        spread = _between_neighbours(column, own)
        if zeros.any() and len(others) and others.min() < others.max():
            spread[zeros] = column[zeros] + own[zeros] * (np.median(others) - column[zeros])
        column[:] = spread
    return np.array(rows)


def _within(positions: Array, centres: Array) -> Array:
    counts: Array = positions.searchsorted(centres + WINDOW) - positions.searchsorted(
        centres - WINDOW
    )
    return counts


def _dip(positions: Array) -> tuple[int, int]:
    """Give the rows at the emptier centre, and at the thinnest place between the two."""
    positions = np.sort(positions)
    return _within(positions, np.array([0.0, 1.0])).min(), _within(positions, MIDDLES).min()


def between(rows: Array, centres: Array, sizes: Array) -> Gaps:
    labels, squares = nearest(rows, centres)[0], distances(rows, centres)
    lengths, touching = distances(centres, centres), []
    # A row draws its own centre towards it, which among few rows would look like a gap.
    pull = np.square(sizes / np.maximum(sizes - 1, 1))
    squares[labels, np.arange(len(rows))] *= pull[labels]
    members = [squares[:, labels == cluster] for cluster in range(len(centres))]
    for a, b in combinations(range(len(centres)), 2):
        if not (lengths[a, b] and members[a].size and members[b].size):
            touching.append(0.0)
            continue
        one, other = (0.5 + (members[c][a] - members[c][b]) / (2 * lengths[a, b]) for c in (a, b))
        end, middle = _dip(np.r_[one, other])
        if middle > FLAT * end:
            touching.append(0.0)
        elif middle >= THIN * end or end - middle <= SURE * np.sqrt(end + middle):
            spread = max((one.std() + other.std()) / 2, 1e-3)
            touching.append(round(float((other.mean() - one.mean()) / spread), 2))
    return Gaps(len(touching), min(touching, default=None))
