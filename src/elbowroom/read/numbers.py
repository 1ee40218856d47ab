"""Numbers as people write them."""

import re
import threading
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.errors import quoted
from elbowroom.read.source import Batch, Source, first, holds

LARGEST = 1e100
SURVEY_ROWS = 2000

_SPACES = " \t\r\n\u00a0\u202f\u2009\u3000"
_SIGNS = "$€£¥￥₹₩₽₺₪₫฿₴₦₱円元\\"  # Shift-JIS keeps its yen sign where ASCII has the backslash
_WORDS = "USD EUR GBP CHF JPY CAD AUD INR CNY SEK NOK DKK PLN BRL R$ US$ C$ A$ kr zł Kč Ft".split()
_MINUS = "-\u2212\u2013"
_GROUPING = " '’\u00a0\u202f\u2009"
_AFFIXES = _SPACES + _SIGNS + "".join(_WORDS) + _MINUS + "+()%'"
_GAP = f"[{_SPACES}]*"
_UNIT = f"(?:[{re.escape(_SIGNS)}]|{'|'.join(map(re.escape, _WORDS))})"
# Also the spreadsheet errors of other languages: #NV, #WERT!, #¡VALOR!
_EMPTY = rf"(?i)^{_GAP}(|#[\pL¡¿/0.]+[!?]?|n/?a|n\.a\.|nan|null|none|<na>|\\N|[{_MINUS}—]+){_GAP}$"
_ACCOUNTANTS_ZERO = f"^{_GAP}({_UNIT}{_GAP}-|-{_GAP}{_UNIT}){_GAP}$"

_surveying = threading.Lock()


def _other(mark: str) -> str:
    return "," if mark == "." else "."


@cache
def _pattern(mark: str) -> str:
    """Everything that is a number when `mark` is the decimal mark."""
    group = f"[{_other(mark)}{_GROUPING}]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|\d+"
    digits = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    before, after = f"(?:{_UNIT}{_GAP})?", f"(?:{_GAP}(?:{_UNIT}|%))?"
    sign = f"[{_MINUS}+]{_GAP}"
    forms = [
        f"(?:{sign}{before}|{before}(?:{sign})?){digits}{after}",
        f"{before}{digits}-{after}",
        rf"{before}\({_GAP}{before}{digits}{after}{_GAP}\){after}",
    ]
    return f"^'?{_GAP}(?:{'|'.join(forms)}){_GAP}$"


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern).fill_null(False)


def _count(text: pa.Array, pattern: str) -> int:
    return int(_matches(text, pattern).true_count)


def parse(text: pa.Array, mark: str) -> tuple[Array, pa.Array | None]:
    """The values, NaN for empty cells; and which cells are neither, if any."""
    if mark == "." or not holds(text, b"."):
        plain = pc.replace_substring(text, ",", ".") if mark == "," else text
        try:
            plain.slice(0, 100).cast(pa.float64())  # a cast that fails is slow
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), None
        except pa.ArrowInvalid:
            pass
    if holds(text, b"\xef\xbc"):  # the full-width digits of Japanese keyboards
        text = pc.utf8_normalize(text, "NFKC")
    valid = _matches(text, _pattern(mark))
    complete = valid.true_count + text.null_count == len(text)
    digits = pc.utf8_trim(text if complete else pc.if_else(valid, text, None), _AFFIXES)
    for character in _other(mark) + _GROUPING:
        if holds(digits, character.encode()):
            digits = pc.replace_substring(digits, character, "")
    values = (pc.replace_substring(digits, ",", ".") if mark == "," else digits).cast(pa.float64())
    if holds(text, *(sign.encode() for sign in _MINUS + "(")):
        negative = _matches(text, rf"^[^\d]*[{_MINUS}(]|-[^\d]*$")
        values = pc.if_else(negative, pc.negate(values), values)
    if complete:
        return values.to_numpy(zero_copy_only=False), None
    values = pc.if_else(_matches(text, _ACCOUNTANTS_ZERO), 0.0, values)
    wrong = pc.and_not(values.is_null(), _matches(text.fill_null(""), _EMPTY))
    return values.to_numpy(zero_copy_only=False), wrong if wrong.true_count else None


def _proven(text: pa.Array) -> str | None:
    """The decimal mark, if this is a column of numbers in which some read one way only."""
    point, comma = (_matches(text, _pattern(mark)) for mark in ".,")
    filled = len(text) - _count(text.fill_null(""), _EMPTY)
    if pc.or_(point, comma).true_count < 0.5 * filled or point.true_count == comma.true_count:
        return None
    return "." if point.true_count > comma.true_count else ","


def _likely(text: pa.Array, comma_separated: bool) -> str | None:
    """The decimal mark by convention, in a column of values like 1,234."""
    if comma_separated and _count(text, r"\d\.\d"):
        return "."
    if _count(text, r"^\W*[$£¥￥\\]\s?\d+,\d|\d,\d{3}円"):
        return "."
    # A format that writes 1,230 with three decimals would not write a bare 987 beside it.
    if _count(text, r"^\D*\d{3}\D*$") and not _count(text, r"\d{4}"):
        for mark in ".,":
            if _count(text, rf"\d[{mark}]\d\d0\D*$"):
                return _other(mark)
    return None


def _untyped(batch: Batch, index: int) -> pa.Array | None:
    """The cells that are text, if any can be."""
    column, typed = batch.column(index), batch.typed(index)
    if typed is not None:
        return pc.if_else(typed.is_valid(), None, column)
    return column if pa.types.is_string(column.type) else None


class Numbers:
    """Reads a source's number columns, settling the decimal mark once a cell needs it."""

    def __init__(self, source: Source, wanted: list[int], decimal: str | None) -> None:
        self.source, self.wanted = source, wanted
        self.chosen = {"point": ".", "comma": ",", None: None}[decimal]
        self._marks: dict[int, str | None] | None = None

    def _survey(self) -> dict[int, str | None]:
        """A column's own cells decide; then the other columns, data.decimal and convention."""
        everything = self.wanted if self.source.portable else list(range(len(self.source.columns)))
        for batch in self.source.batches(everything):
            columns = {i: text for i in everything if (text := _untyped(batch, i)) is not None}
            for start in range(0, len(batch.rows), SURVEY_ROWS):
                texts = {i: text.slice(start, SURVEY_ROWS) for i, text in columns.items()}
                ours = [texts[i] for i in self.wanted if i in texts]
                if not any(_count(text, r"\d[.,]|[.,]\d") for text in ours) and start:
                    continue
                proven = {i: mark for i, text in texts.items() if (mark := _proven(text))}
                likely = {_likely(text, self.source.comma_separated) for text in ours} - {None}
                votes = {proven[i] for i in self.wanted if i in proven} or set(proven.values())
                if votes or self.chosen or likely:
                    agreed = [found for found in (votes, {self.chosen} - {None}) if len(found) == 1]
                    shared = agreed[0] if agreed else set() if votes else likely
                    common = next(iter(shared)) if len(shared) == 1 else None
                    return {i: proven.get(i, common) for i in self.wanted}
        return dict.fromkeys(self.wanted)

    def _mark(self, batch: Batch, index: int, text: pa.Array) -> str:
        if not holds(text, b".", b","):
            return "."
        with _surveying:
            self._marks = self._marks or self._survey()
        if mark := self._marks[index] or _proven(text):
            return mark
        either = pc.and_(_matches(text, _pattern(".")), _matches(text, _pattern(",")))
        if (at := first(pc.and_(either, _matches(text, "[.,]")))) is not None:
            raise batch.error(
                at,
                self.source.columns[index],
                f"{quoted(text[at].as_py())} may have a thousands separator or a decimal mark, and "
                "nothing in the file says which. Set data.decimal to point or comma.",
            )
        return "."

    def _one_unit(self, batch: Batch, index: int, text: pa.Array, values: Array) -> None:
        """12% beside 0.15, or $5 beside €5, are not amounts of one thing."""
        units = [unit for unit in "%$€£¥₹" if holds(text, unit.encode())]
        units = [unit for unit in units if pc.match_substring(text, unit).true_count]
        if len(units) > 1 or units == ["%"]:
            other = pc.match_substring(text, units[-1]).fill_null(False)
            other = other if len(units) > 1 else pc.and_not(pa.array(np.abs(values) > 0), other)
            if (at := first(other)) is not None:
                problem = (
                    f"{quoted(batch.column(index)[at].as_py())} stands among values in {units[0]}"
                )
                raise batch.error(at, self.source.columns[index], f"{problem}. Use one unit.")

    def read(self, batch: Batch, index: int, excused: Array | None = None) -> Array:
        """The column's values, NaN where empty. `excused` rows may hold text."""
        name, column, text = self.source.columns[index], batch.column(index), _untyped(batch, index)
        if text is None:
            if pa.types.is_temporal(column.type):
                raise batch.error(0, name, "this column holds dates or times. Use one of numbers.")
            # Through text, a decimal gets the same nearest float as in a CSV file.
            column = column.cast(pa.string()) if pa.types.is_decimal(column.type) else column
            values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        else:
            mark = self._mark(batch, index, text)
            values, wrong = parse(text, mark)
            if wrong is not None and excused is not None:
                wrong = pc.and_not(wrong, pa.array(excused))
            if wrong is not None and (at := first(wrong)) is not None:
                cell = text[at].as_py()
                style = (
                    f" where {mark!r} is the decimal mark" if re.search(r"\d[.,]\d", cell) else ""
                )
                problem = f"{quoted(cell)} is not a number{style}. Correct the cell, or empty it."
                raise batch.error(at, name, problem)
            if (typed := batch.typed(index)) is not None:
                values = np.where(np.isnan(values), typed.to_numpy(zero_copy_only=False), values)
            self._one_unit(batch, index, text, values)
        if (huge := np.flatnonzero(np.abs(values) > LARGEST)).size:
            problem = f"{values[huge[0]]:g} is beyond the limit of {LARGEST:g}. Correct the cell."
            raise batch.error(int(huge[0]), name, problem)
        result: Array = values + 0.0  # without negative zeros
        return result
