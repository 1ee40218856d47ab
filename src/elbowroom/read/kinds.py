"""What a column holds, as its name and first cells show, and how the file writes it."""

import re
from datetime import date
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.read import dates, numbers
from elbowroom.read.cells import matches, without_blanks
from elbowroom.read.dates import Order
from elbowroom.read.source import HEAD_ROWS, content
from elbowroom.records import Record

Kind = Literal["number", "category", "date"]

TASTED = 200  # distinct cells
MOST_LEVELS = 30
LEAST_DATES = 12  # distinct numbers that are dates, whatever the column is called
DATE_NAME = (
    r"(?i)date|datum|fecha|^data\b|(\b|_)(day|month|at|dt)$|time|created|日付|日時|日期|年月"
)
OTHER_NAME = (
    r"(?i)id$|no\.?$|nr$|number|key|code|zip|post|order$|invoice$|income|salary|amount|total"
)
# A spreadsheet's day numbers from 2010 to 2034. Few other figures keep to so narrow a range.
RECENT_DAYS = [dates.day_of(date(year, 1, 1)) + dates.EXCEL_EPOCH for year in (2010, 2035)]


class Notation(Record, frozen=True, omit_defaults=True):
    header: str | None = None  # as the file spells it, where the parameters spell it otherwise
    decimal: str | None = None  # the decimal mark
    order: Order | None = None  # what its dates put first
    zone: str | None = None  # in which its timestamps fall on their days


def _are_dates(cells: pa.Array, share: float) -> bool:
    tasted = dates.without_times(pc.unique(cells)[:TASTED]).to_pylist()
    return sum(bool(dates.readings(text)) for text in tasted) > share * len(tasted)


def _are_dates_as_numbers(name: str, cells: pa.Array, values: np.ndarray) -> bool:
    """Numbers are dates if the name says so, or if they could hardly be anything else."""
    distinct = np.unique(values[~np.isnan(values)])
    if not len(distinct) or not matches(cells, r"^\d{5}").true_count:
        return False
    are_day_numbers = RECENT_DAYS[0] <= distinct[0] and distinct[-1] <= RECENT_DAYS[1]
    are_day_numbers = are_day_numbers and (np.floor(distinct) % 10 == 0).mean() < 1 / 2
    are_spelled_out = 2 * matches(cells, r"^(19|20)\d{6}$").true_count > len(cells)
    is_plain = len(distinct) >= LEAST_DATES and (are_day_numbers or are_spelled_out)
    is_named = re.search(DATE_NAME, name)
    return bool(is_named or (is_plain and not re.search(OTHER_NAME, name))) and _are_dates(
        cells, 0.8
    )


def _has_answers_in_words(cells: pa.Array, wrong: pa.Array | None, describing: bool) -> bool:
    """Whether a few numbers stand beside answers such as "5 or more". A slip does not repeat."""
    if len(pc.unique(cells)) > MOST_LEVELS:
        return False
    worded = cells.filter(wrong) if wrong is not None else cells[:0]
    if describing:
        return bool(len(worded) or matches(cells, numbers.OPEN_ENDED).true_count)
    worded = worded.filter(matches(worded, r"\d"))
    return len(pc.unique(worded)) < len(worded)


def kind_of(name: str, text: pa.Array, describing: bool = False) -> Kind:
    """Judge by most cells, so that a typing slip among numbers is an error and not a level."""
    cells = without_blanks(text[:HEAD_ROWS]).drop_null()
    if not len(cells):
        cells = without_blanks(text).drop_null()[:HEAD_ROWS]
    if len(cells) and not re.search(rb"[0-9\x80-\xff]", content(cells)):  # plain words, at a glance
        return "category"
    for mark in numbers.MARKS:
        parsed = numbers.parse(cells, mark)
        if parsed.wrong is None or 2 * parsed.wrong.true_count < len(cells):
            if _are_dates_as_numbers(name, cells, parsed.values):
                return "date"
            is_padded = describing and matches(cells, r"^0\d+$").true_count
            is_worded = _has_answers_in_words(cells, parsed.wrong, describing)
            return "category" if is_padded or is_worded else "number"
    return "date" if _are_dates(cells, 1 / 2) else "category"
