"""What every reader gives, and what it says of a file with the wrong ending."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.errors import BadCell, UserError

MOST_COLUMNS = 5000
LONGEST_CELL = 100_000
PART_ROWS = 2**17
HEAD_ROWS = 2000

# By a file's first bytes: the endings that suit it, what it is, and the remedy.
KINDS = [
    (
        rb"PK\x03\x04",
        ".xlsx .xlsm .xlsb .ods .xls .zip",
        "a workbook or a zip archive",
        "Give a workbook the ending .xlsx, or an archive .zip.",
    ),
    (rb"\xd0\xcf\x11\xe0", ".xls .xlsx .xlsm .xlsb .ods", "a workbook", "Give it the ending .xls."),
    (rb"PAR1", ".parquet .pq", "a Parquet file", "Give it the ending .parquet."),
    (rb"\x1f\x8b", ".gz", "packed with gzip", "Unpack it, or give a CSV file the ending .csv.gz."),
    (
        rb"(?i)(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<[!?a-z][^>]*>\s*<|MIME-Version)",
        "",
        "an HTML or XML page",
        "Open it in a spreadsheet program and save it as .xlsx.",
    ),
    (
        rb"[^\x01-\x08\x0e-\x19]+\Z",
        ".csv .tsv .txt",
        "plain text",
        "Give it the ending .csv.",
    ),
]


@dataclass(frozen=True)
class Batch:
    """Cells in columns named "0", "1" …

    Beside "0", a workbook's true numbers are in "0#", and the currencies of their formats in "0$".
    """

    file: str
    cells: pa.RecordBatch
    rows: Array  # each row's number in its file
    before: int  # rows of data before this batch
    unmatched: dict[str, Array] = field(default_factory=dict)  # the rows that a side table lacks

    def column(self, index: int) -> pa.Array:
        return self.cells.column(str(index))

    def typed(self, index: int) -> pa.Array | None:
        return self._beside(f"{index}#")

    def currencies(self, index: int) -> pa.Array | None:
        return self._beside(f"{index}$")

    def _beside(self, name: str) -> pa.Array | None:
        return self.cells.column(name) if self.cells.schema.get_field_index(name) >= 0 else None

    def text(self, index: int) -> pa.Array:
        """Give the cells as text. A whole number has no decimals, however it is stored."""
        column = self.column(index)
        if pa.types.is_decimal(column.type):
            text = pc.replace_substring_regex(column.cast(pa.string()), r"^0E.*", "0")
            return pc.replace_substring_regex(text, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
            whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
            integers = pc.if_else(whole, column, None).cast(pa.int64(), safe=False)
            return pc.coalesce(integers.cast(pa.string()), column.cast(pa.string()))
        return column.cast(pa.string())

    def error(self, at: int, column: str, problem: str) -> UserError:
        return BadCell(self.file, self.rows[at], column, problem)


Piece = Callable[[], Iterable[Batch]]


class Source(ABC):
    name: str
    columns: list[str]
    headers: list[str]  # as the file spells them, before `names.distinct` tidies them
    zones: dict[int, str] = {}  # of the columns of timestamps that have one
    how: str = ""  # what had to be recognised, for the user to check
    key: str | None = None  # the column that the file itself marks as naming its rows
    comma_separated = False
    portable = False  # pieces can be read on another machine
    may_overlap = False  # a row may stand in several of its files
    typed = False  # a program's table, which holds no headings or totals

    @property
    def own_columns(self) -> int:
        """Count the columns that stand in the file itself."""
        return len(self.columns)

    @abstractmethod
    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        """Give units of work in the file's order, whose batches hold the wanted columns."""

    def batches(self, wanted: list[int]) -> Iterator[Batch]:
        return (batch for piece in self.pieces(wanted) for batch in piece())

    @cached_property
    def head(self) -> Batch | None:
        """Give a copy of the first rows of every column."""
        for batch in self.batches(list(range(len(self.columns)))):
            rows = batch.rows[:HEAD_ROWS]
            return Batch(batch.file, batch.cells.take(np.arange(len(rows))), rows, 0)
        return None


def check_width(name: str, width: int) -> None:
    if width > MOST_COLUMNS:
        raise UserError(
            f"{name} has {width:,} columns. The limit is {MOST_COLUMNS:,}: remove some."
        )


def content(text: pa.Array) -> bytes:
    """Give a text column's bytes, and perhaps those of the array that it is a slice of."""
    data = text.buffers()[2]
    return bytes(data) if data else b""


def holds(text: pa.Array, *marks: bytes) -> bool:
    """Whether a mark may occur: a far quicker look than a search of each cell."""
    whole = content(text)
    return any(mark[-1:] in whole and mark in whole for mark in marks)


def has_words(text: pa.Array) -> bool:
    """Whether a letter may occur."""
    return bool(np.frombuffer(content(text), np.uint8).max(initial=0) >= ord("A"))


def first(mask: pa.Array) -> int | None:
    """Find where a condition first holds."""
    return int(pc.index(mask, True).as_py()) if mask.true_count else None


def explained(path: Path, expected: str, otherwise: str) -> UserError:
    """Give the error for an unreadable file: what it is if not `expected`, or else `otherwise`."""
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")  # so that UTF-16 looks like other text
    for pattern, endings, kind, remedy in KINDS:
        if re.match(pattern, start):
            if path.suffix.lower() in endings.split():
                break
            return UserError(f"{path} is not {expected} but {kind}. {remedy}")
    return UserError(otherwise)
