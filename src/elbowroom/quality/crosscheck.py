"""scikit-learn as a second opinion."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from threadpoolctl import threadpool_limits

from elbowroom.arrays import Array
from elbowroom.kmeans.block import distances, nearest
from elbowroom.kmeans.lloyd import lloyd
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.seeding import plus_plus
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solver import Solver
from elbowroom.kmeans.table import Table
from elbowroom.model.records import Solutions
from elbowroom.parallel.workspace import Workspace

SAMPLE = 2000
STARTS = 10
MAX_ITER = 300
CLOSE = 1e-9


@contextmanager
def one_thread() -> Iterator[None]:
    """scikit-learn adds in the order in which its threads arrive."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _meets_other_rules(sample: Sample, start: Array) -> bool:
    """Whether the run meets an empty cluster or a tie, or begins where it ends.

    scikit-learn refills an empty cluster, and lets rounding decide the other two.
    """
    centres = start
    for step in range(MAX_ITER):
        squares = np.sort(distances(sample.rows, centres), axis=0)
        after = lloyd(sample.table, centres, 1)
        tied = len(centres) > 1 and (squares[1] - squares[0] <= CLOSE * squares[1]).any()
        if tied or not after.sizes.all() or after.converged:
            return bool(tied or not after.sizes.all() or step == 0)
        centres = after.centres
    return False


def _verdict(sample: Sample, start: Array) -> str:
    # Decided first and by us alone, so that the count is the same on every machine.
    if _meets_other_rules(sample, start):
        return "apart"
    ours = lloyd(sample.table, start, MAX_ITER)
    theirs = KMeans(len(start), init=start, n_init=1, max_iter=MAX_ITER, tol=0, algorithm="lloyd")
    theirs.fit(sample.rows, sample_weight=sample.weights)
    agree = (
        ours.iterations == theirs.n_iter_
        and np.array_equal(nearest(sample.rows, ours.centres)[0], theirs.labels_)
        and np.allclose(ours.centres, theirs.cluster_centers_, rtol=CLOSE, atol=CLOSE)
        and math.isclose(ours.sse, theirs.inertia_, rel_tol=CLOSE, abs_tol=CLOSE)
    )
    return "agree" if agree else "differ"


def compare_runs(sample: Sample, k: int, settings: Settings) -> list[str]:
    """Give a verdict for each shared start: agree, differ or apart."""
    return [
        _verdict(sample, plus_plus(sample, k, Random(settings.seed + i))) for i in range(STARTS)
    ]


def fits(sample: Sample, k: int, settings: Settings) -> list[Array]:
    """Give the centres that scikit-learn's k-means++ and mini-batch find."""
    options = {"n_init": settings.n_init, "random_state": settings.seed % 2**32}
    peers = KMeans(k, **options), MiniBatchKMeans(k, **options)
    # Else BLAS would decide their ties, and not alike on each CPU.
    rows = sample.rows + CLOSE * np.random.RandomState(0).random_sample(sample.rows.shape)
    return [peer.fit(rows, sample_weight=sample.weights).cluster_centers_ for peer in peers]


@dataclass(frozen=True)
class Crosscheck:
    verdicts: Counter[str]
    errors: list[list[float]]  # k, then our SSE and that of each of scikit-learn's fits
    sampled: int | None


def compare(rows: Table, curve: Solutions, settings: Settings, work: Workspace) -> Crosscheck:
    sample = Solver(rows, settings).sample(SAMPLE)
    # On a sample all three are fitted to it and scored on it, like for like.
    solver, verdicts, errors = Solver(sample.table, settings), Counter[str](), []
    with one_thread():
        for k, best in work.progress(enumerate(curve.solutions, 1), "crosscheck"):
            ours = best.centres if sample.whole else solver.solve(k).centres
            verdicts.update(compare_runs(sample, k, settings))
            sse = [sample.table.sse(centres) for centres in [ours, *fits(sample, k, settings)]]
            errors.append([k, *(float(f"{round(value, 9):.7g}") for value in sse)])
    return Crosscheck(verdicts, errors, None if sample.whole else len(sample.rows))
