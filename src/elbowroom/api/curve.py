"""The elbow search."""

from dataclasses import dataclass
from typing import Any

from elbowroom.api.inputs import settings_of, table_of
from elbowroom.kmeans.knee import suggest
from elbowroom.kmeans.settings import MOST_CLUSTERS, whole_number
from elbowroom.kmeans.solver import Solver


@dataclass(frozen=True)
class Curve:
    """The result of `elbow`.

    Attributes
    ----------
    sse : dict
        The lowest sum of squared errors found for each k.
    suggested_k : int or None
        Where the curve bends, or None if it has no clear bend.
    """

    sse: dict[int, float]
    suggested_k: int | None


def elbow(
    X: Any,
    k_max: int = 10,
    n_init: int | str = 10,
    random_state: Any = 0,
    *,
    method: str = "thorough",
    init: str = "k-means++",
    max_iter: int = 300,
    sample_weight: Any = None,
) -> Curve:
    """Cluster X for k = 1 … k_max. X is not standardised.

    Parameters
    ----------
    X : array-like, DataFrame or Dask array of shape (n_samples, n_features)
    k_max : int
        The curve ends earlier if X has fewer distinct rows.
    n_init, random_state, method, init, max_iter, sample_weight
        As in `KMeans`.
    """
    k_max = whole_number("k_max", k_max, 1, MOST_CLUSTERS)
    settings = settings_of(method, init, n_init, max_iter, random_state)
    table = table_of(X, sample_weight)
    sse = [solution.sse for solution in Solver(table, settings).curve(k_max)]
    return Curve(dict(enumerate(sse, 1)), suggest(sse, max(table.n, table.weight)))
