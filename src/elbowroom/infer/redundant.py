"""Features that would count one thing twice."""

from itertools import combinations

import numpy as np

from elbowroom.errors import listed, quoted
from elbowroom.infer.column import Column
from elbowroom.infer.value import TRIED_ROWS, is_sum, parts_of

IN_STEP = 0.999  # the correlation from which two columns are one
MOST_PAIRED = 40  # columns among which any two may add up to a third
LEAST_ROWS = 12


def _correlations(columns: list[Column]) -> np.ndarray:
    """The lesser of those of the values and of their ranks: one whale can make the first."""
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
