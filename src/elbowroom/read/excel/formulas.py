"""Formulas that a program wrote into an .xlsx file and no spreadsheet has calculated."""

import re
from pathlib import Path

from elbowroom.errors import UserError, counted
from elbowroom.read.excel import xlsx

# A formula cell's attributes, its result's tag and its result.
_FORMULA = re.compile(rb"<c\b([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(<v\b[^>]*>([^<\s]*))?")


def _awaits_calculation(path: Path) -> bool:
    settings = xlsx.part(path, xlsx.WORKBOOK).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")


def _uncalculated(path: Path, sheet: str) -> list[bytes]:
    """The attributes of each formula cell without a result."""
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


def check(path: Path, sheet: str, shown: str) -> None:
    if cells := _uncalculated(path, sheet):
        place = re.search(rb' r="(\w+)"', cells[0])
        where = f", first in cell {place[1].decode()}" if place else ""
        raise UserError(
            f"{shown} has {counted(len(cells), 'formula')} that no spreadsheet ever calculated"
            f"{where}. Open the workbook in Excel or LibreOffice, recalculate it and save it."
        )
