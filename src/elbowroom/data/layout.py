"""Telling a report's headings, totals and statistics from its rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data import footer, totals
from elbowroom.data.books import Reason
from elbowroom.read.cells import mask
from elbowroom.read.source import Batch

LABEL_COLUMNS = 3  # a total's label stands in one of the first


def headings(batch: Batch, width: int, figureless: Array) -> Array:
    """Rows without a figure that hold one cell only, or stand apart under the table."""
    found = np.zeros(len(figureless), bool)
    places = np.flatnonzero(figureless)
    if width == 1 or not len(places):
        return found
    cells = (pc.utf8_trim_whitespace(batch.column(j).take(places)) for j in range(width))
    filled = np.count_nonzero([mask(pc.not_equal(column, "")) for column in cells], axis=0)
    found[places[filled <= 1]] = True
    end = np.flatnonzero(~figureless).max(initial=0)
    if len(gaps := np.flatnonzero(np.diff(batch.rows[end:]) > 1)):
        found[end + 1 + gaps[0] :] = True
    return found


def labels(batch: Batch, width: int) -> Array:
    """The rows with a total's label in one of their first cells."""
    columns: list[pa.Array] = [batch.column(j) for j in range(min(width, LABEL_COLUMNS))]
    found: Array = np.any([totals.labelled(column) for column in columns], axis=0)
    return found


def summaries(values: Array, marked: Array, need_marks: bool) -> Array:
    """A reason for each row that sums up others. Without `need_marks`, any row may."""
    reasons = np.zeros(len(values), np.uint8)
    reasons[totals.find(values, marked, need_marks)] = Reason.TOTAL
    body = np.flatnonzero((reasons == Reason.KEPT) & ~np.isnan(values).all(axis=1))
    if len(body) < len(values):
        # What stands under the grand total is there to be checked, whatever it is called.
        for last in np.flatnonzero(reasons)[-totals.LEVELS - 1 :]:
            if last and totals.adds_up(np.nansum(values[body[body < last]], axis=0), values[last]):
                marked = marked | (np.arange(len(values)) > last)
        values, marked = values[body], marked[body]
    found = footer.find(values, marked, need_marks)
    reasons[body[len(body) - len(found) :]] = found
    return reasons
