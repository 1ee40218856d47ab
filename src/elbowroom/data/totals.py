"""Telling totals and subtotals from customers, by arithmetic and position.

A label only marks a row for checking. Rows without one are found where their sums, one after
another, account for the table.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.read.cells import mask, matches
from elbowroom.read.source import has_words

_LABEL = (
    r"(?i)(^|\PL)((sub|grand|sous)?-?totale?s?|totaal|totalt|sum|summa|suma|somme|soma|"
    r"\pL*(summe|ergebnis)|(ins)?gesamt|razem|итого|всего|average|avg|mean|median|count|"
    r"min(imum)?|max(imum)?)($|\PL)|[計计]"
)
CLOSE = 1e-4  # of a total: what rounding its rows may cost
MOST = 0.5  # of a row's figures must add up; an age or a price does not
ENOUGH = 8  # figures behind a sum, below which it may be chance
LOOKBACK = 256  # earlier subtotals at which an outer group may begin
NEAR = 64  # rows under a group's start that are all tried as its subtotal
FAR = 1000  # further rows that are tried, among the large ones
FOOTER = 20  # rows at the most
ONE_SIDED = 0.8  # of a column's sizes that its sum keeps; a sum that wanders meets any value
STEPS = 10.0 ** np.arange(-8, 10)
LEVELS = 3  # of groups within groups
TRIES = 8  # rows tried as an inexact subtotal


def labelled(text: pa.Array) -> Array:
    """Say which cells read like the label of a total or a statistic."""
    return mask(matches(text, _LABEL)) if has_words(text) else np.zeros(len(text), bool)


def share_that(holds: Array, values: Array) -> Array:
    """Give the share that meets the condition among each row's figures other than 0."""
    figures = np.abs(values) > 0
    share: Array = (holds & figures).sum(axis=-1) / np.maximum(figures.sum(axis=-1), 1)
    return share


def roughly(sums: Array, values: Array) -> Array:
    within = (np.abs(values) <= 2 * np.abs(sums)) & (np.abs(sums) <= 2 * np.abs(values))
    return share_that(within, values) > MOST


def adds_up(sums: Array, values: Array) -> Array:
    return share_that(np.abs(sums - values) <= CLOSE * np.abs(values), values) > MOST


def last_digit(values: Array) -> Array:
    """Give the place value of each number's last digit: 0.01 for 12.34, and 100 for 1200."""
    units = values[..., None] / STEPS
    whole = np.abs(units - np.round(units)) <= 1e-12 * np.abs(units)
    steps: Array = np.where(whole, STEPS, STEPS[0] / 10).max(axis=-1)
    return steps


class _Report:
    """Rows in which a subtotal follows its group."""

    def __init__(self, values: Array) -> None:
        self.values, self.rows = values, len(values)
        self.before = np.zeros((self.rows + 1, values.shape[1]), order="F")
        gappy = np.isnan(values.sum())
        np.cumsum(np.nan_to_num(values) if gappy else values, axis=0, out=self.before[1:])

    def _above(self, start: Array | int, indices: Array) -> Array:
        sums: Array = self.before[indices] - self.before[start]
        return sums

    def _exceeds(self, start: int, index: int) -> bool:
        """Whether the row is larger than each of those from `start`."""
        row, peaks = self.values[index], np.fmax.reduce(np.abs(self.values[start:index]), initial=0)
        return index > start and bool(share_that(np.abs(row) > peaks, row) > MOST)

    def _large(self) -> Array:
        """Give the rows that may add up many: those near the sum of the rows just above."""
        least = np.abs(np.diff(self.before[::NEAR], axis=0)).min(axis=0, initial=np.inf)
        large = [
            np.abs(column[NEAR:]) > bar / 4
            for column, bar in zip(self.values.T, least, strict=True)
        ]
        indices = NEAR + np.flatnonzero(np.logical_or.reduce(large))
        window = np.abs(self._above(indices - NEAR, indices))
        return indices[(2 * np.abs(self.values[indices]) > window).any(axis=1)]

    def _tried(self, start: int, large: Array) -> Iterator[Array]:
        yield np.arange(start + 1, min(start + NEAR, self.rows))
        yield large[large.searchsorted(start + NEAR) :][:FAR]

    def _closing(self, start: int, large: Array) -> int | None:
        """Give the first row that adds up those from `start`."""
        for indices in self._tried(start, large):
            if len(found := indices[adds_up(self._above(start, indices), self.values[indices])]):
                return int(found[0])
        return None

    def _inexact(self, start: int, large: Array) -> int | None:
        """Find an outer total, or a subtotal that is off, after which the rows add up again."""
        indices = np.concatenate(list(self._tried(start, large)))
        near = indices[roughly(self._above(start, indices), self.values[indices])].tolist()
        # Read from the bottom up, a table begins with its footer.
        for index in [*near[:TRIES], *range(start, max(start + 2, FOOTER))]:
            if index < self.rows - 1 and self._closing(index + 1, large) is not None:
                return int(index)
        return self.rows - 1 if self.rows - 1 in near else None

    def unlabelled(self) -> list[int]:
        """Give a chain of subtotals from the first row on, if it is too long to be chance."""
        head = np.nan_to_num(self.values[:FAR])
        if (np.abs(head.sum(axis=0)) > ONE_SIDED * np.abs(head).sum(axis=0)).mean() < MOST:
            return []
        large = self._large()
        chain, proofs, covered, start = [], [], 0, 0
        while start < self.rows:
            if (index := self._closing(start, large)) is not None:
                if self._exceeds(start, index):  # else it may be a copy of its neighbour
                    proofs.append(index)
                    covered += index - start
            elif (index := self._inexact(start, large)) is None:
                break
            chain.append(index)
            start = index + 1
            if len(chain) > 3 * (len(proofs) + TRIES):
                return []
        if not proofs or covered < (self.rows - len(chain)) / 2 or 3 * len(proofs) < len(chain):
            return []
        sums = np.abs(np.nan_to_num(self.values[proofs]))
        figures = covered * np.count_nonzero(sums[-1])
        precise = np.median(np.maximum(sums / last_digit(sums), 1).prod(axis=1)) >= 100
        if figures < ENOUGH or not (precise or len(proofs) == 1):
            return []
        # The outer groups' totals follow the last subtotal.
        return chain + list(range(start, min(start + LEVELS, self.rows)))

    def _adding_up(self, indices: Array) -> tuple[Array, Array]:
        """Find the marked rows that add up those since the last mark, and count those."""
        starts = np.r_[0, indices[:-1] + 1]
        return adds_up(self._above(starts, indices), self.values[indices]), indices - starts

    def additive(self, indices: Array) -> Array:
        """Give the columns in which marked rows add up: not a mean, a rate or a count of kinds."""
        starts, values = np.r_[0, indices[:-1] + 1], self.values[indices]
        equal = np.abs(self._above(starts, indices) - values) <= CLOSE * np.abs(values)
        counts = np.count_nonzero(equal & (values != 0) & (indices - starts >= ENOUGH)[:, None], 0)
        additive: Array = 2 * counts >= counts.max()
        return additive

    def is_grouped(self, indices: Array) -> bool:
        """Whether so many marked rows add up that the table is laid out in groups."""
        exact, runs = self._adding_up(indices)
        with_figures = ~np.isnan(self.values[indices]).all(axis=1) & (runs > 0)
        covering = 3 * (runs[exact] + 1).sum() >= self.rows - len(indices)
        repeated = np.count_nonzero(exact & (runs > 2)) > 1
        return bool(
            exact.any() and 4 * exact.sum() >= with_figures.sum() and (covering or repeated)
        )

    def lone_totals(self, indices: Array) -> list[int]:
        """Give marked rows that add up too many figures for chance."""
        exact, runs = self._adding_up(indices)
        figures = (np.abs(self.values[indices]) > 0).sum(axis=1)
        from_top = adds_up(self.before[indices], self.values[indices]) & (
            indices * figures >= ENOUGH
        )
        return list(indices[(exact & (runs * figures >= ENOUGH) & (runs > 1)) | from_top])

    def _is_off(self, group: int, index: int, later: Array) -> bool:
        """Whether a row that does not add up still fits its group better than any later one."""
        if not np.nansum(np.abs(self.values[group : index + 1])):
            return True  # nothing adds up to nothing
        indices = np.r_[index, later]
        rows = np.abs(np.nan_to_num(self.values[indices]))
        errors = np.abs(np.abs(self._above(group, indices)) - rows) * (rows > 0)
        misses = np.where(rows.any(axis=1), errors.sum(axis=1), np.inf) / (rows.sum(axis=1) + CLOSE)
        return self._exceeds(group, index) and bool(misses.argmin() == 0)

    def subtotals(self, indices: Array) -> list[int]:
        """Give the marked rows of a grouped table that are not themselves counted in a subtotal."""
        values = self.values
        found: list[int] = []
        taken = np.zeros(values.shape[1])
        starts = np.zeros((len(indices) + 1, values.shape[1]))  # the rows' sums, without totals
        group = 0  # the row after the last total or heading
        for i, index in enumerate(indices.tolist()):
            row, here = values[index], self.before[index] - taken
            recent = np.r_[starts[:1], starts[max(0, i - LOOKBACK) : i + 1]]
            if not found:
                recent = np.r_[recent, self.before[: min(FOOTER, index)]]
            later = indices[i + 1 : i + LOOKBACK]
            if np.isnan(row).all():
                group = index + 1
            elif adds_up(here - recent, row).any() or self._is_off(group, index, later):
                found.append(index)
                taken, group = taken + np.nan_to_num(row), index + 1
            starts[i + 1] = self.before[index + 1] - taken
        return found


def _under_their_groups(values: Array, marked: Array, need_marks: bool) -> list[int]:
    report, indices = _Report(values), np.flatnonzero(marked)
    if len(indices) and (additive := report.additive(indices)).mean() <= MOST:
        report = _Report(values[:, additive])
    if len(indices) and report.is_grouped(indices):
        return report.subtotals(indices)
    if not need_marks and (chain := report.unlabelled()):
        return report.subtotals(np.union1d(chain, indices))
    return report.lone_totals(indices) if len(indices) else []


def find(values: Array, marked: Array, need_marks: bool) -> Array:
    """Find the rows that add up a group under or above them.

    Headings are marked, and have no figures.
    """
    totals = np.zeros(len(values), bool)
    if need_marks and not marked.any():
        return totals
    totals[_under_their_groups(values, marked, need_marks)] = True
    if totals.any():
        rest = np.flatnonzero(~totals)[::-1]
        found = rest[_under_their_groups(values[rest], marked[rest], need_marks)]
    else:  # without copying a large table
        above = _under_their_groups(values[::-1], marked[::-1], need_marks)
        found = len(values) - 1 - np.array(above, int)
    totals[found] = True
    return totals
