"""Reading a source's number columns, and settling their decimal mark."""

import re
import threading
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.errors import UserError, quoted
from elbowroom.read.cells import empty, matches
from elbowroom.read.numbers import MARKS, Parsed, other, parse, pattern
from elbowroom.read.source import Batch, Source, first, holds

LARGEST = 1e100
SURVEY_ROWS = 2000

_surveying = threading.Lock()


def _count(text: pa.Array, wanted: str) -> int:
    return int(matches(text, wanted).true_count)


def _proven(text: pa.Array) -> str | None:
    """Give the decimal mark, if this is a column of numbers in which some read one way only."""
    if not holds(text, b".", b","):
        return None
    if not holds(text, b",") and _count(text, r"^\d+\.\d\d?$") > len(text) / 2:
        return "."  # the usual case, without compiling the full pattern
    point, comma = (matches(text, pattern(mark)) for mark in MARKS)
    filled = len(text) - empty(text).true_count
    if pc.or_(point, comma).true_count < filled / 2 or point.true_count == comma.true_count:
        return None
    return "." if point.true_count > comma.true_count else ","


def _likely(text: pa.Array, comma_separated: bool) -> str | None:
    """Give the decimal mark by convention, in a column of values like 1,234."""
    if comma_separated and _count(text, r"\d\.\d"):
        return "."
    if _count(text, r"^\W*[$£¥￥\\]\s?\d+,\d|\d,\d{3}円"):
        return "."
    # A format that writes 1,230 with three decimals would not write a bare 987 beside it.
    if _count(text, r"^\D*\d{3}\D*$") and not _count(text, r"\d{4}"):
        for mark in MARKS:
            if _count(text, rf"\d[{mark}]\d\d0\D*$"):
                return other(mark)
    return None


def _untyped(batch: Batch, index: int) -> pa.Array | None:
    """Give the cells that are text, if any can be."""
    column, typed = batch.column(index), batch.typed(index)
    if typed is not None:
        return pc.if_else(typed.is_valid(), None, column)
    return column if pa.types.is_string(column.type) else None


class NumberColumns:
    def __init__(
        self, source: Source, wanted: list[int], decimal: str | None, trained: dict[int, str | None]
    ) -> None:
        """`trained` holds the marks of the training file, for cells that this one leaves open."""
        self.source, self.wanted, self.trained = source, wanted, trained
        self.chosen = {"point": ".", "comma": ",", None: None}[decimal]
        self._marks: dict[int, str | None] | None = None

    def _stretches(self) -> Iterator[dict[int, pa.Array]]:
        """Give the text columns, a few rows at a time, where our columns have a mark."""
        source = self.source
        indices = self.wanted if source.portable else list(range(len(source.columns)))
        for batch in chain(filter(None, [source.head]), source.batches(indices)):
            columns = {i: text for i in indices if (text := _untyped(batch, i)) is not None}
            for start in range(0, len(batch.rows), SURVEY_ROWS):
                texts = {i: text.slice(start, SURVEY_ROWS) for i, text in columns.items()}
                ours = (texts[i] for i in self.wanted if i in texts)
                if not start or any(_count(text, r"\d[.,]|[.,]\d") for text in ours):
                    yield texts

    def _survey(self) -> dict[int, str | None]:
        """A column's own cells decide; then the other columns, data.decimal and convention."""
        for texts in self._stretches():
            ours = [texts[i] for i in self.wanted if i in texts]
            proven = {i: mark for i, text in texts.items() if (mark := _proven(text))}
            votes = {proven[i] for i in self.wanted if i in proven} or set(proven.values())
            common: str | None
            if len(votes) == 1:
                [common] = votes
            elif votes or self.chosen:
                common = self.chosen
            elif likely := {_likely(text, self.source.comma_separated) for text in ours} - {None}:
                common = likely.pop() if len(likely) == 1 else None
            else:
                continue
            return {i: proven.get(i, common) for i in self.wanted}
        return dict.fromkeys(self.wanted)

    def settled_mark(self, index: int) -> str | None:
        return self._marks.get(index) if self._marks else None

    def _mark(self, batch: Batch, index: int, text: pa.Array) -> str:
        if not holds(text, b".", b","):
            return "."
        with _surveying:
            self._marks = self._marks or self._survey()
        if mark := self._marks[index] or _proven(text) or self.trained.get(index):
            return mark
        either = pc.and_(matches(text, pattern(".")), matches(text, pattern(",")))
        if (at := first(pc.and_(either, matches(text, r"\d[.,]\d")))) is not None:
            raise batch.error(
                at,
                self.source.columns[index],
                f"{quoted(text[at].as_py())} may have a thousands separator or a decimal mark, and "
                "nothing in the file says which. Set data.decimal to point or comma.",
            )
        return "."

    def complaint(self, batch: Batch, index: int, at: int) -> UserError:
        """Make the error for a cell that `read` found wrong."""
        cell, style = batch.column(index)[at].as_py(), ""
        if re.search(r"\d[.,]\d", cell):
            style = f" where {self._mark(batch, index, batch.column(index))!r} is the decimal mark"
        problem = f"{quoted(cell)} is not a number{style}. Correct the cell, or empty it."
        return batch.error(at, self.source.columns[index], problem)

    def read(self, batch: Batch, index: int) -> Parsed:
        name, column, text = self.source.columns[index], batch.column(index), _untyped(batch, index)
        if text is None:
            if pa.types.is_temporal(column.type):
                raise batch.error(0, name, "this column holds dates or times. Use one of numbers.")
            # Through text, a decimal gets the same nearest float as in a CSV file.
            column = column.cast(pa.string()) if pa.types.is_decimal(column.type) else column
            parsed = Parsed(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        else:
            parsed = parse(text, self._mark(batch, index, text))
            # Each file of a folder may have its own mark.
            if self.source.may_overlap and parsed.wrong is not None and (own := _proven(text)):
                parsed = parse(text, own)
        values = parsed.values
        if (typed := batch.typed(index)) is not None:
            values = np.where(np.isnan(values), typed.to_numpy(zero_copy_only=False), values)
        if (huge := np.flatnonzero(np.abs(values) > LARGEST)).size:
            problem = f"the value is beyond the limit of {LARGEST:g}. Correct the cell."
            raise batch.error(int(huge[0]), name, problem)
        units = [each for each in (batch.currencies(index), parsed.units) if each is not None]
        unit = pc.coalesce(*units) if units else None
        return Parsed(values + 0.0, parsed.wrong, unit)  # without negative zeros
