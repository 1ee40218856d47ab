"""Which numbers measure something, and so what each column is for."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from elbowroom.proposal.column import Column

LONGEST_SCALE = 10  # of a rating
SHORT_SCALE = 3  # whole numbers with this few values are codes
CODE_DIGITS = 5  # as in a postcode
LONG_CODE_DIGITS = 9  # as in a phone or card number, or a timestamp
TIMESTAMP = r"^(1\d{9}(\d{3})?|(19|20)\d{12})$"  # Unix time, or 20260131103000


@dataclass(frozen=True)
class Role:
    column: str
    role: Literal["id", "feature", "describe", "lines", "unused"]
    why: str


def _fixed_width(column: Column) -> bool:
    """Codes have one length and are not round. Amounts spread, and thin out at both ends."""
    values = np.abs(column.figures)
    digits = np.char.str_len(values.astype("uint64").astype(str)) if values.max() < 1e19 else None
    if digits is None:
        return True
    if digits.max() < CODE_DIGITS or (values % 10 == 0).mean() > 0.5 or len(values) < 10:
        return False
    if digits.min() >= LONG_CODE_DIGITS and digits.max() - digits.min() <= 3:
        return True
    # As numbers, a tenth of all postcodes lose a leading zero.
    if (digits == digits.max()).mean() < 0.85:
        return False
    low, lower, upper, high = np.quantile(values, [0.01, 0.25, 0.75, 0.99])
    flat = upper - lower >= 0.38 * (high - low)
    clumped = np.diff(np.unique(values), prepend=values.min()).max() > (high - low) / 4
    return bool(flat or clumped or 2 * column.distinct < column.filled or digits.max() > 6)


def is_code(column: Column) -> bool:
    """Whether whole numbers name something rather than measure it."""
    if column.numbers is None or not column.bare:
        return False
    if column.padded or column.hints("id", "code", "customer") and not column.hints("quantity"):
        return True
    return not column.hints("measure") and (column.share(TIMESTAMP) == 1 or _fixed_width(column))


def is_rating(column: Column) -> bool:
    values = column.figures
    if not len(values) or column.fractional or column.hints("group") or is_code(column):
        return False
    return bool(values.min() >= 0 and SHORT_SCALE < values.max() <= LONGEST_SCALE)


def _may_be_degrees(column: Column) -> bool:
    values = column.figures
    if not len(values) or np.abs(values).max() > 180 or np.abs(values).max() <= 1:
        return False
    return column.share(r"[.,]\d{4,8}$") > 0.8


def coordinates(columns: list[Column]) -> list[Column]:
    """Two neighbours in degrees, finer than anything else in the table."""
    by_name = [c for c in columns if c.hints("place") and c.fractional and c.figures.max() <= 180]
    fine = [column for column in columns if column.fractional and column.share(r"[.,]\d{4}") > 0.5]
    others = [c for c in columns if c.numbers is not None and c not in fine and not is_code(c)]
    for one, other in pairwise(columns):
        pair = [one, other]
        if fine == pair and others and all(map(_may_be_degrees, pair)):
            local = any(c.figures.std() < np.abs(c.figures.mean()) / 4 for c in pair)
            if local and not any(c.hints("measure", "not money") for c in pair):
                return by_name + pair
    return by_name


def is_measure(column: Column) -> bool:
    if column.numbers is None or not column.name or column.dated or is_code(column):
        return False
    return not column.hints("index") and (not column.counting or column.hints("amount"))


def _unusable(column: Column) -> str | None:
    if not column.filled:
        return "empty"
    if not column.name:
        return "has no name"
    if column.distinct == 1 and (column.numbers is None or column.filled == column.rows):
        return "the same in every row"
    if (
        column.numbers is not None
        and not column.dated
        and (column.hints("index") or column.counting)
    ):
        return "row numbers"
    return None


def _as_text(column: Column, kind: str) -> Role:
    role: Literal["describe", "unused"] = "describe" if column.few else "unused"
    return Role(column.name, role, f"{kind} with {column.distinct:,} values")


def role(column: Column, degrees: bool, pivoted: bool) -> Role:
    """For a column of a customer table that is not the id."""
    name = column.name
    if why := _unusable(column):
        return Role(name, "unused", why)
    if column.dated:
        return Role(name, "describe" if column.numbers is None else "unused", "dates")
    if column.numbers is None:
        return _as_text(column, "text")
    if degrees:
        return Role(name, "unused", "a coordinate")
    if is_code(column) or (column.bare and column.few and column.hints("group")):
        return _as_text(column, "a code")
    if pivoted:
        return Role(name, "feature", "amounts, blank where there is none")
    if len(column.figures) < column.rows / 2:
        return Role(name, "unused", "mostly empty")
    if is_rating(column) and column.distinct > 2:
        return Role(name, "feature", "a rating or a count")
    if column.bare and column.distinct <= min(SHORT_SCALE, column.filled / 3):
        return _as_text(column, "a code")
    return Role(name, "feature", "numbers that vary")
