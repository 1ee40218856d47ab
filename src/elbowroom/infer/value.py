"""Columns side by side: which add up to what a customer spent, and which are redundant."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import listed, quoted
from elbowroom.infer.column import NEARLY_ALL, Column

LEAST_BLANK = 0.03  # of a pivot's cells; fewer are slips
HIGHEST_SCORE = 100
LEAST_PARTS = 3  # amounts side by side that are spending, whatever their names
ALIKE = 20  # the largest ratio between the means of amounts of one thing
LEAST_MEAN = 100  # of whole numbers that are amounts, and not counts
LEAST_SKEW = 0.08  # deviations by which the mean exceeds the median
NEAR = 0.005  # of a total, summed over all rows
TRIED_ENDS = 3
TRIED_ROWS = 1000

IN_STEP = 0.999  # the correlation from which two columns are one
MOST_PAIRED = 40  # columns among which any two may add up to a third
LEAST_ROWS = 12


def _may_be_amount(column: Column) -> bool:
    values = column.figures
    if not len(values) or column.is_named("not money", "not paid", "price"):
        return False
    # Spending on a minor category is small for most, but unlike a score it has no low ceiling.
    if column.is_small and not (column.is_named("spending") and values.max() > HIGHEST_SCORE):
        return False
    return bool((values >= 0).mean() > 0.9 and values.max() > 1)


def _matrix(columns: list[Column]) -> Array:
    rows = [column.numbers[:TRIED_ROWS] for column in columns if column.numbers is not None]
    matrix: Array = np.nan_to_num(np.array(rows))
    return matrix


def is_sum(total: Column, parts: Sequence[Column]) -> bool:
    """Say whether the column is the sum of the parts, with blanks as zero."""
    if abs(sum(part.sum for part in parts) - total.sum) > 2 * NEAR * abs(total.sum):
        return False
    target, values = _matrix([total])[0], _matrix(list(parts))
    slack = 0.006 * len(parts) + 1e-6 * np.abs(target)
    if not total.fractional and any(part.fractional for part in parts):
        slack += np.minimum(1, 0.05 * np.abs(target))  # a total that was rounded
    equal = np.abs(values.sum(axis=0) - target) <= slack
    rows = target != 0
    return bool(rows.sum() > 3 and equal[rows].mean() > NEARLY_ALL and values.any(axis=1).all())


def parts_of(total: Column, columns: list[Column]) -> list[Column]:
    """Give neighbouring columns that add up to this one."""
    others = [column for column in columns if column is not total]
    sums = np.cumsum([0.0, *(column.sum for column in others)])
    # Only a run whose grand total fits is tried row by row.
    slack = NEAR * abs(total.sum)
    firsts = np.maximum(sums.searchsorted(sums + total.sum - slack), np.arange(len(sums)) + 2)
    lasts = np.minimum(sums.searchsorted(sums + total.sum + slack, "right"), firsts + TRIED_ENDS)
    for start in np.flatnonzero(firsts < lasts).tolist():
        for end in range(firsts[start], lasts[start]):
            if is_sum(total, others[start:end]):
                return others[start:end]
    return []


def zero_when_blank(measures: list[Column]) -> list[Column]:
    """A pivot leaves a cell blank for nothing bought, so it has blanks and no zeros."""
    gappy = [column for column in measures if len(column.figures) < column.rows]
    if not gappy:
        return []
    for total in measures[-1], measures[0]:
        if parts := parts_of(total, measures):
            return [column for column in parts if column in gappy]
    amounts = [column for column in measures if _may_be_amount(column)]
    blank = [c for c in amounts if c in gappy and (c.figures == 0).mean() < 0.01]
    if len(blank) < max(2, len(amounts) / 2):
        return []
    cells = np.isnan([column.numbers for column in blank if column.numbers is not None])
    # Where a row lacks all or none, its record is missing.
    scattered = cells[:, ~cells.all(axis=0)]
    return blank if scattered.size and scattered.mean() >= LEAST_BLANK else []


def _is_skewed(values: Array) -> bool:
    """Say whether the column is skewed, as spending is and scores are not."""
    return bool(values.mean() - np.median(values) > LEAST_SKEW * values.std())


def spending(features: list[Column]) -> list[Column]:
    """Give the features that add up to what a customer spent, if that is plain."""
    amounts = [column for column in features if _may_be_amount(column)]
    totals = [column for column in amounts if parts_of(column, amounts)]
    parts = [column for column in amounts if column not in totals]
    if spent := [column for column in totals if column.is_named("spending")]:
        return parts_of(spent[0], amounts)
    if spent := [column for column in parts if column.is_named("spending")]:
        whole = [column for column in spent if "total" in column.name.lower()]
        return whole or spent
    skewed = [column for column in parts if _is_skewed(column.figures)]
    means = [column.figures.mean() for column in parts]
    # A name such as "Home value" says that the money is something else.
    if len(parts) < LEAST_PARTS or any(column.is_named("money") for column in parts):
        return []
    if 4 * len(skewed) < 3 * len(parts) or max(means) > ALIKE * min(means):
        return []
    in_cents = {column.fractional for column in parts}
    only_amounts = len(amounts) == len(features) and min(means) > LEAST_MEAN
    return parts if in_cents == {True} or (in_cents == {False} and only_amounts) else []


def _correlations(columns: list[Column]) -> np.ndarray:
    """Give the lesser of those of the values and of their ranks: one whale can make the first."""
    values = np.array([c.numbers[:TRIED_ROWS] for c in columns if c.numbers is not None])
    values = np.where(np.isnan(values), np.nanmedian(values, axis=1)[:, None], values)
    ranks = [np.unique(row, return_inverse=True)[1] for row in values]
    with np.errstate(all="ignore"):
        both: np.ndarray = np.minimum(np.abs(np.corrcoef(values)), np.abs(np.corrcoef(ranks)))
    return both


def _in_step(columns: list[Column]) -> dict[Column, str]:
    def merit(j: int) -> tuple[bool, bool]:
        return columns[j].is_named("amount", "spending"), not columns[j].is_named(
            "not money", "not paid", "birth"
        )

    alike, found = _correlations(columns) > IN_STEP, dict[Column, str]()
    kept: list[int] = []
    for j in sorted(range(len(columns)), key=merit, reverse=True):
        if twins := [i for i in kept if alike[i, j]]:
            found[columns[j]] = f"moves in step with {quoted(columns[twins[0]].name)}"
        else:
            kept.append(j)
    return found


def _parts(total: Column, columns: list[Column]) -> list[Column]:
    others = [column for column in columns if column is not total]
    pairs = combinations(others, 2) if len(columns) <= MOST_PAIRED else []
    return parts_of(total, columns) or next((list(p) for p in pairs if is_sum(total, p)), [])


def redundant_features(features: list[Column]) -> dict[Column, str]:
    """Map each redundant column to why it is redundant."""
    numbers = [
        column
        for column in features
        if np.count_nonzero(column.amounts[:TRIED_ROWS]) and len(column.figures) >= LEAST_ROWS
    ]
    if len(numbers) < 2:
        return {}
    found = _in_step(numbers)
    for total in reversed(numbers):
        if total not in found and (parts := _parts(total, [c for c in numbers if c not in found])):
            found[total] = f"the sum of {listed([quoted(part.name) for part in parts], 4)}"
    return found
