"""What one column of a new file holds, and how it goes with another."""

import unicodedata
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE
from elbowroom.data.lines.counting import CROWDED
from elbowroom.infer.names import Name, is_named, says
from elbowroom.read import dates, numbers
from elbowroom.read.cells import as_levels, id_keys, mask, matches
from elbowroom.read.kinds import kind_of

NEARLY_ALL = 0.97
MOST_GROUPS = 30  # values of a column that is worth a breakdown
USUAL_QUANTITY = 25  # the median of a column of quantities is below this
COMPARED_ROWS = 200_000


class Column:
    def __init__(self, name: str, text: pa.Array) -> None:
        self.name, self.text, self.rows = name, text, len(text)
        self.cells, self.kind = as_levels(text), kind_of(name, text)

    def is_named(self, *kinds: Name) -> bool:
        return is_named(self.name, *kinds)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return id_keys(self.cells).dictionary_encode()

    @cached_property
    def codes(self) -> Array:
        """Give each row's index among the distinct values, or -1."""
        codes: Array = self._encoded.indices.fill_null(-1).to_numpy()
        return codes

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0])

    @cached_property
    def levels(self) -> list[str]:
        return [unicodedata.normalize("NFC", each) for each in self._encoded.dictionary.to_pylist()]

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @cached_property
    def filled(self) -> int:
        return int(self.counts.sum())

    @property
    def unique(self) -> bool:
        return self.distinct == self.filled

    @property
    def few(self) -> bool:
        return 1 < self.distinct <= min(MOST_GROUPS, self.filled / 2)

    def share(self, pattern: str) -> float:
        """Give the share of the distinct values that match."""
        values = self._encoded.dictionary
        return float(matches(values, pattern).true_count / max(len(values), 1))

    def matching(self, vocabulary: str) -> list[str]:
        """Give the values that are, as a whole, in the vocabulary."""
        if self.distinct > MOST_GROUPS:
            values = self._encoded.dictionary
            return list(values.filter(matches(values, f"(?i)^({vocabulary})$")).to_pylist())
        return [level for level in self.levels if says(level, vocabulary)]

    def having(self, levels: list[str]) -> Array:
        """Say which rows have one of these values."""
        if ANY_VALUE in levels:
            return self.codes >= 0
        wanted = pc.is_in(self._encoded.dictionary, id_keys(pa.array(levels, pa.string())))
        return np.isin(self.codes, np.flatnonzero(mask(wanted)))

    @cached_property
    def crowd(self) -> str | None:
        """Give the value with far more rows than any other."""
        if self.distinct < 2 or self.counts.max() <= CROWDED * np.partition(self.counts, -2)[-2]:
            return None
        return self.levels[self.counts.argmax()]

    @cached_property
    def numbers(self) -> Array | None:
        """Give a value or NaN for each row, if this is a column of numbers."""
        if self.kind != "number" or not self.filled:
            return None
        readings = (numbers.parse(self.text, mark) for mark in numbers.MARKS)
        values = next(readings).values
        if np.isnan(values).sum() > self.cells.null_count:
            best, other = sorted([values, next(readings).values], key=lambda v: np.isnan(v).sum())
            values = np.where(np.isnan(best), other, best)  # the files of a folder may differ
        return np.where(np.isinf(values), np.nan, values)

    @cached_property
    def figures(self) -> Array:
        """Give the numbers that are there."""
        return np.empty(0) if self.numbers is None else self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def amounts(self) -> Array:
        """Give a number for each row, and 0 where there is none."""
        return np.zeros(self.rows) if self.numbers is None else np.nan_to_num(self.numbers)

    @cached_property
    def is_small(self) -> bool:
        """Say whether it holds small whole numbers, as a quantity or a rating does."""
        return not self.fractional and bool(np.median(np.abs(self.figures)) < USUAL_QUANTITY)

    @cached_property
    def coded(self) -> bool:
        """Say whether it holds ids with digits in them, and not names or addresses."""
        return self.share(r"\d") > NEARLY_ALL and not self.email

    @cached_property
    def is_personal(self) -> bool:
        """Say whether it may identify people, so that none of its values may go in git."""
        return self.email or self.is_named("customer", "party", "person")

    @cached_property
    def sum(self) -> float:
        return float(self.figures.sum())

    @cached_property
    def fractional(self) -> bool:
        return bool((self.figures % 1).any())

    @cached_property
    def bare(self) -> bool:
        """Say whether it holds digits alone, as a key does and an amount need not."""
        return not self.fractional and self.share(r"^[+-]?\d+$") >= NEARLY_ALL

    @cached_property
    def padded(self) -> bool:
        """Say whether it has values like 007."""
        return self.share(r"^0\d+$") > 0

    @cached_property
    def email(self) -> bool:
        return self.share(r"^\S+@\S+\.\S+$") > 0.8

    @cached_property
    def clock(self) -> bool:
        """Say whether it holds times of day."""
        return self.share(r"^\d\d?:\d\d") > 0.8

    @property
    def dated(self) -> bool:
        return self.kind == "date"

    @cached_property
    def days(self) -> "Column":
        """Give the dates without their times."""
        return Column(self.name, dates.without_times(self.cells))

    @cached_property
    def counting(self) -> bool:
        """Say whether it numbers the rows."""
        values = np.sort(self.figures) if len(self.figures) > 100 else self.figures
        return len(values) > 3 and bool((np.diff(values) == 1).all())

    def _repeats(self, other: "Column") -> tuple[Array, Array]:
        """Say which rows that repeat a value here do so in the other, and give its codes."""
        both = np.flatnonzero((self.codes >= 0) & (other.codes >= 0))[:COMPARED_ROWS]
        ours, theirs = self.codes[both], other.codes[both]
        first = np.zeros(self.distinct, int)
        first[ours[::-1]] = np.arange(len(both))[::-1]
        later = first[ours] != np.arange(len(both))
        return (theirs[first[ours]] == theirs)[later], theirs

    def agreement(self, other: "Column") -> float | None:
        """Say how often rows that are alike here are alike in the other, beyond chance.

        It is None if too few rows are alike to tell.
        """
        agreeing, theirs = self._repeats(other)
        if len(agreeing) < 3:
            return None
        chance = float(np.square(np.bincount(theirs) / len(theirs)).sum())
        return None if chance > NEARLY_ALL else (float(agreeing.mean()) - chance) / (1 - chance)

    def determines(self, other: "Column") -> bool:
        return (self.agreement(other) or 0) >= NEARLY_ALL

    def fixes(self, other: "Column") -> bool:
        """Whether each value here has one value there, be it by chance or for want of a second."""
        agreeing, _ = self._repeats(other)
        return not len(agreeing) or bool(agreeing.mean() >= NEARLY_ALL)
