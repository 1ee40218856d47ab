"""The search for the lowest SSE on a sample: a small population of local optima, bred in turns."""

from dataclasses import dataclass
from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans import kernels
from elbowroom.kmeans.block import distances
from elbowroom.kmeans.sample import Cells, Sample
from elbowroom.kmeans.seeding import pick
from elbowroom.kmeans.solution import Solution
from elbowroom.parallel import threads

BROOD = 8  # children in a generation; fixed, so that the thread count has no say
SURVIVORS = 48
SAME = 1e-11  # SSEs closer than this share are one optimum
WORTH_POLISHING = 1.05  # Hartigan's moves seldom gain more than this
WORTH_THREADS = 50_000  # cells times k, below which handing a trial over costs more than it saves


@dataclass(frozen=True)
class Trial(Solution):
    errors: Array  # the running total of the rows' squared errors


def _hartigan(sample: Sample, cells: Cells, start: Array, passes: int) -> Trial:
    from elbowroom.kmeans import sparse

    (k, d), errors = start.shape, np.zeros(len(sample.rows))
    sums, clusters = np.zeros((d, k + -k % sparse.LANES)), np.ones((sparse.FIGURES, k))
    sums[:, :k] = (start - sample.low).T
    ending = sparse.descend(*cells, sample.weights, passes, sums, clusters, errors)
    centres = np.array((sums[:, :k] * clusters[sparse.TO_MEAN]).T + sample.low, order="C")
    running = errors.cumsum()
    return Trial(centres, clusters[sparse.SIZE], running[-1], *ending, running)


def descend(
    sample: Sample, start: Array, k: int, max_iter: int, polish_below: float = 0.0
) -> Trial:
    """The local optimum with k centres below a start that has k or more."""
    if not (sample.sparse and max_iter):
        return by_lloyd(sample, start, k, max_iter, polish_below)
    if len(start) > k:
        surplus, start = _hartigan(sample, sample.sparse, start, 1), np.empty((k, len(start.T)))
        kernels.merge(surplus.centres, surplus.sizes, start)
    return _hartigan(sample, sample.sparse, start, max_iter)


def by_lloyd(
    sample: Sample, start: Array, k: int, max_iter: int, polish_below: float = 0.0
) -> Trial:
    (n, d), start = sample.rows.shape, np.array(start, order="C")
    problem = sample.rows, sample.weights, sample.table.grid
    centres, sizes, errors = np.empty((k, d)), np.empty(k), np.empty(n)
    ending = kernels.descend(*problem, start, max_iter, polish_below, centres, sizes, errors)
    return Trial(centres, sizes, *ending, errors)


def _splice(mother: Array, father: Array, place: Array, count: int) -> Array:
    """The mother's `count` centres nearest a place, and the father's beyond them."""
    hers, his = distances(mother, place)[0], distances(father, place)[0]
    border = np.sort(hers)[count]
    return np.concatenate([mother[hers < border], father[his >= border]])


def _nudge(centres: Array, rows: Array, rng: Random) -> Array:
    """For each row, draw one of its two nearest centres part of the way towards it."""
    centres = centres.copy()
    for row, order in zip(rows, distances(centres, rows).argsort(kind="stable"), strict=True):
        chosen = order[int(rng.random() < 0.5)]
        centres[chosen] += rng.random() * (row - centres[chosen])
    return centres


def _child(sample: Sample, population: list[Trial], rng: Random) -> Array:
    """A start with k centres or more, made from two of the population, better ones more often."""

    def below(limit: float) -> int:
        return int(rng.random() * limit)

    def badly_served(count: int) -> Array:
        return sample.rows.take(pick(mother.errors, rng, count), axis=0)

    mother, father = (population[below(rng.random() * len(population))] for _ in range(2))
    k, kind = len(mother.centres), rng.random()
    anywhere = sample.rows[below(len(sample.rows))]
    if kind < 0.15 and mother is not father:
        return np.concatenate([mother.centres, father.centres, badly_served(1)])
    if kind < 0.35 and mother is not father:
        centres = _splice(mother.centres, father.centres, anywhere[None], 1 + below(k - 1))
        return np.concatenate([centres, badly_served(max(0, k - len(centres)))])
    if kind < 0.5:
        return np.concatenate([mother.centres, badly_served(1 + below(k / 2))])
    if kind < 0.75:
        centres = mother.centres.copy()
        centres[below(k)] = badly_served(1)[0] if kind < 0.625 else anywhere
        return centres
    # Shifting a few borders of the best reaches optima that differ by a small group of rows.
    return _nudge(population[0].centres, badly_served(1 + below(4)), rng)


def ranked(trials: list[Trial]) -> list[Trial]:
    """Best first, each optimum once."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda trial: trial.sse):
        if not kept or trial.sse > kept[-1].sse * (1 + SAME):
            kept.append(trial)
    return kept


@dataclass(frozen=True)
class Search:
    """A search for k centres. Its effort is counted in generations, never in seconds."""

    sample: Sample
    k: int
    max_iter: int

    def grow(self, starts: list[Array], best: float = np.inf) -> list[Trial]:
        """The local optimum below each start. `best` is the SSE to beat."""
        sample = self.sample
        # Single rows' moves would only fit a sample's accidents.
        bar = best * WORTH_POLISHING if sample.whole else 0.0

        def grow_one(start: Array) -> Trial:
            return descend(sample, start, self.k, self.max_iter, bar)

        return threads.each(grow_one, starts, sample.rows.size * self.k >= WORTH_THREADS)

    def evolve(self, found: list[Trial], rng: Random, most: int, patience: int) -> list[Trial]:
        """Breed for `most` generations, or until `patience` in a row brought nothing better."""
        found, stalled = ranked(found), 0
        for _ in range(most):
            best = found[0].sse
            if stalled >= patience or best == 0:
                break
            parents = found[:SURVIVORS]
            children = self.grow([_child(self.sample, parents, rng) for _ in range(BROOD)], best)
            # On a sample the runners-up are kept: the whole table may rank them higher.
            found = ranked(found + children)[: SURVIVORS if self.sample.whole else 8 * SURVIVORS]
            stalled = 0 if found[0].sse < best * (1 - SAME) else stalled + 1
        return found
