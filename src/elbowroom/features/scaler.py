"""Exact means and deviations of columns that come in parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.parts import Part
from elbowroom.features.transforms import row_sums
from elbowroom.kmeans import exact
from elbowroom.parallel.spread import Spread
from elbowroom.records import Record

NOISE = 2.0**-49  # a range this small beside the values is rounding, not variation

Read = Callable[[Part], Array]


class Scaler(Record, frozen=True):
    """The mean and population deviation of the columns that vary."""

    columns: list[int]
    mean: list[float]
    deviation: list[float]

    def apply(self, values: Array) -> Array:
        if len(self.columns) < values.shape[1]:
            values = values.T[self.columns].T
        scaled: Array = values - np.array(self.mean)
        scaled /= np.array(self.deviation)
        return scaled

    def extremeness(self, values: Array) -> Array:
        return row_sums(np.square(self.apply(values)))


@dataclass(frozen=True)
class _Extent:
    rows: int
    low: Array
    high: Array
    totals: Array  # of fractions

    def __add__(self, other: "_Extent") -> "_Extent":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return _Extent(self.rows + other.rows, low, high, self.totals + other.totals)


def _extent(part: Part, read: Read) -> _Extent:
    values = read(part)
    totals = np.array([exact.total(column) for column in values.T])
    return _Extent(
        len(values), values.min(0, initial=np.inf), values.max(0, initial=-np.inf), totals
    )


def _squares(part: Part, read: Read, scaler: Scaler) -> Array:
    return np.array([exact.total(column * column) for column in scaler.apply(read(part)).T])


def measure(parts: Spread[Part], read: Read) -> tuple[Scaler, list[float]]:
    """Measure the scaler, and how far the farthest value of each column lies from its mean."""
    whole = parts.total(_extent, read)
    low, high, rows = whole.low, whole.high, whole.rows
    columns = np.flatnonzero(high - low > NOISE * np.maximum(-low, high)).tolist()
    mean = [float(total / rows) for total in whole.totals[columns]]
    # Measured in a power of two near the range, the squares neither overflow nor vanish.
    units = [math.ldexp(1.0, math.frexp(high[j] - low[j])[1]) for j in columns]
    squares = parts.total(_squares, read, Scaler(columns, mean, units))
    deviation = [unit * math.sqrt(total / rows) for unit, total in zip(units, squares, strict=True)]
    reach = np.maximum(high[columns] - mean, mean - low[columns]).tolist()
    return Scaler(columns, mean, deviation), reach
