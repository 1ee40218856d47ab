"""How well each segment survives a refit on resampled customers (Hennig 2007)."""

import math
from functools import partial
from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross, jaccard
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.search import descend
from elbowroom.kmeans.seeding import plus_plus
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace
from elbowroom.quality.advice import HIGHLY_STABLE, STABLE

RESAMPLES, ROUND = 100, 20  # at most, and between two looks at the result
SETTLED = 3  # standard errors between the least stability and the bars that decide the advice
MOST_CELLS = 20_000_000  # in all resamples together, so a wide table gets fewer
FRESH_STARTS = 3
MAX_ITER = 300
DRAWN = 0.632  # of the customers, in a bootstrap resample: 1 - 1/e
WORTH_THREADS = 10_000  # cells


def _fresh(resample: Sample, k: int, number: int) -> list[Array]:
    """Make starts of twice k centres. For a smaller k, their first centres are such starts too."""
    count, first = min(len(resample.rows), 2 * k), number * FRESH_STARTS
    return [plus_plus(resample, count, Random(first + i)) for i in range(FRESH_STARTS)]


def _refit(resample: Sample, centres: Array, fresh: list[Array]) -> Array:
    """Take the best of today's centres and fresh starts. The first alone would flatter."""
    k = min(len(centres), len(resample.rows))
    if k == 1:
        return centres[:1]
    starts = [centres, *(start[: 2 * k] for start in fresh)]
    trials = (descend(resample, start, k, MAX_ITER) for start in starts)
    return min(trials, key=lambda trial: trial.sse).centres


def _means(runs: list[Array]) -> Array:
    means: Array = np.ma.masked_invalid(runs).mean(axis=0).filled(np.nan)
    return means


def _is_close(runs: list[Array]) -> bool:
    """Say whether more resamples could put the least stability on the other side of a bar."""
    overlaps = np.ma.masked_invalid(runs)
    means, reach = overlaps.mean(axis=0), SETTLED * overlaps.std(axis=0) / math.sqrt(len(runs))
    low, high = (round(float((means + sign * reach).min()), 9) for sign in (-1, 1))
    return any(low < bar <= high for bar in (STABLE, HIGHLY_STABLE))


def stabilities(
    sample: Sample, solutions: list[Array], labels: list[Array], work: Workspace
) -> list[Array]:
    """Give each cluster's mean Jaccard overlap with its best match, for each set of centres."""
    seen = np.round(sample.weights * sample.chances)  # the customers behind each row

    def overlaps(chosen: list[int], number: int) -> list[Array]:
        # RandomState's stream is frozen, unlike that of NumPy's newer generators.
        drawn = np.random.RandomState(number).multinomial(int(seen.sum()), seen / seen.sum())
        kept = drawn > 0
        resample = Sample(sample.rows[kept], (sample.weights / seen * drawn)[kept], False)
        # Hennig counts each drawn customer once.
        once = np.where(seen > 1, np.minimum(1, DRAWN * drawn / seen), 1)
        present = (sample.weights * once)[kept]
        found, fresh = [], _fresh(resample, max(len(solutions[i]) for i in chosen), number)
        for centres, before in ((solutions[i], labels[i]) for i in chosen):
            after = nearest(resample.rows, _refit(resample, centres, fresh))[0]
            shared = cross(before[kept], after, (len(centres), len(centres)), present)
            found.append(np.where(shared.any(axis=1), jaccard(shared).max(axis=1), np.nan))
        return found

    spread = threads.stream if sample.rows.size > WORTH_THREADS else map
    most = min(max(MOST_CELLS // sample.rows.size, ROUND), RESAMPLES)
    runs: list[list[Array]] = [[] for _ in solutions]
    close = list(range(len(solutions)))
    for start in work.progress(range(0, most, ROUND), "stability", math.ceil(most / ROUND)):
        numbers = range(start, min(start + ROUND, most)) if close else []
        for found in spread(partial(overlaps, close), numbers):
            for i, own in zip(close, found, strict=True):
                runs[i].append(own)
        close = [i for i in close if _is_close(runs[i])]
    return list(map(_means, runs))
