"""Reading a source's date column, and settling which part of its dates comes first."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.config import Data
from elbowroom.errors import UserError, quoted
from elbowroom.read import dates
from elbowroom.read.cells import matches, without_blanks
from elbowroom.read.dates import ORDERS, Order, Readings
from elbowroom.read.source import Batch, Source

TIGHTER = 2  # how much shorter a period must be, for its reading of the year to win
MONTHS = 12
SURELY_SWAPPED = 8  # distinct dates of each kind, from which their split at the 12th is no chance
_UTC = r":\d\d(\.\d+)? ?(Z|UTC|\+00(:?00)?)$"
_TIME_FORMAT = r"[T\s,_]*%[HITRX].*"

_surveying = threading.Lock()


@dataclass(frozen=True)
class ParsedDates:
    days: pa.Array  # null where there is no date
    wrong: pa.Array | None = None  # the cells that are neither a date nor empty, if any


def _spellings(batch: Batch, index: int) -> tuple[list[str], pa.Array]:
    """Give the distinct dates without their times, and which of them each row has."""
    stamps = batch.text(index).dictionary_encode()
    days = dates.without_times(without_blanks(stamps.dictionary)).dictionary_encode()
    return days.dictionary.to_pylist(), days.indices.take(stamps.indices)


def _span(found: list[Readings], order: Order) -> int:
    """Give the span of the middle four fifths of the dates, so that a stray date has no say."""
    days = sorted(reading[order] for reading in found if order in reading)
    cut = len(days) // 10
    return days[-1 - cut] - days[cut]


def _possible(found: list[Readings], day_first: bool | None) -> list[Order]:
    """Give the orders that read the most dates; then the year where it gives the shorter period."""
    counts = {order: sum(order in reading for reading in found) for order in ORDERS}
    best = [order for order in ORDERS if counts[order] == max(counts.values())]
    if counts[best[0]] < len(found) and "year" not in best:  # the file contradicts itself
        return best[:1]
    others: list[Order] = [order for order in best if order != "year"]
    if not found or "year" not in best or not others:
        return best
    year_first, year_last = _span(found, "year"), min(_span(found, order) for order in others)
    if year_first * TIGHTER < year_last:
        return ["year"]
    return others if year_last * TIGHTER < year_first or day_first is not None else best


def _half_converted(seen: dict[str, Readings]) -> bool:
    """A spreadsheet that expects the other order swaps the dates it can, and leaves the rest."""
    converted = [text for text in seen if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
    left = [found for text, found in seen.items() if re.fullmatch(r"\d\d?\D\d\d?\D\d+", text)]
    return (
        min(len(converted), len(left)) >= SURELY_SWAPPED
        and all(int(text[-2:]) <= MONTHS for text in converted)
        and not any("day" in found and "month" in found for found in left)
    )


class DateColumn:
    def __init__(self, source: Source, index: int, data: Data, trained: Order | None) -> None:
        """`trained` is the order of the training file, for dates that this one leaves open."""
        self.source, self.index, self.day_first = source, index, data.day_first
        self.date_format = data.date_format and re.sub(_TIME_FORMAT, "", data.date_format)
        self.trained = trained
        self._orders: list[Order] = []

    @property
    def order(self) -> Order | None:
        """Say what the dates put first, if any left that open and it has been settled."""
        return self._orders[0] if len(self._orders) == 1 else None

    @cached_property
    def zone(self) -> str | None:
        """Give the zone of a column of timestamps, or UTC where the first cells all say so."""
        cells = self.source.head.text(self.index).drop_null() if self.source.head else None
        in_utc = cells is not None and 0 < matches(cells, _UTC).true_count == len(cells)
        return self.source.zones.get(self.index, "UTC" if in_utc else None)

    def _readings(self, text: str) -> Readings:
        return dates.by_format(text, self.date_format) if self.date_format else dates.readings(text)

    def _survey(self) -> list[Order]:
        seen: dict[str, Readings] = {}
        orders = list(ORDERS)
        for batch in self.source.batches([self.index]):
            texts = _spellings(batch, self.index)[0]
            seen |= {text: self._readings(text) for text in texts if text not in seen}
            found = [reading for reading in seen.values() if reading]
            orders = _possible(found, self.day_first)
            # A shorter period is no proof until the whole file has been seen.
            if sum(all(order in reading for reading in found) for order in ORDERS) <= 1:
                break
        if _half_converted(seen):
            raise UserError(
                f"{self.source.name}, column {quoted(self.source.columns[self.index])}: a "
                "spreadsheet has swapped day and month in the dates up to the 12th, and left the "
                "later ones as text. Use the file as it was exported, before it was opened."
            )
        if orders == ["day", "month"] and self.day_first is not None:
            return ["day" if self.day_first else "month"]
        return [self.trained] if self.trained in orders else orders

    def _settled(self, found: Readings) -> int | None:
        if len(found) < len(ORDERS) or len(set(found.values())) > 1:
            if not found:
                return None
            with _surveying:
                self._orders = self._orders or self._survey()
        days = {found.get(order) for order in self._orders or ORDERS}
        return days.pop() if len(days) == 1 else None

    def complaint(self, batch: Batch, at: int) -> UserError:
        """Make the error for a cell that `read` found wrong."""
        cell = batch.text(self.index)[at : at + 1]
        if self.date_format:
            problem = f"is not a date like {self.date_format!r}. Correct it, or data.date_format."
        elif not self._readings(dates.without_times(cell)[0].as_py()):
            problem = "is not a date. Write it like 2024-12-31, or set data.date_format."
        elif len(self._orders) == 1:
            problem = f"does not put the {self._orders[0]} first as the others do. Correct it."
        elif "year" in self._orders:
            problem = (
                'may have the year first or last. Set data.date_format, such as "%y-%m-%d" or '
                '"%d-%m-%y".'
            )
        else:
            problem = "may have the day or the month first. Set data.day_first to true or false."
        name = self.source.columns[self.index]
        return batch.error(at, name, f"{quoted(cell[0].as_py())} {problem}")

    def read(self, batch: Batch) -> ParsedDates:
        column = batch.column(self.index)
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            return ParsedDates(column.cast(pa.date32(), safe=False).cast(pa.int32()))
        texts, which = _spellings(batch, self.index)
        settled = [self._settled(self._readings(text)) for text in texts]
        days = pa.array(settled, pa.int32()).take(which)
        wrong = pc.and_(days.is_null(), which.is_valid())
        return ParsedDates(days, wrong if wrong.true_count else None)
