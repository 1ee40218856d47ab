"""Refusing missing values that would otherwise pass for numbers."""

from typing import Any

import numpy as np

from elbowroom.arrays import Array

TIME_KINDS = "mM"  # NumPy's letters for durations and dates
OBJECT_KIND = "O"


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
