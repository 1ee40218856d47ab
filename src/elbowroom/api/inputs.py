"""From what a notebook passes in to the engine's table and settings."""

from numbers import Real
from typing import Any

import numpy as np

from elbowroom import environment
from elbowroom.arrays import Array
from elbowroom.errors import UserError
from elbowroom.kmeans.block import Block, cut
from elbowroom.kmeans.settings import Settings, one_of
from elbowroom.kmeans.table import Table
from elbowroom.parallel import workers
from elbowroom.parallel.spread import Spread

AUTO_STARTS = Settings().n_init
ALGORITHMS = ("lloyd", "elkan")
SEED_LIMIT = 2**31 - 1
HEAVIEST = 1e50  # beyond this, weighted sums of squares overflow

TIME_KINDS = "mM"  # NumPy's letters for durations and dates
OBJECT_KIND = "O"


def is_dask(X: Any) -> bool:
    return hasattr(X, "dask") and hasattr(X, "chunks")


def settings_of(
    method: str, init: str, n_init: int | str, max_iter: int, random_state: Any
) -> Settings:
    if isinstance(n_init, str):
        if n_init != "auto":
            raise UserError(f"n_init is {n_init!r}. Use a whole number or 'auto'.")
        n_init = AUTO_STARTS
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(SEED_LIMIT)
    return Settings(method, init, n_init, max_iter, 0 if random_state is None else random_state)


def check_unused(tol: Any, algorithm: Any) -> None:
    """scikit-learn's ways to save time have no effect here, but a slip in one is still named."""
    if not isinstance(tol, Real) or not float(tol) >= 0:
        raise UserError(f"tol is {tol!r}. Use a number from 0 up.")
    one_of("algorithm", algorithm, ALGORITHMS)


def _weights(sample_weight: Any, n: int) -> Array:
    weights = np.asarray(sample_weight, dtype=float)
    weights = np.full(n, weights) if weights.ndim == 0 else weights
    if weights.shape != (n,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n} rows.")
    if not (weights.min() >= 0 and weights.max() <= HEAVIEST):
        raise ValueError(f"sample_weight must not be negative, NaN or beyond {HEAVIEST:g}.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero. At least one weight must be above zero.")
    return weights


def _floats(X: Any) -> Array:
    values = np.asarray(X)
    refuse_nat(values)
    try:
        if values.dtype.kind not in "cmM":
            return values.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    raise ValueError("X must hold real numbers only: no text, dates or missing values.")


def _blocks(chunks: list[Any]) -> list[Block]:
    return [block for chunk in chunks for block in cut(as_floats(chunk))]


def _dask_blocks(X: Any) -> Spread[Block]:
    """Give the array's chunks as blocks, on the workers that compute them."""
    import dask
    from distributed import default_client

    chunks = list(X.rechunk({1: -1}).to_delayed().ravel())
    named = environment.cluster()
    try:
        client = named or default_client()
    except ValueError:
        return Spread.of(_blocks(list(dask.base.compute(*chunks))))  # no cluster to keep them on
    workers.check(client)
    # A shard for each chunk, so that a persisted chunk stays where it is.
    shards = [[future] for future in client.compute(chunks)]
    return workers.Cluster[Any](shards, client).derive(_blocks)


def table_of(X: Any, sample_weight: Any = None) -> Table:
    environment.set_threads()
    if not is_dask(X):
        X = _floats(X)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"X has shape {X.shape}. It needs rows, and a column for each feature.")
    if is_dask(X):
        if sample_weight is not None:
            raise ValueError("sample_weight cannot be used with a Dask array.")
        return Table.of_blocks(_dask_blocks(X))
    if sample_weight is None:
        return Table.of(X)
    weights = _weights(sample_weight, len(X))
    if weights.all():
        return Table.of(X, weights)
    counted = weights > 0
    return Table.of(X[counted], weights[counted])


def _is_nat(cell: object) -> bool:
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return bool(np.isnat(cell))
    return type(cell).__name__ == "NaTType"  # pandas' own, known without importing pandas


def _holds_nat(X: Any) -> bool:
    if hasattr(X, "iloc") and X.ndim == 2:
        # By column, since a frame of mixed types would be copied as Python objects.
        suspects = [j for j, kind in enumerate(X.dtypes) if kind.kind in TIME_KINDS + OBJECT_KIND]
        return any(_holds_nat(X.iloc[:, j]) for j in suspects)
    values = np.asarray(X)
    if values.dtype.kind in TIME_KINDS:
        return bool(np.isnat(values).any())
    return values.dtype.kind == OBJECT_KIND and any(map(_is_nat, values.flat))


def refuse_nat(X: Any) -> None:
    """Call this before converting: as a float, NaT is not NaN but the finite -2**63."""
    if _holds_nat(X):
        raise ValueError(
            "Input X contains NaT, the NaN of dates and durations. Drop or fill those rows first."
        )


def as_floats(rows: Any) -> Array:
    refuse_nat(rows)
    return np.asarray(rows, dtype=float)


def finite_floats(rows: Any) -> Array:
    values = as_floats(rows)
    if not np.isfinite(values).all():
        raise ValueError("Input X contains NaN or infinity. Drop or fill those rows first.")
    return values
