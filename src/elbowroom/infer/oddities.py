"""Values that cannot be true."""

import re
from collections.abc import Iterator

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import counted, listed, quoted
from elbowroom.infer.column import Column
from elbowroom.notices import Notice, note

OLDEST = 105  # years
FIRST_BIRTH = 1915
SMALL_COUNT = 20
PERCENT = r"(?i)%|(\b|_)(pct|percent(age)?)(\b|_)"
FEW = 0.03  # of the cells: more are the column's nature
FAR = 3  # times the next largest value


def _odd(column: Column) -> Iterator[tuple[Array, str]]:
    values = column.figures
    typical = np.median(values)
    if column.is_named("birth") and FIRST_BIRTH < typical < 2100:
        yield values < FIRST_BIRTH, "is too early for a year of birth"
    elif column.is_named("age") and 10 < typical < OLDEST:
        yield (values > OLDEST) | (values < 0), "is no age"
    elif column.is_named("count") or (not column.fractional and values.max() <= SMALL_COUNT):
        yield values < 0, "is negative"
    elif re.search(PERCENT, column.name) and values.min() >= 0:
        yield values > 100, "is above 100%"
    if len(distinct := np.unique(values)) > 2 and not column.is_named("birth", "age"):
        digits = set(f"{distinct[-1]:.0f}")
        if len(digits) == 1 and distinct[-1] >= max(99, FAR * distinct[-2]):
            yield values == distinct[-1], "looks like a placeholder"


def notices(columns: list[Column]) -> Iterator[Notice]:
    for column in (column for column in columns if len(column.figures)):
        for odd, why in _odd(column):
            if 0 < odd.sum() <= max(1, FEW * len(odd)):
                shown = listed([f"{value:g}" for value in np.unique(column.figures[odd])], 4)
                where = f"{quoted(column.name)} has {shown} in {counted(int(odd.sum()), 'row')}"
                yield note(f"{where}, which {why}.", "Correct it if you can; extremes are capped.")
