"""Telling numbers, dates and categories apart, by a column's first cells."""

import pyarrow as pa

from elbowroom.data.fields import Kind
from elbowroom.read import dates, numbers
from elbowroom.read.cells import matches, without_blanks
from elbowroom.read.source import Batch

TASTED = 200  # cells


def of(head: Batch | None, place: int, describing: bool = False) -> Kind:
    """By most cells, so that a typing slip among numbers is an error and not a level."""
    if head is None:
        return "number"
    column = head.column(place)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return "date"
    if pa.types.is_boolean(column.type) and describing:
        return "category"
    if not pa.types.is_string(column.type):
        return "number"
    cells = without_blanks(column).drop_null()[:TASTED]
    if describing and matches(cells, r"^0\d+$").true_count:
        return "category"
    for mark in numbers.MARKS:
        wrong = numbers.parse(cells, mark).wrong
        if wrong is None or 2 * wrong.true_count <= len(cells):
            return "number"
    dated = [text for text in dates.without_times(cells).to_pylist() if dates.readings(text)]
    return "date" if 2 * len(dated) > len(cells) else "category"
