"""Reading CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from elbowroom.errors import UserError, quoted
from elbowroom.read import header
from elbowroom.read.names import distinct
from elbowroom.read.sheet import Chunk, Sheet
from elbowroom.read.source import LONGEST_CELL, Batch, check_width, first, holds
from elbowroom.read.textfile import TextFile

BLOCK = 2**22
SEPARATORS = "\t;|,"
MOST_REPEATS = 500  # Arrow's regular expressions limit a counted repeat


def _is_aligned(head: str) -> bool:
    """Whether spaces part every line into as many columns, some of them figures."""
    rows = [line.split() for line in head.splitlines()[: header.HEAD_ROWS] if line.strip()]
    widths = {len(row) for row in rows}
    return len(widths) == 1 and widths != {1} and all(row[-1][-1].isdigit() for row in rows[1:])


class Text(Sheet):
    def __init__(self, path: Path, encoding: str | None, wanted: list[str], scratch: Path) -> None:
        self.name, self.file = path.as_posix(), TextFile(path, encoding, scratch)
        if self.file.recoded:
            self.how = f"encoding {self.file.encoding}"
        head = self.file.head()
        if not head.strip():
            raise UserError(f"{path} is empty. It needs a header and a row for each customer.")
        self._find_header(head, wanted)
        if len(self.columns) == 1 and _is_aligned(head):
            self.file.separate_by_tabs()
            self._find_header(self.file.head(), wanted)

    def _unclosed(self, row: int) -> UserError:
        return UserError(
            f"{self.name}, row {row}: a cell is over {LONGEST_CELL:,} bytes long, or a quote is "
            "never closed. Shorten the cell or close the quote."
        )

    def _find_header(self, head: str, wanted: list[str]) -> None:
        """Take the separator under which a header fits the wanted names, and the rows below."""
        options, failed_at, lines = [], None, io.StringIO(head, newline="")
        for separator in SEPARATORS:
            lines.seek(0)
            reader = csv.reader(lines, delimiter=separator)
            rows, ends = [], []
            try:
                for row in islice(reader, header.HEAD_ROWS):
                    rows.append(row)
                    ends.append(reader.line_num)
            except csv.Error:
                failed_at = len(rows) + 1
            if rows:
                check_width(self.name, max(map(len, rows[:2])))
                at, hits = header.find(rows, wanted)
                widths = Counter(len(row) for row in rows[at:] if len(row) > 1)
                [(width, count)] = widths.most_common(1) or [(1, 0)]
                even_rows = count if len(rows[at]) > 1 else 0
                fit = (hits, even_rows, len(rows[at]))
                options.append((fit, separator, rows[at], at, ends[at], width))
        if not options:
            raise self._unclosed(failed_at or 1)
        _, self.separator, row, self.at, self.skip, width = max(options, key=lambda o: o[0])
        check_width(self.name, len(row))
        self.header_row, self.columns = row, distinct(row)
        self.width = max(width, len(row)) if len(row) > 1 else 1  # rows may end in a separator
        self.spaced = len(row) > 1 and all(name.startswith(" ") for name in row[1:])
        self.headers = [name.removeprefix(" ") for name in row] if self.spaced else row
        self.comma_separated = self.separator == "," or len(row) == 1

    def _spilt(self, row: int, cell: str) -> UserError:
        return UserError(
            f"{self.name}, row {row}: {quoted(cell)} stands beyond the header's last column. "
            f"Name that column, or put cells that hold {self.separator!r} in quotes."
        )

    def _swallowing(self, column: pa.Array) -> int | None:
        """Give a cell that holds what looks like a further row: enough separators, and a number."""
        if not holds(column, b"\n"):
            return None
        cut, count = re.escape(self.separator), min(max(len(self.columns) - 1, 1), MOST_REPEATS)
        wide = pc.match_substring_regex(column, rf"\n([^{cut}\n]*{cut}){{{count}}}")
        numeric = pc.match_substring_regex(column, rf"(?m)\n.*{cut}-?\d[\d.,]*({cut}|\r?$)")
        return first(pc.and_(wide, numeric))

    def checked(self, batch: Batch) -> list[Batch]:
        for index, name in enumerate(self.columns):
            if (at := self._swallowing(batch.column(index))) is not None:
                raise batch.error(
                    at, name, "a quote opens here and swallows the next rows. Close it."
                )
        for index in range(len(self.columns), self.width):
            column = batch.column(index)
            if (at := first(pc.match_substring_regex(column, r"\S"))) is not None:
                raise self._spilt(batch.rows[at], column[at].as_py())
        return super().checked(batch)

    def _fitted(self, row: int, text: str) -> list[str | None]:
        """Give a row with too few or too many cells, as a spreadsheet would show it."""
        try:
            cells = next(csv.reader([text], delimiter=self.separator), [])
        except csv.Error:
            raise self._unclosed(row) from None
        if len(cells) < self.width and text.count('"') % 2 and "\n" in text.strip():
            raise self._unclosed(row)
        if extra := [cell for cell in cells[self.width :] if cell.strip()]:
            raise self._spilt(row, extra[0])
        return [cell or None for cell in (cells + [""] * self.width)[: self.width]]

    def _with_ragged(self, chunk: Chunk, ragged: dict[int, str]) -> Chunk:
        cells, rows = chunk
        fitted = [self._fitted(row, text) for row, text in ragged.items()]
        extra = pa.record_batch(list(zip(*fitted, strict=True)), schema=cells.schema)
        rows = np.r_[rows, list(ragged)]
        order = rows.argsort()
        return pa.concat_batches([cells, extra]).take(order), rows[order]

    def chunks(self) -> Iterator[Chunk]:
        schema = pa.schema([(str(index), pa.string()) for index in range(self.width)])
        ragged: dict[int, str] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number - self.skip + self.at + 1] = row.text
            return "skip"

        start = self.at + 2
        try:
            reader = pa.csv.open_csv(
                self.file.stream(),
                pa.csv.ReadOptions(
                    use_threads=False,
                    block_size=BLOCK,
                    skip_rows=self.skip,
                    column_names=schema.names,
                ),
                pa.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pa.csv.ConvertOptions(
                    column_types=schema, null_values=[""], strings_can_be_null=True
                ),
            )
            for cells in reader:
                if self.spaced:  # the space belongs to the separator, not to an id
                    cells = pa.record_batch(
                        [pc.utf8_ltrim(column, " ") for column in cells.columns], schema=schema
                    )
                rows = np.arange(start, start + len(cells) + len(ragged))
                rows = rows[~np.isin(rows, list(ragged))][: len(cells)] if ragged else rows
                start = int(rows[-1]) + 1 if len(rows) else start
                due = {row: ragged.pop(row) for row in list(ragged) if row < start}
                yield self._with_ragged((cells, rows), due) if due else (cells, rows)
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise self.file.not_text() from None
            if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
                raise self._unclosed(start) from None
        if ragged:
            nothing = pa.RecordBatch.from_pylist([], schema), np.arange(0)
            yield self._with_ragged(nothing, ragged)
