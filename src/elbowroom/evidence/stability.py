"""How well each segment survives a refit on resampled customers (Hennig 2007)."""

from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.history.overlap import cross, jaccard
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.search import Search
from elbowroom.kmeans.seeding import plus_plus
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace

RESAMPLES = 100
FRESH_STARTS = 3
MAX_ITER = 300
DRAWN = 0.632  # of the customers, in a bootstrap resample: 1 - 1/e
WORTH_THREADS = 10_000  # cells


def _refit(resample: Sample, centres: Array, rng: Random) -> Array:
    """The best of today's centres and fresh starts; the first alone would flatter the segments."""
    n = len(resample.rows)
    k = min(len(centres), n)
    starts = [centres] + [plus_plus(resample, min(n, 2 * k), rng) for _ in range(FRESH_STARTS)]
    return min(
        Search(resample, k, MAX_ITER).grow(starts, best=0), key=lambda trial: trial.sse
    ).centres


def stabilities(
    sample: Sample, solutions: list[Array], labels: list[Array], work: Workspace
) -> list[Array]:
    """For each set of centres, each cluster's mean Jaccard overlap with its best match."""
    seen = np.round(sample.weights * sample.chances)  # the customers behind each row

    def overlaps(number: int) -> list[Array]:
        # RandomState's stream is frozen, unlike that of NumPy's newer generators.
        drawn = np.random.RandomState(number).multinomial(int(seen.sum()), seen / seen.sum())
        kept, rng = drawn > 0, Random(number)
        resample = Sample(sample.rows[kept], (sample.weights / seen * drawn)[kept], False)
        # Hennig counts each drawn customer once.
        present = (sample.weights * np.where(seen > 1, np.minimum(1, DRAWN * drawn / seen), 1))[
            kept
        ]
        found = []
        for centres, before in zip(solutions, labels, strict=True):
            after = nearest(resample.rows, _refit(resample, centres, rng))[0]
            shared = cross(before[kept], after, (len(centres), len(centres)), present)
            found.append(np.where(shared.any(axis=1), jaccard(shared).max(axis=1), np.nan))
        return found

    spread = threads.stream if sample.rows.size > WORTH_THREADS else map
    runs = list(work.progress(spread(overlaps, range(RESAMPLES)), "stability", RESAMPLES))
    return [
        np.ma.masked_invalid(figures).mean(axis=0).filled(np.nan)
        for figures in zip(*runs, strict=True)
    ]
