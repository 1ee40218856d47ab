"""Numbers that an .xlsx file shows with leading zeros, as in the formats 00000 and "C"000-00."""

import re
from collections import defaultdict
from pathlib import Path

from elbowroom.read.excel import xlsx

Format = list[str]  # the fixed text before each digit

_FIXED = r'(?:"[^"]*"|\\.|[- ])*'
_PADDING = re.compile(rf"{_FIXED}00(?:{_FIXED}0)*")


def _format(code: str) -> Format | None:
    positive = re.sub(r"^\[\$-\w+\]", "", code).split(";")[0]  # without the locale
    if not _PADDING.fullmatch(positive):
        return None
    return [re.sub(r'"|\\(.)', r"\1", fixed) for fixed in re.findall(rf"({_FIXED})0", positive)]


def _styles(path: Path) -> dict[bytes, Format]:
    """The styles that pad, by the number with which cells refer to them."""
    styles = xlsx.part(path, "xl/styles.xml")
    known = {
        entry.get("numFmtId"): _format(entry.get("formatCode", ""))
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        str(number).encode(): found
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (found := known.get(style.get("numFmtId")))
    }


def formats(path: Path, sheet: str) -> dict[int, dict[int, Format]]:
    """The padding formats by column and row, both from 0."""
    if not (styles := _styles(path)):
        return {}
    styled = re.compile(rb'<c(?=[^>]* s="(%b)")[^>]* r="([A-Z]+)(\d+)"' % b"|".join(styles))
    found: dict[bytes, dict[int, Format]] = defaultdict(dict)
    for block in xlsx.blocks(path, sheet):
        for style, letters, row in styled.findall(block):
            found[letters][int(row) - 1] = styles[style]
    return {xlsx.column_number(letters) - 1: rows for letters, rows in found.items()}


def shown(number: str, fixed: Format) -> str:
    """A number as the sheet shows it. A fraction or a negative is no code, and is not rounded."""
    if not number.isdigit():
        return number
    digits = number.zfill(len(fixed))
    if not any(fixed):
        return digits
    first = len(digits) - len(fixed) + 1  # the first place takes any digits too many
    places = [digits[:first], *digits[first:]]
    return "".join(text + place for text, place in zip(fixed, places, strict=True))
