"""The kinds of feature. Each knows how it is read, becomes a number, is queried and is shown.

In the loaded table every feature is a number: a date is the days before the last, and a level is
its index in the list of levels. The rest of the code asks a field what it can do, never its kind.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.errors import UserError
from elbowroom.read.cells import mask
from elbowroom.read.dates import is_real
from elbowroom.read.kinds import Kind
from elbowroom.read.names import name_key
from elbowroom.read.numbers import Parsed
from elbowroom.records import Record

Unit = Literal["money", "share", "days", "days ago", "visits"]

EMPTY = "(empty)"
RARE = "(other)"
YES = ("yes", "y", "true", "t", "ja", "oui", "sí", "si", "sim", "tak", "да", "はい", "是")
NO = ("no", "n", "false", "f", "nein", "nee", "non", "não", "nao", "nie", "нет", "いいえ", "否")


def is_yes_or_no(answers: list[str]) -> bool:
    folded = {answer.casefold() for answer in answers}
    return bool(folded & {*YES} and folded & {*NO}) and folded <= {*YES, *NO}


def level_key(spelling: str | None, are_answers: bool) -> str:
    """Give what a level is compared by. Among answers, every way to say yes is one level."""
    key = name_key(spelling or EMPTY)
    if are_answers and key in (*YES, "1"):
        return YES[0]
    return NO[0] if are_answers and key in (*NO, "0") else key


class Cells(Protocol):
    """The columns of one batch of a file, by their names."""

    def numbers(self, name: str) -> Parsed: ...
    def days(self, name: str) -> Parsed: ...
    def levels(self, name: str) -> pa.Array: ...


class SqlCells(Protocol):
    """The columns of a database's table. Each method gives SQL for a feature's value."""

    def number(self, column: str, fill: float | None) -> str: ...
    def days_before_last(self, column: str, fill: float | None) -> str: ...
    def index_of_level(self, field: "Category") -> str: ...


@dataclass(frozen=True)
class Term:
    """Something about a feature that a rule can ask."""

    name: str
    values: Array
    unit: str = ""
    level: str | None = None  # for a category: the values say who has this level


class Number(Record, frozen=True, tag="number", tag_field="kind"):
    """An amount, a count or a rating. The other kinds say where they differ from it."""

    name: str
    unit: Unit | None = None  # where the file or its lines say what the number is

    adds_up: ClassVar[bool] = True  # so that a blank may be 0, and a row may be a total
    has_levels: ClassVar[bool] = False
    counts_days: ClassVar[bool] = False
    grades: ClassVar[tuple[str, ...]] = ("very low", "low", "medium", "high", "very high")
    if_empty: ClassVar[str] = (
        "the cell is empty. Fill it, or set data.missing to drop, zero or median."
    )

    def read(self, cells: Cells) -> Parsed:
        return cells.numbers(self.name)

    def read_to_describe(self, cells: Cells, rows: int) -> pa.Array:
        """A cell that cannot be read describes nobody, and stops nothing."""
        try:
            return pa.array(self.read(cells).values, from_pandas=True)
        except UserError:
            return pa.nulls(rows, pa.float64())

    def as_numbers(self, read: pa.ChunkedArray, last_day: int | None) -> Array:
        """Turn the cells as they were read into the feature, once the whole file has been seen."""
        values: Array = read.to_numpy()
        return values

    def query(self, cells: SqlCells, fill: float | None) -> str:
        return cells.number(self.name, fill)

    def for_mean(self, values: Array) -> Array:
        return values

    def terms(self, values: Array) -> Iterator[Term]:
        yield Term(self.name, values)

    def exported(self, values: Array) -> tuple[str, pa.Array]:
        """Give the name and the cells of its column in `score --full`."""
        return self.name, pa.array(values)

    def treatment(self, shaping: str) -> str:
        return shaping


class Date(Number, frozen=True, tag="date"):
    adds_up = False
    counts_days = True
    grades = ("very late", "late", "middling", "early", "very early")
    if_empty = "the cell is empty, or no real date. Fill it, or set data.missing to drop or median."

    def read(self, cells: Cells) -> Parsed:
        days = cells.days(self.name)
        return Parsed(np.where(is_real(days.values), days.values, np.nan), days.wrong)

    def as_numbers(self, read: pa.ChunkedArray, last_day: int | None) -> Array:
        """A date beyond the last day has strayed, and counts as that day."""
        before: Array = np.maximum((last_day or 0) - read.to_numpy(), 0.0)
        return before

    def query(self, cells: SqlCells, fill: float | None) -> str:
        return cells.days_before_last(self.name, fill)

    def terms(self, values: Array) -> Iterator[Term]:
        yield Term(self.name, values, " days ago")

    def exported(self, values: Array) -> tuple[str, pa.Array]:
        return f"{self.name}_days_ago", pa.array(values)

    def treatment(self, shaping: str) -> str:
        return f"as days before the last date, {shaping}".removesuffix(", as they are")


class Category(Number, frozen=True, tag="category"):
    levels: list[str] = []  # the commonest first; the index after the last is for all others

    adds_up = False
    has_levels = True

    @property
    def yes(self) -> int | None:
        """Give the index of "yes", if that and "no" are the only answers."""
        if not is_yes_or_no([level for level in self.levels if level != EMPTY]):
            return None
        return next((i for i, level in enumerate(self.levels) if level.casefold() in YES), None)

    def level(self, index: int) -> str:
        return self.levels[index] if index < len(self.levels) else RARE

    def read(self, cells: Cells) -> Parsed:
        """A level has no number yet, so this gives only where the cell is empty."""
        return Parsed(np.where(mask(cells.levels(self.name).is_null()), np.nan, 0.0))

    def read_to_describe(self, cells: Cells, rows: int) -> pa.Array:
        return cells.levels(self.name)

    def as_numbers(self, read: pa.ChunkedArray, last_day: int | None) -> Array:
        are_answers = self.yes is not None
        indices: dict[str, int] = {}
        for index, level in enumerate(self.levels):
            indices.setdefault(level_key(level, are_answers), index)
        encoded = read.combine_chunks().fill_null(EMPTY).dictionary_encode()
        keys = (level_key(spelling, are_answers) for spelling in encoded.dictionary.to_pylist())
        found = np.array([indices.get(key, len(self.levels)) for key in keys], float)
        values: Array = found[encoded.indices.to_numpy()]
        return values

    def query(self, cells: SqlCells, fill: float | None) -> str:
        return cells.index_of_level(self)

    def for_mean(self, values: Array) -> Array:
        """A yes counts as 1, and any other level as 0."""
        return np.where(values == self.yes, 1.0, 0.0)

    def terms(self, values: Array) -> Iterator[Term]:
        for index, level in enumerate(self.levels):
            yield Term(self.name, np.where(values == index, 1.0, 0.0), level=level)

    def exported(self, values: Array) -> tuple[str, pa.Array]:
        return self.name, pa.array([*self.levels, RARE]).take(values.astype(np.intp))


Field = Number | Date | Category
KINDS: dict[Kind, type[Field]] = {"number": Number, "date": Date, "category": Category}
