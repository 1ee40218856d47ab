"""Excel and OpenDocument workbooks."""

import math
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from elbowroom.errors import UserError, quoted
from elbowroom.read import header
from elbowroom.read.excel import formats, merged, refusals
from elbowroom.read.names import distinct, name_key
from elbowroom.read.numbers import is_number
from elbowroom.read.sheet import Chunk, Sheet
from elbowroom.read.source import PART_ROWS, check_width, explained

FEWEST_CHUNK_ROWS = 1000
CHUNK_CELLS = 8 * PART_ROWS
DAMAGE = (
    BadZipFile,
    CalamineError,
    EOFError,
    KeyError,
    NotImplementedError,
    ParseError,
    zlib.error,
)


def _text(cell: Any) -> str:
    return str(int(cell) if type(cell) is float and cell.is_integer() else cell)


def _apply(
    own: dict[int, formats.Format], start: int, texts: list[Any], numbers: list[Any]
) -> pa.Array:
    """Pad the texts of a column's rows from `start` on, and give each number's currency."""
    currencies: list[str | None] = [None] * len(numbers)
    for at, number in enumerate(numbers):
        if number is not None and (found := own.get(start + at)):
            currencies[at] = found.currency
            texts[at] = formats.shown(texts[at], found.padding) if found.padding else texts[at]
    return pa.array(currencies, pa.string())


def _is_open_document(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return "content.xml" in archive.namelist()


class Workbook(Sheet):
    def __init__(self, path: Path, sheet: str | None, wanted: list[str]) -> None:
        try:
            refusals.refuse_oversized(path)
            self.has_merges = not _is_open_document(path)  # calamine cannot give them there
            # Given no path, calamine goes by the content: exports often have the wrong ending.
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                self.sheet = self._choose(path, book, sheet, wanted)
            self.name = f"{path.as_posix()}, sheet {quoted(self.sheet.name)}"
            refusals.refuse_uncalculated(path, self.sheet.name, self.name)
            self.formats = formats.of_cells(path, self.sheet.name)
        except DAMAGE:
            raise explained(
                path,
                "a workbook",
                f"{path} is damaged, too large, has a password or is no workbook. "
                "Save it again as .xlsx.",
            ) from None
        rows = self._head(self.sheet)
        if not rows:
            raise UserError(f"{self.name} is empty. Name the sheet with the data in data.sheet.")
        self.at = header.find(rows, wanted)[0]
        self.header_row = rows[self.at][self.sheet.start[1] :]
        check_width(self.name, len(self.header_row))
        self.headers, self.columns = self.header_row, distinct(self.header_row)

    def _merges(self, sheet: Any) -> list[merged.Merge]:
        return list(sheet.merged_cell_ranges) if self.has_merges else []

    def _head(self, sheet: Any) -> list[list[str]]:
        rows = [list(map(_text, row)) for row in sheet.to_python(False, header.HEAD_ROWS)]
        merged.join_header(rows, self._merges(sheet))
        return rows

    def _choose(self, path: Path, book: Any, sheet: str | None, wanted: list[str]) -> Any:
        """Choose the named sheet, or the one with the wanted columns, or the most numbers."""
        listed = ", ".join(map(quoted, book.sheet_names))
        if sheet:
            for name in book.sheet_names:
                if name_key(name) == name_key(sheet):
                    return book.get_sheet_by_name(name, load_merged_cells=self.has_merges)
            raise UserError(
                f"{path} has no sheet {quoted(sheet)}. Set data.sheet to one of: {listed}."
            )
        ranked = []
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                found = book.get_sheet_by_name(about.name, load_merged_cells=self.has_merges)
                rows = self._head(found)
                numbers = [cell for row in rows for cell in row if is_number(cell)]
                hits = header.find(rows, wanted)[1]
                visible = about.visible == SheetVisibleEnum.Visible
                fullness = len(numbers) * found.height / (len(rows) or 1)
                ranked.append(((hits, visible), fullness, found))
        if not ranked:
            raise UserError(f"{path} has no sheet of cells. Save the table in one.")
        ranked.sort(key=lambda entry: entry[:2], reverse=True)
        (hits, visible), _, best = ranked[0]
        tied = [found.name for fit, _, found in ranked if fit == (hits, visible)]
        if wanted and hits >= len(wanted) and len(tied) > 1:
            both = " and ".join(map(quoted, tied[:2]))
            raise UserError(f"{path}: the sheets {both} both have the columns. Set data.sheet.")
        return best

    def chunks(self) -> Iterator[Chunk]:
        start, left = self.at + 1, self.sheet.start[1]
        continued = merged.continued(self._merges(self.sheet), start, self.sheet.end[0])
        rest = islice(self.sheet.iter_rows(), start, None)
        above = [None] * len(self.columns)  # the last row of the chunk before
        size = max(FEWEST_CHUNK_ROWS, CHUNK_CELLS // len(self.columns))
        while rows := list(islice(rest, size)):
            cells = {}
            for index, column in enumerate(zip(*rows, strict=True)):
                texts: list[Any] = [_text(cell) or None for cell in column]
                numbers = [cell if type(cell) in (float, int) else None for cell in column]
                if own := self.formats.get(left + index):
                    cells[f"{index}$"] = _apply(own, start, texts, numbers)
                # A merged id or date holds for each of its rows; an amount must not count twice.
                for at in (row - start for row in continued.get(left + index, [])):
                    if 0 <= at < len(rows):
                        texts[at], numbers[at] = texts[at - 1] if at else above[index], math.nan
                cells[str(index)], above[index] = pa.array(texts, pa.string()), texts[-1]
                cells[f"{index}#"] = pa.array(numbers, pa.float64())
            yield pa.record_batch(cells), np.arange(start + 1, start + 1 + len(rows))
            start += len(rows)
