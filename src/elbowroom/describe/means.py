"""Each segment's exact sums and means, and the rounded means that may go in git.

Size times an exact mean is an exact total, and two runs' totals differ by one customer's row.
Rounded to its standard error, a mean blurs that difference and keeps all that it can support.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.kmeans import exact
from elbowroom.model import labels
from elbowroom.parallel.spread import Spread

SMALLEST_IN_GIT = 5  # the means of fewer customers come too near their rows
ROUND_DIGITS = (1, 2, 5)
# A value that a whole segment shares has no standard error, yet it is each member's own. So a
# segment's deviation counts as at least this share of the table's. Far outliers inflate the
# table's, so the same share of the segment's mean is enough too.
LEAST_DEVIATION = Fraction(1, 10)


@dataclass(frozen=True)
class Sums:
    sizes: list[int]
    aside: list[int]
    totals: Array  # of fractions, a row for each segment
    known: Array  # the customers behind each total

    @property
    def means(self) -> Array:
        means: Array = self.totals / np.maximum(self.known, 1)
        return means

    def of(self, cluster: int) -> list[float | None]:
        pairs = zip(self.means[cluster], self.known[cluster], strict=True)
        return [float(f"{float(mean):.15g}") if count else None for mean, count in pairs]

    @property
    def overall(self) -> list[float]:
        return list(map(float, self.totals.sum(axis=0) / np.maximum(self.known.sum(axis=0), 1)))


def _columns(part: Part, fields: list[Field], clusters: Array) -> Iterator[tuple[Array, Array]]:
    """Give each feature's known values, with their customers' clusters."""
    for j, (field, values) in enumerate(zip(fields, part.known().T, strict=True)):
        rows = ~np.isnan(values) if j in part.blanks else slice(None)
        yield field.for_mean(values[rows]), clusters[rows]


def _of_part(part: Part, fields: list[Field], folder: Path, k: int) -> Array:
    clusters, aside = labels.load(folder, part)
    columns = list(_columns(part, fields, clusters.astype(np.intp)))
    counted = [clusters, clusters[aside], *(own for _, own in columns)]
    counts = [np.bincount(own, minlength=k).astype(object) for own in counted]
    return np.array(counts + [exact.totals(values, own, k) for values, own in columns])


def add_up(parts: Spread[Part], fields: list[Field], labels_folder: Path, k: int) -> Sums:
    sizes, aside, *rest = parts.total(_of_part, fields, labels_folder, k)
    known, totals = np.hsplit(np.array(rest).T, 2)
    return Sums(sizes.tolist(), aside.tolist(), totals, known)


def _largest(part: Part) -> Array:
    largest: Array = np.abs(part.values()).max(axis=0, initial=0)
    return largest


def _squares_of_part(
    part: Part, fields: list[Field], folder: Path, means: Array, units: Array
) -> Array:
    columns = _columns(part, fields, labels.load(folder, part)[0].astype(np.intp))
    squares = [
        exact.totals(np.square((column - mean[clusters]) / unit), clusters, len(means))
        for (column, clusters), mean, unit in zip(columns, means.T, units, strict=True)
    ]
    return np.array(squares).T


def squared_deviations(
    parts: Spread[Part], fields: list[Field], labels_folder: Path, sums: Sums
) -> Array:
    """Sum the squared deviations from the means, as fractions shaped like `sums.totals`."""
    means = sums.means.astype(float)
    # Measured in a power of two near the largest value, squares neither overflow nor vanish.
    _, exponents = np.frexp(np.max(parts.map(_largest), axis=0))
    units = np.ldexp(1.0, exponents)
    in_units = parts.total(_squares_of_part, fields, labels_folder, means, units)
    squares: Array = in_units * [Fraction(unit) ** 2 for unit in units.tolist()]
    return squares


def step_for(squared_error: Fraction) -> Fraction:
    """Give the least of … 0.5, 1, 2, 5, 10 … that is no finer than the positive error."""
    power = Fraction(1)
    while power**2 > squared_error:
        power /= 10
    while True:
        for digit in ROUND_DIGITS:
            if (digit * power) ** 2 >= squared_error:
                return digit * power
        power *= 10


def _table_variance(sizes: list[int], totals: Array, squares: Array) -> Fraction:
    rows = max(sum(sizes), 1)
    within: Fraction = sum(squares, Fraction())
    mean: Fraction = sum(totals, Fraction()) / rows
    between = sum(
        (
            size * (total / size - mean) ** 2
            for size, total in zip(sizes, totals, strict=True)
            if size
        ),
        Fraction(),
    )
    return (within + between) / rows


def _rounded(size: int, total: Fraction, squares: Fraction, table_variance: Fraction) -> float:
    mean = total / size
    least_variance = LEAST_DEVIATION**2 * min(table_variance, mean**2)
    variance = max(squares / max(size - 1, 1), least_variance)
    if not variance:  # zero throughout the segment, or one value throughout the table
        return float(mean)
    step = step_for(variance / size)
    return float(round(mean / step) * step)


def rounded_means(sums: Sums, squares: Array) -> list[list[float | None]]:
    """Give a row for each segment.

    `squares` holds the sums of squared deviations from the means.
    """
    means: list[list[float | None]] = [[] for _ in sums.sizes]
    for known, totals, own in zip(sums.known.T.tolist(), sums.totals.T, squares.T, strict=True):
        variance = _table_variance(known, totals, own)
        for row, count, total, square in zip(means, known, totals, own, strict=True):
            is_safe = count >= SMALLEST_IN_GIT
            row.append(_rounded(count, total, square, variance) if is_safe else None)
    return means
