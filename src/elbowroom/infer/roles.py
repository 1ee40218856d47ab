"""Which numbers measure something, and so what each column is for."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from elbowroom.arrays import Array
from elbowroom.infer.column import Column
from elbowroom.infer.names import words
from elbowroom.infer.signals import CLEAR, Signal, scored
from elbowroom.read import currency

LONGEST_SCALE = 10  # of a rating
SHORT_SCALE = 3  # whole numbers with this few values are codes
POSTCODE_DIGITS = 5
LONG_CODE_DIGITS = 9  # as in a phone or card number, or a timestamp


@dataclass(frozen=True)
class Role:
    use: Literal["feature", "describe", "unused"]
    why: str = ""


def _is_like_postcodes(column: Column, digits: Array) -> bool:
    """Amounts spread evenly or thin out. Only five digits that span their whole range are codes."""
    # As numbers, a tenth of all postcodes lose a leading zero.
    if digits.max() < POSTCODE_DIGITS or (digits == digits.max()).mean() < 0.85:
        return False
    low, lower, upper, high = np.quantile(column.figures, [0.01, 0.25, 0.75, 0.99])
    inner = np.unique(column.figures.clip(lower, upper))
    clumped = np.diff(inner, prepend=lower).max() > (high - low) / 4
    spanning = digits.max() == POSTCODE_DIGITS and upper - lower > 35_000
    return bool(clumped or spanning or 2 * column.distinct < column.filled)


def is_code(column: Column) -> bool:
    """Whether numbers name something rather than measure it."""
    if column.numbers is None or column.fractional:
        return False
    digits = np.log10(np.maximum(np.abs(column.figures), 1)).astype(int) + 1
    unround = column.bare and len(digits) >= 10 and (column.figures % 10 == 0).mean() < 0.5
    is_named = column.is_named("id", "code", "customer") and not column.is_named("quantity")
    evidence = {
        Signal.PADDED: column.padded,
        Signal.LONG_DIGITS: column.bare and np.quantile(digits, 0.1) >= LONG_CODE_DIGITS,
        Signal.LIKE_POSTCODES: unround and _is_like_postcodes(column, digits),
        Signal.NAMED_CODE: is_named,
        Signal.NAMED_MEASURE: column.is_named("measure") and not is_named,
    }
    return scored(column, evidence).score >= CLEAR


def code_in(name: str) -> str | None:
    """Give the currency that a name such as Amount_USD gives."""
    found = [word.upper() for word in re.findall(r"\b[a-z]{3}\b|[$€£]", words(name))]
    shouted = re.findall(r"(?<![A-Z])[A-Z]{3}(?![A-Z])|[$€£]", name)
    codes = (currency.code_of(w) for w in found if w in shouted or w in ("USD", "EUR", "GBP"))
    return next(filter(None, codes), None)


def is_rating(column: Column) -> bool:
    values = column.figures
    if not len(values) or column.fractional or column.is_named("group") or is_code(column):
        return False
    return bool(values.min() >= 0 and SHORT_SCALE < values.max() <= LONGEST_SCALE)


def _may_be_degrees(column: Column) -> bool:
    values = column.figures
    if not len(values) or np.abs(values).max() > 180 or np.abs(values).max() <= 1:
        return False
    return column.share(r"[.,]\d{4,8}$") > 0.8


def coordinates(columns: list[Column]) -> list[Column]:
    """Give two neighbours in degrees, finer than anything else in the table."""
    by_name = [
        c for c in columns if c.is_named("place") and c.fractional and c.figures.max() <= 180
    ]
    fine = [column for column in columns if column.fractional and column.share(r"[.,]\d{4}") > 0.5]
    others = [c for c in columns if c.numbers is not None and c not in fine and not is_code(c)]
    for one, other in pairwise(columns):
        pair = [one, other]
        if fine == pair and others and all(map(_may_be_degrees, pair)):
            local = any(c.figures.std() < np.abs(c.figures.mean()) / 4 for c in pair)
            if local and not any(c.is_named("measure", "not money") for c in pair):
                return by_name + pair
    return by_name


def is_measure(column: Column) -> bool:
    if column.numbers is None or not column.name or column.dated or is_code(column):
        return False
    return not column.is_named("index") and (not column.counting or column.is_named("amount"))


def _as_text(column: Column, kind: str) -> Role:
    describes = column.few and not column.is_personal
    return Role("describe" if describes else "unused", f"{kind} with {column.distinct:,} values")


def role(column: Column, degrees: bool, pivoted: bool) -> Role:
    """Say what a column of a customer table is for, unless it is the id."""
    if not column.filled or not column.name:
        return Role("unused", "empty")
    if column.distinct == 1 and (column.numbers is None or column.filled == column.rows):
        return Role("unused", "the same in every row")
    if column.dated:
        return Role("describe", "dates")
    if column.numbers is None:
        return _as_text(column, "text")
    if column.is_named("index") or column.counting:
        return Role("unused", "row numbers")
    if degrees:
        return Role("unused", "a coordinate")
    if is_code(column) or (column.bare and column.few and column.is_named("group")):
        return _as_text(column, "a code")
    if pivoted or (is_rating(column) and column.distinct > 2 and 2 * column.filled >= column.rows):
        return Role("feature")
    if len(column.figures) < column.rows / 2:
        return Role("unused", "mostly empty")
    if column.bare and column.distinct <= min(SHORT_SCALE, column.filled / 3):
        return _as_text(column, "a code")
    return Role("feature")
