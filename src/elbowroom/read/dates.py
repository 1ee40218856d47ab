"""Dates as people write them, as days since 1970."""

import re
import threading
from contextlib import suppress
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.errors import quoted
from elbowroom.read.cells import without_blanks
from elbowroom.read.source import Batch, Source, first

EPOCH = date(1970, 1, 1).toordinal()
EXCEL_EPOCH = 25569  # a spreadsheet's number for 1 January 1970
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()

_TIME = r"(T|[\s,_]+)\d{1,2}[:.]\d\d([:\s].*|[aApPZ+-].*)?$"
_surveying = threading.Lock()


def _day(year: str, month: int | str, day: str) -> int | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day)).toordinal() - EPOCH
    return None


def readings(text: str) -> tuple[int | None, int | None]:
    """The day if the text puts the day first, and if it puts the month first."""
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", "", text.strip().lower())
    day = None
    year_first = re.fullmatch(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?", text)
    month = [i for i, name in enumerate(MONTHS, 1) if name in text]
    if found := year_first or re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        day = _day(*found.groups())
    elif found := re.fullmatch(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)", text):
        a, b, year = found.groups()
        return _day(year, b, a), _day(year, a, b)
    elif re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        day = int(text[:5]) - EXCEL_EPOCH
    elif month and (found := re.fullmatch(r"\D*(\d\d?)\D+(\d{4}|\d\d)", text)):
        day = _day(found[2], month[0], found[1])
    return day, day


def days_only(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _TIME, "")


def _spellings(batch: Batch, index: int) -> tuple[list[str], pa.Array]:
    """The distinct dates without their times, and which of them each row has."""
    stamps = batch.text(index).dictionary_encode()
    days = days_only(without_blanks(stamps.dictionary)).dictionary_encode()
    return days.dictionary.to_pylist(), days.indices.take(stamps.indices)


class Dates:
    """Reads a source's date column, settling the order of day and month once a cell needs it."""

    def __init__(self, source: Source, index: int, day_first: bool | None) -> None:
        self.source, self.index, self.chosen = source, index, day_first
        self._day_first: list[bool | None] = []

    def _survey(self) -> bool | None:
        for batch in self.source.batches([self.index]):
            both = [readings(text) for text in _spellings(batch, self.index)[0]]
            lead = sum((b is None) - (a is None) for a, b in both)
            if lead or any((a is None) != (b is None) for a, b in both):
                return lead >= 0
        return self.chosen

    def read(self, batch: Batch, excused: pa.Array) -> pa.Array:
        """Each row's day, or null. `excused` rows may hold anything."""
        column = batch.column(self.index)
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            return column.cast(pa.date32(), safe=False).cast(pa.int32())
        texts, which = _spellings(batch, self.index)
        both = [readings(text) for text in texts]
        if any(a != b for a, b in both):
            with _surveying:
                self._day_first = self._day_first or [self._survey()]
        order = self._day_first[0] if self._day_first else None
        chosen = [a if a == b or order else None if order is None else b for a, b in both]
        days = pa.array(chosen, pa.int32()).take(which)
        at = first(pc.and_not(pc.and_(days.is_null(), which.is_valid()), excused))
        if at is None:
            return days
        a, b = both[which[at].as_py()]
        if a is None and b is None:
            problem = "is not a date. Write it like 2024-12-31."
        elif order is None:
            problem = "may have the day or the month first. Set data.day_first to true or false."
        else:
            problem = (
                f"does not put the {'day' if order else 'month'} first as the others do. "
                "Correct it."
            )
        raise batch.error(
            at, self.source.columns[self.index], f"{quoted(column[at].as_py())} {problem}"
        )
