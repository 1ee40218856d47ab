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
    """Which cells read like the label of a total or a statistic."""
    return mask(matches(text, _LABEL)) if has_words(text) else np.zeros(len(text), bool)


def share_that(holds: Array, values: Array) -> Array:
    """Of each row's figures that are neither empty nor 0."""
    figures = np.abs(values) > 0
    share: Array = (holds & figures).sum(axis=-1) / np.maximum(figures.sum(axis=-1), 1)
    return share


def roughly(sums: Array, values: Array) -> Array:
    within = (np.abs(values) <= 2 * np.abs(sums)) & (np.abs(sums) <= 2 * np.abs(values))
    return share_that(within, values) > MOST


def adds_up(sums: Array, values: Array) -> Array:
    return share_that(np.abs(sums - values) <= CLOSE * np.abs(values), values) > MOST


def last_digit(values: Array) -> Array:
    """The place value of each number's last digit: 0.01 for 12.34, and 100 for 1200."""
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

    def _above(self, start: Array | int, places: Array) -> Array:
        sums: Array = self.before[places] - self.before[start]
        return sums

    def _exceeds(self, start: int, place: int) -> bool:
        """Whether the row is larger than each of those from `start`."""
        row, peaks = self.values[place], np.fmax.reduce(np.abs(self.values[start:place]), initial=0)
        return place > start and bool(share_that(np.abs(row) > peaks, row) > MOST)

    def _large(self) -> Array:
        """The rows that may add up many: those near the sum of the rows just above."""
        least = np.abs(np.diff(self.before[::NEAR], axis=0)).min(axis=0, initial=np.inf)
        large = [
            np.abs(column[NEAR:]) > bar / 4
            for column, bar in zip(self.values.T, least, strict=True)
        ]
        places = NEAR + np.flatnonzero(np.logical_or.reduce(large))
        window = np.abs(self._above(places - NEAR, places))
        return places[(2 * np.abs(self.values[places]) > window).any(axis=1)]

    def _tried(self, start: int, large: Array) -> Iterator[Array]:
        yield np.arange(start + 1, min(start + NEAR, self.rows))
        yield large[large.searchsorted(start + NEAR) :][:FAR]

    def _closing(self, start: int, large: Array) -> int | None:
        """The first row that adds up those from `start`."""
        for places in self._tried(start, large):
            if len(found := places[adds_up(self._above(start, places), self.values[places])]):
                return int(found[0])
        return None

    def _inexact(self, start: int, large: Array) -> int | None:
        """An outer total, or a subtotal that is off: the rows after it add up again."""
        places = np.concatenate(list(self._tried(start, large)))
        near = places[roughly(self._above(start, places), self.values[places])].tolist()
        # Read from the bottom up, a table begins with its footer.
        for place in [*near[:TRIES], *range(start, max(start + 2, FOOTER))]:
            if place < self.rows - 1 and self._closing(place + 1, large) is not None:
                return int(place)
        return self.rows - 1 if self.rows - 1 in near else None

    def unlabelled(self) -> list[int]:
        """A chain of subtotals from the first row on, if it is too long to be chance."""
        head = np.nan_to_num(self.values[:FAR])
        if (np.abs(head.sum(axis=0)) > ONE_SIDED * np.abs(head).sum(axis=0)).mean() < MOST:
            return []
        large = self._large()
        chain, proofs, covered, start = [], [], 0, 0
        while start < self.rows:
            if (place := self._closing(start, large)) is not None:
                if self._exceeds(start, place):  # else it may be a copy of its neighbour
                    proofs.append(place)
                    covered += place - start
            elif (place := self._inexact(start, large)) is None:
                break
            chain.append(place)
            start = place + 1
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

    def _adding_up(self, places: Array) -> tuple[Array, Array]:
        """Which marked rows add up those since the marked row before, and how many those are."""
        starts = np.r_[0, places[:-1] + 1]
        return adds_up(self._above(starts, places), self.values[places]), places - starts

    def additive(self, places: Array) -> Array:
        """The columns in which marked rows add up: not a mean, a rate or a count of kinds."""
        starts, values = np.r_[0, places[:-1] + 1], self.values[places]
        equal = np.abs(self._above(starts, places) - values) <= CLOSE * np.abs(values)
        counts = np.count_nonzero(equal & (values != 0) & (places - starts >= ENOUGH)[:, None], 0)
        additive: Array = 2 * counts >= counts.max()
        return additive

    def is_grouped(self, places: Array) -> bool:
        """Whether so many marked rows add up that the table is laid out in groups."""
        exact, runs = self._adding_up(places)
        with_figures = ~np.isnan(self.values[places]).all(axis=1) & (runs > 0)
        covering = 3 * (runs[exact] + 1).sum() >= self.rows - len(places)
        repeated = np.count_nonzero(exact & (runs > 2)) > 1
        return bool(
            exact.any() and 4 * exact.sum() >= with_figures.sum() and (covering or repeated)
        )

    def lone_totals(self, places: Array) -> list[int]:
        """Marked rows that add up too many figures for chance."""
        exact, runs = self._adding_up(places)
        figures = (np.abs(self.values[places]) > 0).sum(axis=1)
        from_top = adds_up(self.before[places], self.values[places]) & (places * figures >= ENOUGH)
        return list(places[(exact & (runs * figures >= ENOUGH) & (runs > 1)) | from_top])

    def _is_off(self, group: int, place: int, later: Array) -> bool:
        """Whether a row that does not add up still fits its group better than any later one."""
        if not np.nansum(np.abs(self.values[group : place + 1])):
            return True  # nothing adds up to nothing
        places = np.r_[place, later]
        rows = np.abs(np.nan_to_num(self.values[places]))
        errors = np.abs(np.abs(self._above(group, places)) - rows) * (rows > 0)
        misses = np.where(rows.any(axis=1), errors.sum(axis=1), np.inf) / (rows.sum(axis=1) + CLOSE)
        return self._exceeds(group, place) and bool(misses.argmin() == 0)

    def subtotals(self, places: Array) -> list[int]:
        """The marked rows of a grouped table that are not themselves counted in a subtotal."""
        values = self.values
        found: list[int] = []
        taken = np.zeros(values.shape[1])
        starts = np.zeros((len(places) + 1, values.shape[1]))  # the rows' sums, without totals
        group = 0  # the row after the last total or heading
        for i, place in enumerate(places.tolist()):
            row, here = values[place], self.before[place] - taken
            recent = np.r_[starts[:1], starts[max(0, i - LOOKBACK) : i + 1]]
            if not found:
                recent = np.r_[recent, self.before[: min(FOOTER, place)]]
            later = places[i + 1 : i + LOOKBACK]
            if np.isnan(row).all():
                group = place + 1
            elif adds_up(here - recent, row).any() or self._is_off(group, place, later):
                found.append(place)
                taken, group = taken + np.nan_to_num(row), place + 1
            starts[i + 1] = self.before[place + 1] - taken
        return found


def _under_their_groups(values: Array, marked: Array, need_marks: bool) -> list[int]:
    report, places = _Report(values), np.flatnonzero(marked)
    if len(places) and (additive := report.additive(places)).mean() <= MOST:
        report = _Report(values[:, additive])
    if len(places) and report.is_grouped(places):
        return report.subtotals(places)
    if not need_marks and (chain := report.unlabelled()):
        return report.subtotals(np.union1d(chain, places))
    return report.lone_totals(places) if len(places) else []


def find(values: Array, marked: Array, need_marks: bool) -> Array:
    """Which rows add up a group under or above them. Headings are marked, and have no figures."""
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
