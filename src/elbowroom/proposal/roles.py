"""What each column of a new file holds, and so what it is for."""

from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data import totals
from elbowroom.errors import quoted
from elbowroom.proposal.naming import named
from elbowroom.read import dates, numbers
from elbowroom.read.cells import without_blanks
from elbowroom.read.source import Source

SEEN_CELLS = 4_000_000  # roles are judged on the start of the file
FEW = 5  # whole numbers with this few values are codes
MOST_GROUPS = 30  # values of a column that is worth a breakdown


class Column:
    def __init__(self, name: str, text: pa.Array) -> None:
        self.name, self.cells = name, without_blanks(text)
        self._filled = self.cells.drop_null()
        self.filled, self.distinct = len(self._filled), len(self._filled.unique())
        self.unique = self.distinct == self.filled
        self.few = 1 < self.distinct <= min(MOST_GROUPS, self.filled / 2)

    @cached_property
    def numbers(self) -> Array | None:
        """The values, if nearly all are numbers: a typing slip is then an error, not a role."""
        readings = [numbers.parse(self._filled, mark) for mark in ".,"]
        wrong = [reading[1].true_count if reading[1] else 0 for reading in readings]
        values = readings[wrong.index(min(wrong))][0]
        values = values[~np.isnan(values)]
        return values if len(values) > 4 * min(wrong) else None

    @cached_property
    def dated(self) -> bool:
        days = dates.days_only(self._filled[:50]).to_pylist()
        readable = bool(days) and all(dates.readings(day) != (None, None) for day in days)
        return readable and (self.numbers is None or named(self.name, "date"))

    @cached_property
    def padded(self) -> bool:
        """Has values like 007."""
        return bool(pc.match_substring_regex(self._filled, r"^0\d+$").true_count)

    @property
    def fractional(self) -> bool:
        return self.numbers is not None and bool((self.numbers % 1).any())

    @property
    def repeats(self) -> bool:
        return 1 < self.distinct < self.filled and not self.fractional


def survey(source: Source) -> list[Column]:
    places, batches, cells = list(range(len(source.columns))), [], 0
    for batch in source.batches(places):
        batches.append(batch)
        if (cells := cells + len(batch.rows) * len(places)) >= SEEN_CELLS:
            break
    if not batches:
        return []
    texts = [pa.concat_arrays([batch.text(i) for batch in batches]) for i in places]
    last = pa.concat_arrays([text[-1:] for text in texts[:3]])
    end = -1 if totals.labelled(last).any() else None
    return [Column(name, text[:end]) for name, text in zip(source.columns, texts, strict=True)]


def lines_warning(source: Source, id_: str | None) -> str | None:
    """A word of warning if rows that are taken as customers look like invoice lines."""
    if id_ and named(id_, "customer"):
        return None

    def having(*kinds: str) -> list[str]:
        return [name for name in source.columns if named(name, *kinds)]

    signs = [f"{quoted(name)} numbers invoices" for name in having("invoice number")]
    if having("date") and having("quantity") and having("amount", "price"):
        signs.append("the rows have a date, a quantity and an amount")
    for name in [] if id_ else having("customer"):
        index = source.columns.index(name)
        for batch in islice(source.batches([index]), 1):
            column = Column(name, batch.text(index))
            if column.repeats and (column.distinct > FEW or named(name, "surely customer")):
                signs.insert(0, f"{quoted(name)} repeats")
    if not signs:
        return None
    return (
        f"Warning: each row is taken as a customer, though {signs[0]}. "
        "If the rows are invoice lines, set data.id and data.lines."
    )


def _coded(column: Column, values: Array) -> bool:
    return (
        column.padded
        or named(column.name, "id", "code", "surely customer")
        or (named(column.name, "phone") and values.min() > 10**6)
        or (named(column.name, "group") and column.few)
        or column.distinct <= min(FEW, column.filled / 3)
    )


def role(column: Column) -> tuple[str, str]:
    """For a column that is not the id: feature, describe or unused, and why."""
    values = column.numbers
    if not column.filled:
        return "unused", "empty"
    if not column.name:
        return "unused", "has no name"
    if column.distinct == 1:
        return "unused", "the same in every row"
    if column.dated:
        return "unused", "dates"
    if values is None or (not column.fractional and _coded(column, values)):
        kind = "text" if values is None else "a code"
        return "describe" if column.few else "unused", f"{kind} with {column.distinct:,} values"
    counting = np.sort(values) if column.filled > 100 else values
    if named(column.name, "index") or (column.filled > 3 and (np.diff(counting) == 1).all()):
        return "unused", "row numbers"
    if column.filled < len(column.cells) / 2:
        return "unused", "mostly empty"
    return "feature", "numbers that vary"
