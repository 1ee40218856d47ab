"""From a table and settings to a solution for each k, by either method."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import TooFewRows
from elbowroom.kmeans import seeding, thorough
from elbowroom.kmeans.block import distances
from elbowroom.kmeans.lloyd import lloyd
from elbowroom.kmeans.sample import Favour, Sample, draw, favour_far, thin
from elbowroom.kmeans.search import Trial, by_lloyd
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solution import Solution
from elbowroom.kmeans.table import Table
from elbowroom.parallel import threads

FINE = 50_000  # rows in the sample that stands in for a large table
COARSE = 2048  # cells in the summary of that sample, for each 25 centres


class Solver:
    """The solution for a k depends on the rows and the settings, not on what was asked before."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self.table = table
        self.settings = settings
        self._summaries: dict[int, Sample] = {}

    @cached_property
    def one(self) -> Solution:
        return lloyd(self.table, self.table.low[None], 2)

    @property
    def _favour(self) -> Favour:
        return favour_far(self.one.centres, self.one.sse / self.table.weight)

    @cached_property
    def fine(self) -> Sample:
        return draw(self.table, FINE, self._favour)

    def sample(self, size: int) -> Sample:
        """All distinct rows if they are at most twice `size`, or else about `size` of them."""
        return self.fine if len(self.fine.rows) <= 2 * size else thin(self.fine, size, self._favour)

    def _require_rows(self, k: int) -> None:
        if k > len(self.fine.rows):
            raise TooFewRows(k, len(self.fine.rows))

    def coarse(self, k: int) -> Sample:
        """What the search breeds on: cells' means, which are far less noisy than single rows."""
        self._require_rows(k)
        size = COARSE * math.ceil(k / 25)
        if size not in self._summaries:
            summary = self.sample(size)
            if summary is not self.fine:
                summary = self.fine.pooled(summary.rows)
            self._summaries[size] = summary
        return self._summaries[size]

    def _starts(self, k: int) -> list[Array]:
        init, first = self.settings.init, self.settings.seed
        seeds = range(first, first + self.settings.n_init)
        if self.settings.method == "thorough":
            return [seeding.METHODS[init](self.coarse(k), k, Random(seed)) for seed in seeds]
        self._require_rows(k)
        if init == "random":
            return [seeding.textbook_rows(self.table, k, seed) for seed in seeds]
        return [seeding.METHODS[init](self.fine, k, Random(seed)) for seed in seeds]

    def plain_runs(self, k: int) -> Iterator[Solution]:
        """Where each seeded start ends under Lloyd alone, with its SSE on all rows."""
        max_iter = self.settings.max_iter
        if self.settings.method == "lloyd":
            return (lloyd(self.table, start, max_iter) for start in self._starts(k))
        plain = partial(by_lloyd, self.coarse(k), k=k, max_iter=max_iter)
        runs = threads.each(plain, self._starts(k))
        return (replace(run, sse=self.table.sse(run.centres)) for run in runs)

    def _search(self, k: int, start: Array | None = None) -> list[Trial]:
        """The samples' best optima. The table is not touched, so several k can run at once."""
        coarse, rng = self.coarse(k), Random(k)
        seeded = self._starts(k) if start is None else [start]
        found = thorough.breed(coarse, k, seeded, self.settings, rng)
        if coarse is self.fine:
            return found
        return thorough.judge(self.fine, found, self.settings, rng)

    def _finish(self, found: list[Trial]) -> Solution:
        return thorough.finish(self.table, found, self.fine.whole, self.settings.max_iter)

    def solve(self, k: int, start: Array | None = None) -> Solution:
        """The best solution for k. Given centres take the place of the seeded starts."""
        if self.settings.method == "lloyd":
            if start is not None:
                return lloyd(self.table, start, self.settings.max_iter)
            return min(self.plain_runs(k), key=lambda run: run.sse)
        return self.one if k == 1 else self._finish(self._search(k, start))

    def _split(self, solution: Solution) -> Solution:
        """One more centre, on the worst-served row: an SSE that cannot be higher."""
        rows = self.fine.rows
        worst = distances(rows, solution.centres).min(axis=0).argmax()
        return lloyd(self.table, np.vstack([solution.centres, rows[worst]]), self.settings.max_iter)

    def _with_summaries(self, ks: range) -> Iterator[int]:
        """Each summary is made here, once, before threads ask for it."""
        for k in ks:
            self.coarse(k)
            yield k

    def curve(self, k_max: int) -> Iterator[Solution]:
        """Solutions for k = 1 … k_max, or up to the number of distinct rows."""
        ks = range(1, min(k_max, len(self.fine.rows)) + 1)
        if self.settings.method == "lloyd":
            yield from map(self.solve, ks)
            return
        yield (before := self.one)
        # A large table keeps all threads busy by itself, and would only take more memory.
        spread = threads.stream if self.table.n <= FINE else map
        for found in spread(self._search, self._with_summaries(ks[1:])):
            solution = self._finish(found)
            if solution.sse > before.sse:
                solution = self._split(before)
            yield (before := solution)
