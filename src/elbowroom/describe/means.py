"""Each segment's exact sums and means, and the rounded means that may go in git.

Size times an exact mean is an exact total, and two runs' totals differ by one customer's row.
Rounded to its standard error, a mean blurs that difference and keeps all that it can support.
"""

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

    def means(self, cluster: int) -> list[float | None]:
        size = self.sizes[cluster]
        return [
            float(f"{float(total / size):.15g}") if size else None for total in self.totals[cluster]
        ]


def _values(part: Part, fields: list[Field]) -> Array:
    values = part.values()
    for j, field in enumerate(fields):
        values[:, j] = field.for_mean(values[:, j])
    return values


def _of_part(part: Part, fields: list[Field], folder: Path, k: int) -> Array:
    clusters, aside = labels.load(folder, part)
    clusters = clusters.astype(np.intp)
    counts = [
        np.bincount(chosen, minlength=k).astype(object) for chosen in (clusters, clusters[aside])
    ]
    return np.array(
        counts + [exact.totals(column, clusters, k) for column in _values(part, fields).T]
    )


def add_up(parts: Spread[Part], fields: list[Field], labels_folder: Path, k: int) -> Sums:
    sums = parts.total(_of_part, fields, labels_folder, k)
    return Sums(sums[0].tolist(), sums[1].tolist(), sums[2:].T)


def _largest(part: Part) -> Array:
    largest: Array = np.abs(part.values()).max(axis=0, initial=0)
    return largest


def _squares_of_part(
    part: Part, fields: list[Field], folder: Path, means: Array, units: Array
) -> Array:
    clusters = labels.load(folder, part)[0].astype(np.intp)
    squares = [
        exact.totals(np.square((column - mean[clusters]) / unit), clusters, len(means))
        for column, mean, unit in zip(_values(part, fields).T, means.T, units, strict=True)
    ]
    return np.array(squares).T


def squared_deviations(
    parts: Spread[Part], fields: list[Field], labels_folder: Path, sums: Sums
) -> Array:
    """Sum the squared deviations from the means, as fractions shaped like `sums.totals`."""
    means = np.array(
        [totals / max(size, 1) for totals, size in zip(sums.totals, sums.sizes, strict=True)], float
    )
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
    rows = sum(sizes)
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
    for totals, feature_squares in zip(sums.totals.T, squares.T, strict=True):
        variance = _table_variance(sums.sizes, totals, feature_squares)
        for cluster, size in enumerate(sums.sizes):
            mean = (
                _rounded(size, totals[cluster], feature_squares[cluster], variance)
                if size
                else None
            )
            means[cluster].append(mean)
    return means
