"""Telling a report's headings, totals and the statistics under it from its rows."""

import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data import totals
from elbowroom.data.reconciliation import Reason
from elbowroom.data.totals import (
    CLOSE,
    ENOUGH,
    FOOTER,
    MOST,
    adds_up,
    last_digit,
    roughly,
    share_that,
)
from elbowroom.read.cells import mask
from elbowroom.read.source import Batch

SMALL = 2000  # rows, up to which every length of footer is tried
SURPRISING = 1e4  # odds against a customer's matching a statistic, from which it needs no label
LEAST_ROWS = 4  # above a footer

LABEL_COLUMNS = 3  # a total's label stands in one of the first


def _moments(body: Array) -> Array:
    """Give a row for each statistic that takes no sorting."""
    count = np.count_nonzero(~np.isnan(body), axis=0)
    total = np.nansum(body, axis=0)
    variance = np.nanvar(body, axis=0)
    sampled = variance * count / np.maximum(count - 1, 1)
    extremes = [np.fmin.reduce(body), np.fmax.reduce(body)]
    counts = [count, np.full_like(count, len(body))]
    spreads = [variance, sampled, np.sqrt(variance), np.sqrt(sampled)]
    return np.array([total, total / np.maximum(count, 1), *extremes, *counts, *spreads])


def _may_have_one(values: Array, marked: Array) -> bool:
    """Say quickly whether a large table may have a footer.

    It uses statistics that the last rows hardly move.
    """
    if len(values) <= SMALL or marked[-FOOTER:].any():
        return True
    tail = values[-FOOTER:, None]
    near = np.abs(_moments(values[:-FOOTER]) - tail) <= np.abs(tail) * 2 * FOOTER / len(values)
    return bool((share_that(near | np.isclose(tail, 0), tail) > MOST).any())


def _quartiles(body: Array) -> Array:
    """Give as `np.nanquantile`, which takes far longer."""
    ordered, last = np.sort(body, axis=0), np.count_nonzero(~np.isnan(body), axis=0) - 1
    indices = np.maximum(last, 0) * np.array([[0.25], [0.5], [0.75]])
    below, above = (
        np.take_along_axis(ordered, side(indices).astype(int), 0) for side in (np.floor, np.ceil)
    )
    quartiles: Array = below + (above - below) * (indices % 1)
    return quartiles


class _Body:
    def __init__(self, values: Array) -> None:
        self.values = values
        quartiles = _quartiles(values)
        self.statistics = np.r_[_moments(values), quartiles]
        self.total, self.spread = self.statistics[0], quartiles[2] - quartiles[0]
        self.step = last_digit(np.nan_to_num(values[:FOOTER])).min(axis=0)

    def odds(self, row: Array) -> float:
        """Give the odds against a customer's matching a statistic as this row does, or else 0."""
        filled = ~np.isnan(row)
        step = np.minimum(last_digit(np.nan_to_num(row)), np.maximum(self.step, 1))
        same = np.abs(self.statistics - row) <= np.maximum(step / 2, CLOSE / 100 * np.abs(row))
        # A row of totals may hold a mean for an age, so each column may match its own statistic.
        best = same.any(axis=0) if adds_up(self.total, row) else same[same.sum(axis=1).argmax()]
        if best.sum() <= MOST * filled.sum():
            return 0.0
        if (self.values[:, filled] == row[filled]).all(axis=1).any():
            return 1.0
        reach = np.maximum(self.spread, np.abs(row - self.statistics[1]))
        # Among a few values, such as multiples of one price, the next is far from this one.
        apart = np.abs(self.values - row)
        to_next = np.fmin.reduce(np.where(apart > 0, apart, np.inf))
        common = np.count_nonzero(apart == 0, axis=0) > 1
        step = np.where(common, np.maximum(to_next, reach), np.maximum(step, self.step))
        chances = np.maximum(reach / step, 1)[best & (row != 0)]
        odds = float(np.minimum(chances, SURPRISING).prod())
        return odds if best.all(where=filled) else min(odds, SURPRISING / 2)

    def is_total(self, row: Array, marked: bool) -> bool:
        figures = len(self.values) * np.count_nonzero(np.abs(row) > 0)
        if figures < ENOUGH and not marked:
            return False
        larger = share_that(np.abs(row) > np.fmax.reduce(np.abs(self.values)), row) > MOST
        # One that was typed before the last change to the table is off.
        stale = marked and len(self.values) >= ENOUGH and roughly(self.total, row)
        return bool(larger and (adds_up(self.total, row) or stale))


def _reasons(values: Array, marked: Array, length: int, need_marks: bool) -> list[Reason]:
    """Give a reason for each of the last `length` rows if they are a footer, and else nothing."""
    rows, marks = values[-length:], marked[-length:]
    if need_marks and not marks.all():
        return []
    body = _Body(values[:-length])
    if not (body.is_total(rows[0], marks[0]) or body.odds(rows[0])):
        return []
    totals = [body.is_total(row, mark) for row, mark in zip(rows, marks, strict=True)]
    odds = [body.odds(row) for row in rows]
    first_is_sure = totals[0] or odds[0] >= SURPRISING or (marks[0] and odds[0] > 0)
    unknown = sum(not (total or odd) for total, odd in zip(totals, odds, strict=True))
    # A count or a quartile is no surprise by itself, but is among several statistics.
    among_others = odds[0] > 1 and length > 2 and not unknown and max(odds) >= SURPRISING
    if not (first_is_sure or among_others) or 3 * unknown > length:
        return []
    return [Reason.TOTAL if total else Reason.STATISTIC for total in totals]


def find_footer(values: Array, marked: Array, need_marks: bool) -> list[Reason]:
    """Give a reason for each of the last rows that is a statistic of those above."""
    if need_marks and not marked[-1:].any():
        return []
    with warnings.catch_warnings(action="ignore"):  # about columns without a figure
        if not _may_have_one(values, marked):
            return []
        for length in range(1, min(FOOTER, len(values) - LEAST_ROWS) + 1):
            if found := _reasons(values, marked, length, need_marks):
                return find_footer(values[:-length], marked[:-length], need_marks) + found
    return []


def headings(batch: Batch, width: int, figureless: Array) -> Array:
    """Find the rows without a figure that hold one cell only, or stand apart under the table."""
    found = np.zeros(len(figureless), bool)
    indices = np.flatnonzero(figureless)
    if width == 1 or not len(indices):
        return found
    cells = (pc.utf8_trim_whitespace(batch.column(j).take(indices)) for j in range(width))
    filled = np.count_nonzero([mask(pc.not_equal(column, "")) for column in cells], axis=0)
    found[indices[filled <= 1]] = True
    end = np.flatnonzero(~figureless).max(initial=0)
    if len(gaps := np.flatnonzero(np.diff(batch.rows[end:]) > 1)):
        found[end + 1 + gaps[0] :] = True
    return found


def labels(batch: Batch, width: int) -> Array:
    """Give the rows with a total's label in one of their first cells."""
    columns: list[pa.Array] = [batch.column(j) for j in range(min(width, LABEL_COLUMNS))]
    found: Array = np.any([totals.labelled(column) for column in columns], axis=0)
    return found


def summaries(values: Array, marked: Array, need_marks: bool) -> Array:
    """Give a reason for each row that sums up others. Without `need_marks`, any row may."""
    reasons = np.zeros(len(values), np.uint8)
    reasons[totals.find(values, marked, need_marks)] = Reason.TOTAL
    body = np.flatnonzero((reasons == Reason.KEPT) & ~np.isnan(values).all(axis=1))
    if len(body) < len(values):
        # What stands under the grand total is there to be checked, whatever it is called.
        for last in np.flatnonzero(reasons)[-totals.LEVELS - 1 :]:
            if last and totals.adds_up(np.nansum(values[body[body < last]], axis=0), values[last]):
                marked = marked | (np.arange(len(values)) > last)
        values, marked = values[body], marked[body]
    found = find_footer(values, marked, need_marks)
    reasons[body[len(body) - len(found) :]] = found
    return reasons
