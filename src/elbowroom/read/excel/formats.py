"""What an .xlsx file's cell formats add to a number: leading zeros, or a currency."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from elbowroom.read import currency
from elbowroom.read.excel import xlsx

# Windows' numbers for the countries that share $ or ¥.
_LOCALES = {"409": "USD", "1009": "CAD", "C09": "AUD", "1409": "NZD", "411": "JPY", "804": "CNY"}
_FIXED = r'(?:"[^"]*"|\\.|[- ])*'
_PADDING = re.compile(rf"{_FIXED}00(?:{_FIXED}0)*")


@dataclass(frozen=True)
class Format:
    padding: list[str] | None  # the fixed text before each digit, as in 00000 or "C"000-00
    currency: str | None


def _padding(code: str) -> list[str] | None:
    positive = re.sub(r"^\[\$-\w+\]", "", code)  # without the locale
    if not _PADDING.fullmatch(positive):
        return None
    return [re.sub(r'"|\\(.)', r"\1", fixed) for fixed in re.findall(rf"({_FIXED})0", positive)]


def _currency(code: str) -> str | None:
    """Find a currency as in [$€-407], "CHF" or a bare $.

    After _ or * a sign only sets the spacing.
    """
    if (found := re.search(r"\[\$[$¥]-0*(\w+)\]", code)) and found[1].upper() in _LOCALES:
        return _LOCALES[found[1].upper()]
    text = re.sub(r"\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].", r" \1 ", code)
    words = re.split(r"[\s#0?,;()-]+", re.sub(r'["\\]', "", text))
    signs = (word.lstrip(".") for word in words)
    return next((sign for sign in signs if sign in currency.SPELLINGS), None)


def _styles(path: Path) -> dict[bytes, Format]:
    """Give the styles that add something, by the number with which cells refer to them."""
    styles, known = xlsx.part(path, "xl/styles.xml"), {}
    for entry in styles.iterfind("{*}numFmts/{*}numFmt"):
        positive = entry.get("formatCode", "").split(";")[0]
        if (found := Format(_padding(positive), _currency(positive))) != Format(None, None):
            known[entry.get("numFmtId")] = found
    return {
        str(number).encode(): known[style.get("numFmtId")]
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in known
    }


def of_cells(path: Path, sheet: str) -> dict[int, dict[int, Format]]:
    """Give the formats that add something, by column and row, both from 0."""
    if not (styles := _styles(path)):
        return {}
    styled = re.compile(rb'<c(?=[^>]* s="(%b)")[^>]* r="([A-Z]+)(\d+)"' % b"|".join(styles))
    found: dict[bytes, dict[int, Format]] = defaultdict(dict)
    for block in xlsx.blocks(path, sheet):
        for style, letters, row in styled.findall(block):
            found[letters][int(row) - 1] = styles[style]
    return {xlsx.column_number(letters) - 1: rows for letters, rows in found.items()}


def shown(number: str, fixed: list[str]) -> str:
    """Give a number as the sheet shows it.

    A fraction or a negative is no code, and is not rounded.
    """
    if not number.isdigit():
        return number
    digits = number.zfill(len(fixed))
    if not any(fixed):
        return digits
    first = len(digits) - len(fixed) + 1  # the first place takes any digits too many
    indices = [digits[:first], *digits[first:]]
    return "".join(text + index for text, index in zip(fixed, indices, strict=True))
