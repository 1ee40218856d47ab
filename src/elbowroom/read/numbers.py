"""Numbers as people write them."""

import re
from dataclasses import dataclass
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.read import currency
from elbowroom.read.cells import SPACES, empty, literal, matches
from elbowroom.read.source import has_words, holds

MARKS = ".,"

OPEN_ENDED = r"^\s*[<>≤≥]|\d\+\s*$"  # a top or bottom answer, such as 3+, counts as its number
_MINUS = "-\u2212\u2013"
_GROUPING = " '’\u00a0\u202f\u2009"
_PUNCTUATION = SPACES + _MINUS + "+()'<>≤≥="
_AFFIXES = _PUNCTUATION + "%" + "".join(set("".join(currency.SPELLINGS)) - {"."})
_GAP = f"[{SPACES}]*"
_UNIT = f"(?:{'|'.join(map(re.escape, currency.SPELLINGS))})"
_ACCOUNTANTS_ZERO = f"^{_GAP}({_UNIT}{_GAP}-|-{_GAP}{_UNIT}){_GAP}$"
_DOTTED = [spelling for spelling in currency.SPELLINGS if spelling.endswith(".")]


@dataclass(frozen=True)
class Parsed:
    values: Array  # NaN where there is no number
    wrong: pa.Array | None = None  # the cells that are neither a number nor empty, if any
    units: pa.Array | None = None  # what stands beside each number, if anything may


def other(mark: str) -> str:
    return "," if mark == "." else "."


@cache
def pattern(mark: str) -> str:
    """Give the pattern of everything that is a number when `mark` is the decimal mark."""
    group = f"[{other(mark)}{_GROUPING}]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|\d+"
    digits = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    before, after = f"(?:{_UNIT}{_GAP})?", f"(?:{_GAP}(?:{_UNIT}|%))?"
    sign = f"[{_MINUS}+]{_GAP}"
    forms = [
        f"(?:{sign}{before}|{before}(?:{sign})?){digits}{after}",
        f"{before}{digits}[-+]{after}",
        f"[<>≤≥]=?{_GAP}{before}{digits}{after}",
        rf"{before}\({_GAP}{before}{digits}{after}{_GAP}\){after}",
    ]
    return f"^'?{_GAP}(?:{'|'.join(forms)}){_GAP}$"


@cache
def _compiled(mark: str) -> re.Pattern[str]:
    return re.compile(pattern(mark))


def is_number(cell: str) -> bool:
    """Whether one cell is a number under either decimal mark."""
    if cell.isdecimal() or not re.search(r"\d", cell):  # spares most files the compiling
        return cell.isdecimal()
    return bool(re.fullmatch(r"\d+[.,]\d+", cell)) or any(
        _compiled(mark).match(cell) for mark in MARKS
    )


def _plainly(text: pa.Array, mark: str) -> Array | None:
    """Give the values, if every cell is written as a program would."""
    if mark == "," and holds(text, b"."):
        return None
    plain = pc.replace_substring(text, ",", ".") if mark == "," else text
    try:
        plain.slice(0, 100).cast(pa.float64())  # a cast that fails is slow
        values: Array = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values


def _value_of(numbers: pa.Array, mark: str) -> pa.Array:
    """Give the values of cells that fit the pattern."""
    digits = numbers
    for spelling in _DOTTED:
        if holds(digits, spelling.encode()):
            digits = pc.replace_substring(digits, spelling, "")
    digits = pc.utf8_trim(digits, _AFFIXES)
    for character in other(mark) + _GROUPING:
        if holds(digits, character.encode()):
            digits = pc.replace_substring(digits, character, "")
    values = (pc.replace_substring(digits, ",", ".") if mark == "," else digits).cast(pa.float64())
    if holds(numbers, *(sign.encode() for sign in _MINUS + "(")):
        negative = matches(numbers, rf"^[^\d]*[{_MINUS}(]|-[^\d]*$")
        return pc.if_else(negative, pc.negate(values), values)
    return values


def parse(text: pa.Array, mark: str) -> Parsed:
    if (plain := _plainly(text, mark)) is not None:
        return Parsed(plain)
    if holds(text, b"\xef\xbc"):  # the full-width digits of Japanese keyboards
        text = pc.utf8_normalize(text, "NFKC")
    valid = matches(text, pattern(mark))
    complete = valid.true_count + text.null_count == len(text)
    numbers = text if complete else pc.if_else(valid, text, None)
    values, units = _value_of(numbers, mark), None
    if has_words(numbers) or holds(numbers, b"$", b"%"):
        units = pc.utf8_trim(numbers, "0123456789" + MARKS + _GROUPING + _PUNCTUATION)
    if complete:
        return Parsed(values.to_numpy(zero_copy_only=False), None, units)
    values = pc.if_else(matches(text, _ACCOUNTANTS_ZERO), 0.0, values)
    wrong = pc.and_not(values.is_null(), empty(text))
    return Parsed(values.to_numpy(zero_copy_only=False), wrong if wrong.true_count else None, units)


def plain_sql(code: str | None) -> tuple[str, str]:
    """Give two steps of SQL from a cell `{0}` with a decimal point to plain digits, as `_value_of`.

    `code` is the currency that may stand beside the number.
    """
    signs = [sign for sign in currency.SPELLINGS if code and currency.code_of(sign) == code]
    bare = "{0}"
    for dotted in (sign for sign in signs if sign in _DOTTED):
        bare = f"replace({bare}, {literal(dotted)}, '')"
    for minus in "(" + _MINUS[1:]:
        bare = f"replace({bare}, '{minus}', '-')"
    affixes = "".join(sorted({*_PUNCTUATION, "%", *"".join(signs or "$€£¥")} - {".", *_MINUS, "("}))
    digits = f"trim({{0}}, {literal(affixes + '-')})"
    for group in "," + _GROUPING:
        digits = f"replace({digits}, {literal(group)}, '')"
    sign = "CASE WHEN {0} LIKE '-%' OR {0} LIKE '%-' THEN '-' ELSE '' END"
    return f"trim({bare}, {literal(affixes)})", f"{sign} || {digits}"
