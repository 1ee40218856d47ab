"""An Arrow table's schema and cells as plain columns, with pandas' index and periods."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.read.names import distinct, name_key

MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split()
MONTHS_IN = {"Y": 12, "A": 12, "Q": 3, "M": 1}
EPOCH = np.datetime64("1970-01-01")
WEEK_ZERO = np.datetime64("1969-12-22")  # of the weeks that end on a Sunday
# Where NumPy names a unit otherwise than some version of pandas.
UNITS = {"min": "m", "T": "m", "H": "h", "S": "s", "L": "ms", "U": "us", "N": "ns"}

SECONDS_A_DAY = 86_400.0
UNNAMED_INDEX = "index"


def frequency(field: pa.Field) -> str | None:
    """A period is a type once pandas has registered it, and until then a note on a number."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return str(field.type.freq)
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None


def first_days(periods: pa.Array, frequency: str) -> pa.Array:
    """Give the day on which each period begins. A frequency such as Q-MAR names where years end."""
    counts = periods.cast(pa.int64()).fill_null(0).to_numpy()
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit in MONTHS_IN:
        early = MONTHS.index("DEC") - MONTHS.index(end or "DEC")
        starts = (counts * MONTHS_IN[unit] - early).astype("datetime64[M]")
    elif unit == "W":
        starts = WEEK_ZERO + (counts * len(WEEKDAYS) + WEEKDAYS.index(end)).astype("timedelta64[D]")
    elif unit == "B":
        starts = np.busday_offset(EPOCH, np.asarray(counts, np.int64))
    else:
        starts = counts.astype(f"datetime64[{UNITS.get(unit, unit)}]")
    empty = periods.is_null().to_numpy(zero_copy_only=False)
    return pa.array(starts.astype("datetime64[D]"), mask=empty)


def _storage(kind: pa.DataType) -> pa.DataType:
    return kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind


def _spelled(column: pa.Array) -> pa.Array:
    cells = [cell.hex() if isinstance(cell, bytes) else str(cell) for cell in column.to_pylist()]
    return pa.array(cells, pa.string(), mask=column.is_null().to_numpy(zero_copy_only=False))


def plain(column: pa.Array) -> pa.Array:
    """Give the column as numbers, dates or plain text."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return _spelled(column)
    if pa.types.is_dictionary(kind):
        return plain(column.dictionary).take(column.indices)
    if pa.types.is_duration(kind):
        return pc.divide(column.cast(pa.duration("s"), safe=False).cast(pa.int64()), SECONDS_A_DAY)
    if pa.types.is_timestamp(kind):
        return pc.local_timestamp(column)
    if pa.types.is_float16(kind):
        return column.cast(pa.float64())
    if pa.types.is_decimal(kind) or (pa.types.is_primitive(kind) and kind != pa.null()):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # such as ids of raw bytes
        return _spelled(column)


@dataclass(frozen=True)
class Stored:
    name: str
    field: pa.Field
    namesakes: int  # fields of the same name before this one

    def cells(self, batch: pa.RecordBatch, start: int) -> pa.Array:
        column = batch.column(batch.schema.get_all_field_indices(self.field.name)[self.namesakes])
        if period := frequency(self.field):
            return first_days(column, period)
        return plain(column)


@dataclass(frozen=True)
class RangeIndex:
    """A pandas RangeIndex, of which only the ends and the step are stored."""

    name: str
    numbers: range

    def cells(self, batch: pa.RecordBatch, start: int) -> pa.Array:
        numbers = self.numbers[start : start + len(batch)]
        return pa.array(np.arange(numbers.start, numbers.stop, numbers.step))


@dataclass(frozen=True)
class Constant:
    name: str
    text: str | None

    def cells(self, batch: pa.RecordBatch, start: int) -> pa.Array:
        return pa.repeat(pa.scalar(self.text, pa.string()), len(batch))


# `cells(batch, start)` gives a column's plain cells in the batch that begins at row `start`.
ArrowColumn = Stored | RangeIndex | Constant


class ArrowLayout:
    """A table's columns, without lists and structs. A name in `asked` stays as it is stored."""

    def __init__(self, schema: pa.Schema, rows: int, asked: list[str]) -> None:
        self.columns: list[ArrowColumn] = []
        seen = Counter[str]()
        for field in schema:
            if not pa.types.is_nested(_storage(field.type)):
                self.columns.append(Stored(field.name, field, seen[field.name]))
            seen[field.name] += 1
        self._index: int | None = None
        levels = (schema.pandas_metadata or {}).get("index_columns", [])
        if len(levels) == 1 and isinstance(levels[0], dict):
            self._index = self._range_index(levels[0], rows)
        elif len(levels) == 1:
            self._index = self._stored_index(levels[0], asked)

    @property
    def names(self) -> list[str]:
        return distinct([column.name for column in self.columns])

    @property
    def zones(self) -> dict[int, str]:
        """Map each column of timestamps with a named time zone to that zone."""
        types = {j: c.field.type for j, c in enumerate(self.columns) if isinstance(c, Stored)}
        zones = {j: kind.tz for j, kind in types.items() if pa.types.is_timestamp(kind)}
        named = {j: "UTC" if zone == "+00:00" else zone for j, zone in zones.items() if zone}
        return {j: zone for j, zone in named.items() if zone[0].isalpha()}

    @property
    def key(self) -> str | None:
        """Give the column that was the pandas index, unless that had several levels."""
        return None if self._index is None else self.names[self._index]

    def _place(self, name: str) -> int | None:
        keys = [name_key(column.name) for column in self.columns]
        return keys.index(name_key(name)) if name_key(name) in keys else None

    def add(self, column: ArrowColumn) -> None:
        """Add a column, unless there is one of that name."""
        if self._place(column.name) is None:
            self.columns.append(column)

    def _range_index(self, about: dict[str, Any], rows: int) -> int | None:
        numbers = range(about["start"], about["stop"], about["step"])
        # The note on a range outlives a filter that another program has applied.
        if about["name"] is None or len(numbers) != rows:
            return None
        self.add(RangeIndex(str(about["name"]), numbers))
        return self._place(str(about["name"]))

    def _stored_index(self, name: str, asked: list[str]) -> int | None:
        at = self._place(name)
        unnamed = name == "__index_level_0__" and name not in asked
        if at is not None and unnamed and self._place(UNNAMED_INDEX) is None:
            self.columns[at] = replace(self.columns[at], name=UNNAMED_INDEX)
        return at
