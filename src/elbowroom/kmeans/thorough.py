"""The default method: breed on a summary, judge on a sample, converge on all rows."""

import math
from dataclasses import dataclass, replace
from random import Random

from elbowroom.arrays import Array
from elbowroom.kmeans import seeding
from elbowroom.kmeans.block import distances
from elbowroom.kmeans.lloyd import lloyd
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.search import SAME, Search, Trial
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solution import Solution, by_position
from elbowroom.kmeans.table import Table

AUDITION = 5  # iterations on all rows by which finalists are compared
TIED = 0.0015  # of the SSE: on shapeless data, a finalist this close may still win in the end
# Such ties are all run to their end, as far as this many rows allow. They matter less in a larger
# table, where chance moves the SSE less.
FINAL_ROWS, MOST_CONVERGED = 1_500_000, 6


@dataclass(frozen=True)
class _Shortlist:
    """The best trials whose centres really differ. Shares are of the SSE."""

    most: int
    within: float
    apart: float

    def of(self, trials: list[Trial]) -> list[Array]:
        kept: list[Array] = []
        for trial in trials:
            if len(kept) == self.most or trial.sse > trials[0].sse * (1 + self.within):
                break
            shifts = (distances(trial.centres, other).min(axis=0) * trial.sizes for other in kept)
            if all(math.fsum(shift.tolist()) > self.apart * trial.sse for shift in shifts):
                kept.append(trial.centres)
        return kept


CANDIDATES = _Shortlist(most=12, within=0.06, apart=0.01)
FINALISTS = _Shortlist(most=3, within=0.006, apart=0.004)


def breed(
    coarse: Sample, k: int, seeded: list[Array], settings: Settings, rng: Random
) -> list[Trial]:
    """Optima of a small sample, best first. A seeded start has a say only by doing better."""
    search, effort = Search(coarse, k, settings.max_iter), settings.n_init / 10
    n, d = coarse.rows.shape
    # Small tables can afford to make sure of the very best.
    room = 24_600 / (n * (d + 6)) if coarse.whole else 0
    most = math.ceil(effort * max(k, room * math.sqrt(room) * max(k, 6)))
    patience = math.ceil(effort * max(30, 4 * k, 12 * k - 80))
    sizes = [min(n, k + i % 2 * k) for i in range(math.ceil(16 * effort))]
    found = search.grow([seeding.plus_plus(coarse, size, rng) for size in sizes])
    found = search.evolve(found, rng, most, patience)
    # On a summary, a smaller lead says nothing about the table.
    bar = found[0].sse * (1 - (SAME if coarse.whole else 0.002))
    if better := [trial.centres for trial in search.grow(seeded, best=0) if trial.sse < bar]:
        found = search.evolve(found + search.grow(better), rng, most, patience)
    return found


def judge(fine: Sample, found: list[Trial], settings: Settings, rng: Random) -> list[Trial]:
    """A summary cannot rank near ties, so a larger sample ranks the best optima again."""
    k = len(found[0].centres)
    search = Search(fine, k, settings.max_iter)
    most = int(settings.n_init * k * 3000 / fine.rows.size)
    return search.evolve(search.grow(CANDIDATES.of(found)), rng, most, k)


def _sorted(centres: Array) -> Array:
    ordered: Array = centres[by_position(centres)]
    return ordered


def finish(table: Table, found: list[Trial], whole: bool, max_iter: int) -> Solution:
    """Converge on all rows, after a short audition where a sample left a doubt."""
    if whole:
        best = found[0]
        final = lloyd(table, _sorted(best.centres), max_iter)
        converged = best.converged and final.converged
        return replace(final, iterations=best.iterations, converged=converged)
    affordable = min(max(1, FINAL_ROWS // table.n), MOST_CONVERGED)
    finalists = replace(FINALISTS, most=max(FINALISTS.most, affordable))
    starts = [_sorted(centres) for centres in finalists.of(found)]
    if len(starts) > 1:
        runs = [lloyd(table, start, min(AUDITION, max_iter), hurry=True) for start in starts]
        runs = sorted(runs, key=lambda run: run.sse)[:affordable]
        starts = [run.centres for run in runs if run.sse <= runs[0].sse * (1 + TIED)]
    finals = (lloyd(table, start, max_iter, hurry=True) for start in starts)
    return min(finals, key=lambda run: run.sse)
