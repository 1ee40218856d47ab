"""Excel workbooks."""

import math
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from elbowroom.errors import UserError, quoted
from elbowroom.read import header, merged
from elbowroom.read.grid import Chunk, Grid
from elbowroom.read.source import PART_ROWS, check_width

MOST_UNPACKED = 2**30
MOST_CELLS = 50_000_000


def _check_size(path: Path) -> None:
    """Sheets are read whole and dense, so their size is checked first."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MOST_UNPACKED:
            raise UserError(
                f"{path} unpacks to {unpacked / 2**30:.1f} GiB. The limit is "
                f"{MOST_UNPACKED >> 30} GiB: save the sheet as CSV."
            )
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            width = sum((c - 64) * 26**i for i, c in enumerate(corner[1][::-1])) if corner else 0
            if corner and width * int(corner[2]) > MOST_CELLS:
                raise UserError(
                    f"{path} has a sheet that reaches to cell {(corner[1] + corner[2]).decode()}. "
                    f"The limit is {MOST_CELLS:,} cells: delete stray cells, or save it as CSV."
                )


def _text(cell: Any) -> str:
    return str(int(cell) if type(cell) is float and cell.is_integer() else cell)


def _head(sheet: Any) -> list[list[str]]:
    rows = [list(map(_text, row)) for row in sheet.to_python(False, header.HEAD_ROWS)]
    merged.join_header(rows, sheet.merged_cell_ranges or [])
    return rows


class Workbook(Grid):
    def __init__(self, path: Path, sheet: str | None, wanted: list[str]) -> None:
        try:
            _check_size(path)
            with CalamineWorkbook.from_path(path) as book:
                self.sheet = self._choose(path, book, sheet, wanted)
        except (zipfile.BadZipFile, CalamineError):
            raise UserError(
                f"{path} is damaged, has a password or is no workbook. Save it again as .xlsx."
            ) from None
        self.name = f"{path}, sheet {quoted(self.sheet.name)}"
        rows = _head(self.sheet)
        if not rows:
            raise UserError(f"{self.name} is empty. Name the sheet with the data in data.sheet.")
        self.at = header.find(rows, wanted)[0]
        self.header_row = rows[self.at][self.sheet.start[1] :]
        check_width(self.name, len(self.header_row))
        self.columns = header.names(self.header_row)

    def _choose(self, path: Path, book: Any, sheet: str | None, wanted: list[str]) -> Any:
        """The named sheet; else the one with the wanted columns; else the fullest of numbers."""
        listed = ", ".join(map(quoted, book.sheet_names))
        if sheet:
            for name in book.sheet_names:
                if header.key(name) == header.key(sheet):
                    return book.get_sheet_by_name(name, load_merged_cells=True)
            raise UserError(
                f"{path} has no sheet {quoted(sheet)}. Set data.sheet to one of: {listed}."
            )
        ranked = []
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                found = book.get_sheet_by_name(about.name, load_merged_cells=True)
                rows = _head(found)
                numbers = sum(header.is_number(cell) for row in rows for cell in row)
                fit = header.find(rows, wanted)[1], about.visible == SheetVisibleEnum.Visible
                ranked.append((fit, numbers * found.height / (len(rows) or 1), found))
        ranked.sort(key=lambda entry: entry[:2], reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0] and ranked[0][0][0] >= len(wanted) > 0:
            both = " and ".join(quoted(entry[2].name) for entry in ranked[:2])
            raise UserError(f"{path}: the sheets {both} both have the columns. Set data.sheet.")
        if not ranked:
            raise UserError(f"{path} has no sheet of cells. Save the table in one.")
        return ranked[0][2]

    def chunks(self) -> Iterator[Chunk]:
        start, left = self.at + 1, self.sheet.start[1]
        continued = merged.continued(self.sheet.merged_cell_ranges or [], start, self.sheet.end[0])
        rest = islice(self.sheet.iter_rows(), start, None)
        above = [None] * len(self.columns)  # the last row of the chunk before
        while rows := list(islice(rest, max(1000, 8 * PART_ROWS // len(self.columns)))):
            cells = {}
            for index, column in enumerate(zip(*rows, strict=True)):
                texts: list[Any] = [_text(cell) or None for cell in column]
                numbers = [cell if type(cell) in (float, int) else None for cell in column]
                # A merged id or date holds for each of its rows; an amount must not count twice.
                for at in (row - start for row in continued.get(left + index, [])):
                    if 0 <= at < len(rows):
                        texts[at], numbers[at] = texts[at - 1] if at else above[index], math.nan
                cells[str(index)], above[index] = pa.array(texts, pa.string()), texts[-1]
                cells[f"{index}#"] = pa.array(numbers, pa.float64())
            yield pa.record_batch(cells), np.arange(start + 1, start + 1 + len(rows))
            start += len(rows)
