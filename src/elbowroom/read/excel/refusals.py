"""Refusing a workbook that would not fit in memory, or whose formulas were never calculated."""

import re
import struct
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from elbowroom.errors import UserError, counted, quoted
from elbowroom.read.excel import xlsx

GIB = 2**30
MOST_UNPACKED = GIB
MOST_CELLS = 50_000_000

_BEYOND_Z = re.compile(rb' r="[A-Z][A-Z]')
_FILLED = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<[^/]')
# An .xlsb sheet's record of its first and last row, and its first and last column.
_DECLARED = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)

# A formula cell's attributes, its result's tag and its result.
_FORMULA = re.compile(rb"<c\b([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(<v\b[^>]*>([^<\s]*))?")


def _too_large(index: str, reach: str) -> UserError:
    return UserError(
        f"{index} reaches to {reach}. "
        f"The limit is {MOST_CELLS:,} cells: delete stray cells, or save it as CSV."
    )


def _check_xlsx(path: Path, sheet: str) -> None:
    """Only cells with content count: the size that a sheet declares includes coloured ones."""
    if not any(map(_BEYOND_Z.search, xlsx.blocks(path, sheet))):
        return  # 26 columns of Excel's million rows are within the limit
    columns: set[bytes] = set()
    height = 0
    for block in xlsx.blocks(path, sheet):
        if cells := _FILLED.findall(block):
            columns.update(letters for letters, _ in cells)
            height = max(height, int(cells[-1][1]))
    last = max(columns, key=xlsx.column_number, default=b"")
    if xlsx.column_number(last) * height > MOST_CELLS:
        raise _too_large(f"{path}, sheet {quoted(sheet)}", f"cell {last.decode()}{height}")


def _check_xlsb(path: Path, archive: ZipFile, name: str) -> None:
    with archive.open(name) as member:
        declared = _DECLARED.search(member.read(xlsx.BLOCK))
    if declared:
        _, bottom, _, right = struct.unpack("<4I", declared[1])
        height, width = bottom + 1, right + 1
        if height * width > MOST_CELLS:
            raise _too_large(f"A sheet of {path}", f"row {height:,} and column {width:,}")


def refuse_oversized(path: Path) -> None:
    if not is_zipfile(path):
        return  # an .xls sheet cannot be that large
    with ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MOST_UNPACKED:
            raise UserError(
                f"{path} unpacks to {unpacked / GIB:.1f} GiB. The limit is "
                f"{MOST_UNPACKED // GIB} GiB: save the sheet as CSV."
            )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/sheet\d+\.bin", name):
                _check_xlsb(path, archive, name)
    for sheet in xlsx.sheets(path):
        _check_xlsx(path, sheet)


def _awaits_calculation(path: Path) -> bool:
    settings = xlsx.part(path, xlsx.WORKBOOK).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")


def _uncalculated(path: Path, sheet: str) -> list[bytes]:
    """Give the attributes of each formula cell without a result."""
    missing, zeros, calculated = [], [], False
    for block in xlsx.blocks(path, sheet):
        if b"<f" not in block:
            continue
        for cell, tag, result in _FORMULA.findall(block):
            if result == b"0":
                zeros.append(cell)
            elif result or (tag and b't="str"' in cell):  # text may be empty
                calculated = True
            else:
                missing.append(cell)
    if missing or calculated:
        return missing
    # XlsxWriter stores 0 for every result, and asks the spreadsheet to calculate on opening.
    return zeros if _awaits_calculation(path) else []


def refuse_uncalculated(path: Path, sheet: str, shown: str) -> None:
    if cells := _uncalculated(path, sheet):
        index = re.search(rb' r="(\w+)"', cells[0])
        where = f", first in cell {index[1].decode()}" if index else ""
        raise UserError(
            f"{shown} has {counted(len(cells), 'formula')} that no spreadsheet ever calculated"
            f"{where}. Open the workbook in Excel or LibreOffice, recalculate it and save it."
        )
