"""Means that may go in git.

Size times an exact mean is an exact total, and two runs' totals differ by one customer's row.
Rounded to its standard error, a mean blurs that difference and keeps all that it can support.
"""

from fractions import Fraction

from elbowroom.arrays import Array
from elbowroom.evidence.sums import Sums

ROUND_DIGITS = (1, 2, 5)
# A value that a whole segment shares has no standard error, yet it is each member's own. So a
# segment's deviation counts as at least this share of the table's. Far outliers inflate the
# table's, so the same share of the segment's mean is enough too.
LEAST_DEVIATION = Fraction(1, 10)


def step_for(squared_error: Fraction) -> Fraction:
    """The least of … 0.5, 1, 2, 5, 10 … that is no finer than the error, which is above zero."""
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
    """A row for each segment. `squares` holds the sums of squared deviations from the means."""
    means: list[list[float | None]] = [[] for _ in sums.sizes]
    for totals, feature_squares in zip(sums.totals.T, squares.T, strict=True):
        variance = _table_variance(sums.sizes, totals, feature_squares)
        for place, size in enumerate(sums.sizes):
            mean = _rounded(size, totals[place], feature_squares[place], variance) if size else None
            means[place].append(mean)
    return means
