"""Refusing a workbook that would not fit in memory: sheets are read whole and dense."""

import re
import struct
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from elbowroom.errors import UserError, quoted
from elbowroom.read.excel import xlsx

GIB = 2**30
MOST_UNPACKED = GIB
MOST_CELLS = 50_000_000

_BEYOND_Z = re.compile(rb' r="[A-Z][A-Z]')
_FILLED = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<[^/]')
# An .xlsb sheet's record of its first and last row, and its first and last column.
_DECLARED = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)


def _too_large(place: str, reach: str) -> UserError:
    return UserError(
        f"{place} reaches to {reach}. "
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


def check(path: Path) -> None:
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
