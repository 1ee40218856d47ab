"""Standardising: exact means and deviations, without the customers who are set aside."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.kmeans import exact
from elbowroom.parallel.spread import Spread
from elbowroom.errors import UserError
from elbowroom.features import transforms

NOISE = 2.0**-49  # a range this small beside the values is rounding, not variation


@dataclass(frozen=True)
class Ruler:
    """The mean and population deviation of the columns that vary."""

    columns: list[int]
    mean: list[float]
    deviation: list[float]

    def apply(self, values: Array) -> Array:
        scaled: Array = _columns(values, self.columns) - np.array(self.mean)
        scaled /= np.array(self.deviation)
        return scaled

    def extremeness(self, values: Array) -> Array:
        return transforms.row_sums(np.square(self.apply(values)))


def _columns(values: Array, columns: list[int]) -> Array:
    return values if len(columns) == values.shape[1] else values.T[columns].T


@dataclass(frozen=True)
class Scaling:
    features: list[str]
    transform: str
    varying: list[int]  # the features that enter the transform
    ruler: Ruler  # for the transformed values
    everyone: Ruler | None = None  # the ruler before anyone was set aside
    limit: float | None = None  # the extremeness above which a customer is set aside
    shared: list[int] | None = None  # under `share`, the amounts among the varying; None: all

    @staticmethod
    def of(stored: dict[str, Any]) -> "Scaling":
        rulers: dict[str, Any] = {
            key: Ruler(**stored[key]) for key in ("ruler", "everyone") if stored[key]
        }
        return Scaling(**stored | rulers)

    @property
    def used(self) -> list[int]:
        """The features that have a say in the segments."""
        return [self.varying[j] for j in self.ruler.columns]

    def shape(self, values: Array, part: Part | None = None) -> Array:
        def refuse(row: int, column: int, problem: str) -> UserError:
            name = self.features[self.varying[column]]
            return part.error(row, name, problem) if part else UserError(f"{name}: {problem}")

        return transforms.apply(self.transform, _columns(values, self.varying), self.shared, refuse)

    def aside(self, shaped: Array) -> Array:
        if self.everyone is None or self.limit is None:
            return np.zeros(len(shaped), bool)
        return self.everyone.extremeness(shaped) > self.limit

    def apply(self, values: Array, part: Part | None = None) -> tuple[Array, Array]:
        """The standardised rows, and which of them are set aside. `part` is for messages."""
        shaped = self.shape(values, part)
        return self.ruler.apply(shaped), self.aside(shaped)

    def kept(self, part: Part) -> Array:
        """The transformed rows that take part in the fit."""
        shaped = self.shape(part.values(), part)
        return shaped.T.compress(~self.aside(shaped), axis=1).T if self.everyone else shaped

    def fitted(self, part: Part) -> Array:
        return np.add(self.ruler.apply(self.kept(part)), 0.0, order="C")


def _first_pass(part: Part, read: Callable[[Part], Array]) -> tuple[int, Array, Array, Array]:
    values = read(part)
    sums = np.array([exact.total(column) for column in values.T])
    return len(values), values.min(0, initial=np.inf), values.max(0, initial=-np.inf), sums


def _squares(part: Part, read: Callable[[Part], Array], ruler: Ruler) -> Array:
    return np.array([exact.total(column * column) for column in ruler.apply(read(part)).T])


def _measure(parts: Spread[Part], read: Callable[[Part], Array], source: str) -> Ruler:
    counts, lows, highs, sums = zip(*parts.map(_first_pass, read), strict=True)
    n, low, high = sum(counts), np.min(lows, axis=0), np.max(highs, axis=0)
    columns = np.flatnonzero(high - low > NOISE * np.maximum(-low, high)).tolist()
    if not columns:
        raise UserError(
            f"{source}: the customers differ in no feature. Choose others in data.features."
        )
    mean = [float(total / n) for total in np.sum(sums, axis=0)[columns]]
    # Measured in a power of two near the range, the squares neither overflow nor vanish.
    units = [math.ldexp(1.0, math.frexp(high[j] - low[j])[1]) for j in columns]
    squares = parts.total(_squares, read, Ruler(columns, mean, units))
    return Ruler(
        columns, mean, [unit * math.sqrt(s / n) for unit, s in zip(units, squares, strict=True)]
    )


def _write_extremeness(part: Part, scaling: Scaling, folder: Path) -> Path:
    path = folder / part.path.name
    write_part(path, pa.table({"extremeness": scaling.ruler.extremeness(scaling.kept(part))}))
    return path


def _whole(part: Part) -> Array:
    return np.array(np.count_nonzero(part.values() % 1, axis=0))


def _amounts(customers: Dataset, varying: list[int]) -> list[int] | None:
    """The features that have shares: days and visits are never added to money."""
    if customers.money:
        return [at for at, j in enumerate(varying) if customers.features[j] in customers.money]
    fractional = customers.spread().total(_whole)[varying] > 0
    if fractional.any() and not fractional.all():
        raise UserError("The features are not all amounts. List those that are in data.value.")
    return None


def learn(customers: Dataset, transform: str, set_aside: float, scratch: Path) -> Scaling:
    parts = customers.spread()
    measure = partial(_measure, parts, source=customers.source)
    raw = measure(Part.values)
    scaling = Scaling(
        customers.features,
        transform,
        raw.columns,
        replace(raw, columns=list(range(len(raw.columns)))),
    )
    if transform == "share":
        scaling = replace(scaling, shared=_amounts(customers, raw.columns))
    if transform != "none":
        scaling = replace(scaling, ruler=measure(scaling.kept))
    if count := int(Decimal(repr(set_aside)) * customers.rows):
        with database.connect(
            scratch, customers=parts.map(_write_extremeness, scaling, scratch)
        ) as db:
            limit = database.nth_largest(db, "extremeness", count)
        scaling = replace(scaling, everyone=scaling.ruler, limit=limit)
        scaling = replace(scaling, ruler=measure(scaling.kept))
    return scaling


def distinct_rows(customers: Dataset, scaling: Scaling, enough: int) -> int:
    """The number of distinct rows in the fit, counted only until there are enough."""
    seen: set[bytes] = set()
    for part in customers.parts:
        for row in scaling.fitted(part):
            seen.add(row.tobytes())
            if len(seen) >= enough:
                return enough
    return len(seen)
