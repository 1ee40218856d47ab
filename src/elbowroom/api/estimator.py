"""The engine as a scikit-learn estimator."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from elbowroom import environment
from elbowroom.api.inputs import (
    SEED_LIMIT,
    as_floats,
    check_unused,
    finite_floats,
    is_dask,
    refuse_nat,
    settings_of,
    table_of,
)
from elbowroom.arrays import Array
from elbowroom.errors import TooFewRows, counted
from elbowroom.kmeans.block import Block, cut, distances, nearest
from elbowroom.kmeans.settings import MOST_CLUSTERS, Settings, whole_number
from elbowroom.kmeans.solution import Solution, size_ranks
from elbowroom.kmeans.solver import Solver
from elbowroom.parallel import threads


def _label(centres: Array, numbers: Array, rows: Array) -> Array:
    labels: Array = numbers[nearest(finite_floats(rows), centres)[0]]
    return labels


def _measure(centres: Array, rows: Array) -> Array:
    lengths: Array = np.sqrt(distances(finite_floats(rows), centres).T)
    return lengths


def _by_blocks(function: Callable[[Array], Array], X: Array) -> Array:
    environment.set_threads()
    blocks = cut(X, workers=threads.count())
    return np.concatenate(threads.each(function, [block.rows for block in blocks]))


def _solve(solver: Solver, k: int, starts: list[Array | None]) -> Solution:
    """As in scikit-learn, too few distinct rows give a warning and empty clusters."""
    try:
        return min((solver.solve(k, start) for start in starts), key=lambda run: run.sse)
    except TooFewRows as error:
        warnings.warn(str(error), ConvergenceWarning, stacklevel=3)
        found, spare = solver.solve(error.distinct), (0, k - error.distinct)
    centres = np.pad(found.centres, (spare, (0, 0)), "edge")
    return replace(found, centres=centres, sizes=np.pad(found.sizes, spare))


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """K-means whose result does not depend on threads, row order or machine.

    Parameters
    ----------
    n_clusters : int
    method : {"thorough", "lloyd"}
        "thorough" searches for the lowest SSE; "lloyd" takes the best of plain restarts.
    init : {"k-means++", "random", "farthest", "kmc2"}, array of centres, or callable
        With "lloyd", an array means one textbook run whose labels keep the array's order.
        `init(X, n_clusters, random_state)` returns centres. "lloyd" calls it for each start,
        and "thorough" once.
    n_init : int or "auto"
        The number of seeded starts; "auto" is 10. The thorough search's effort grows in proportion.
    max_iter : int
    random_state : int, RandomState or None
        Start i uses `random_state + i`. None means 0.
    verbose : int
        Above 0, `fit` prints the SSE and the iterations of the run that won.
    tol, algorithm, copy_x
        As in scikit-learn, but without effect: a run goes on until no centre moves, "lloyd" and
        "elkan" give one result, and X is never changed.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        Clusters are numbered from 0, largest first. Lazy if X is a Dask array.
    cluster_centers_ : array of shape (n_clusters, n_features)
    inertia_ : float
    n_iter_ : int
        The iterations of the run that won.
    converged_ : bool
        False if that run stopped at `max_iter`.
    """

    def __init__(
        self,
        n_clusters: int = 5,
        *,
        method: str = "thorough",
        init: Any = "k-means++",
        n_init: int | str = 10,
        max_iter: int = 300,
        random_state: Any = 0,
        tol: float = 0.0,
        algorithm: str = "lloyd",
        verbose: int = 0,
        copy_x: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.tol = tol
        self.algorithm = algorithm
        self.verbose = verbose
        self.copy_x = copy_x

    def _checked(self, X: Any, reset: bool = False) -> Any:
        """NaN is found later, block by block, which for a Dask array is when it is computed."""
        if is_dask(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        refuse_nat(X)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)

    def _start(self, centres: Any, k: int) -> Array:
        start = as_floats(centres).copy()
        if start.shape != (k, self.n_features_in_) or not np.isfinite(start).all():
            raise ValueError(f"init must be finite and of shape {(k, self.n_features_in_)}.")
        return start

    def _starts(self, X: Any, k: int, settings: Settings) -> list[Array | None]:
        """Give a start for each search. None leaves the starts to the engine."""
        if isinstance(self.init, str):
            return [None]
        if not callable(self.init):
            return [self._start(self.init, k)]
        calls = settings.n_init if settings.method == "lloyd" else 1
        states = [np.random.RandomState((settings.seed + i) % SEED_LIMIT) for i in range(calls)]
        return [self._start(self.init(X, k, random_state=state), k) for state in states]

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster X as it is. A weight of 2 counts a row twice, and 0 leaves it out."""
        k = whole_number("n_clusters", self.n_clusters, 1, MOST_CLUSTERS)
        check_unused(self.tol, self.algorithm)
        init = self.init if isinstance(self.init, str) else "k-means++"
        settings = settings_of(self.method, init, self.n_init, self.max_iter, self.random_state)
        X = self._checked(X, reset=True)
        table = table_of(X, sample_weight)
        centres_given = not isinstance(self.init, str) and not callable(self.init)
        if k > X.shape[0] and not centres_given:
            raise ValueError(f"n_samples={X.shape[0]} should be >= n_clusters={k}.")
        found = _solve(Solver(table, settings), k, self._starts(X, k, settings))
        if self.verbose:
            print(f"SSE {found.sse} after {counted(found.iterations, 'iteration')}.")

        keeps_order = centres_given and self.method == "lloyd"
        # Ties go by the engine's order, so numbers are applied after assigning.
        numbers = np.arange(k) if keeps_order else size_ranks(found.sizes, found.centres)
        self._numbers = numbers.astype(np.int32)
        self._n_features_out = k
        self.cluster_centers_ = found.centres[np.argsort(numbers)]
        self.inertia_, self.n_iter_, self.converged_ = found.sse, found.iterations, found.converged
        if is_dask(X) or table.n < len(X):
            self.labels_ = self._predict(X)
        else:
            labels = table.blocks.map(Block.labels, table.grid, found.centres)
            del table  # frees the bounds before the labels are widened
            self.labels_ = np.concatenate([self._numbers.take(part) for part in labels])
        return self

    def _predict(self, X: Any) -> Any:
        label = partial(_label, self.cluster_centers_[self._numbers], self._numbers)
        if is_dask(X):
            return X.rechunk({1: -1}).map_blocks(label, drop_axis=1, meta=self._numbers[:0])
        return _by_blocks(label, X)

    def predict(self, X: Any) -> Any:
        """Give each row's nearest cluster."""
        check_is_fitted(self)
        return self._predict(self._checked(X))

    def transform(self, X: Any) -> Any:
        """Give each row's distance from each centre."""
        check_is_fitted(self)
        X, measure = self._checked(X), partial(_measure, self.cluster_centers_)
        if is_dask(X):
            chunks = X.chunks[0], (len(self._numbers),)
            return X.rechunk({1: -1}).map_blocks(measure, chunks=chunks, meta=np.empty((0, 0)))
        return _by_blocks(measure, X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give the SSE of X against the centres, negated so that higher is better."""
        check_is_fitted(self)
        return -table_of(self._checked(X), sample_weight).sse(self.cluster_centers_)
