"""Each way to turn a feature into columns that K-means can measure, in NumPy and in SQL.

The arithmetic has the same last bit on every CPU.
"""

from typing import Literal

import numpy as np

from elbowroom.arrays import Array
from elbowroom.records import Record

LN2 = 0.6931471805599453
ROOT_HALF = 0.7071067811865476
CACHED = 2**14  # values whose many passes stay in the cache
LAST_TERM = 21  # of the series for atanh: the next is below the last bit


def log1p(x: Array) -> Array:
    """Compute ln(1 + x) from + − × ÷ alone, as NumPy's own differs between CPUs in the last bit."""
    return np.concatenate([_log1p(piece) for piece in np.array_split(x, 1 + len(x) // CACHED)])


def _log1p(x: Array) -> Array:
    u = 1.0 + x
    mantissa, exponent = np.frexp(u)
    low = mantissa < ROOT_HALF
    mantissa, exponent = (
        np.where(low, 2 * mantissa, mantissa),
        np.where(low, exponent - 1, exponent),
    )
    s = (mantissa - 1.0) / (mantissa + 1.0)
    square, series = s * s, np.full_like(s, 2 / LAST_TERM)
    for odd in range(LAST_TERM - 2, 0, -2):
        series *= square
        series += 2 / odd
    # The last term restores what rounding 1 + x lost.
    result: Array = exponent * LN2 + (s * series + (x - (u - 1.0)) / u)
    return result


def row_sums(values: Array) -> Array:
    """Add up each row column by column, in an order that no CPU changes."""
    return sum(values.T, np.zeros(len(values)))


class Constant(Record, frozen=True, tag="constant", tag_field="kind"):
    """A feature that is the same for every customer, and so has no say."""

    name: str

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return []

    def sql(self, value: str, total: str) -> list[str]:
        return []


class Numeric(Record, frozen=True, tag="number", tag_field="kind"):
    """An amount, a count, a rating, or a date as days before the last."""

    name: str
    transform: Literal["none", "log1p", "share", "log"] = "none"
    knee: float | None = None  # `log` is straight below this size, and so takes 0 and negatives
    caps: tuple[float, float] | None = None  # of the transformed values

    @property
    def takes_negatives(self) -> bool:
        return self.transform not in ("log1p", "share")

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        """Give the feature's columns of the fit.

        `total` is the sum of the features that become shares.
        """
        match self.transform:
            case "log1p":
                values = log1p(values)
            case "log" if self.knee:
                values = np.copysign(log1p(np.abs(values) / self.knee), values)
            case "share" if total is not None:
                values = values / total
        return [values.clip(*self.caps) if self.caps else values]

    def sql(self, value: str, total: str) -> list[str]:
        """Write the same columns as SQL, with NULL for a value that the transform cannot take."""
        match self.transform:
            case "log1p":
                value = f"CASE WHEN {value} >= 0 THEN ln(1 + {value}) END"
            case "log":
                value = f"sign({value}) * ln(1 + abs({value}) / {self.knee!r})"
            case "share":
                value = f"CASE WHEN {value} >= 0 THEN {value} / nullif({total}, 0) END"
        if not self.caps:
            return [value]
        low, high = self.caps
        capped = f"WHEN {value} < {low!r} THEN {low!r} WHEN {value} > {high!r} THEN {high!r}"
        return [f"CASE {capped} ELSE {value} END"]


class OneHot(Record, frozen=True, tag="category", tag_field="kind"):
    """A column for each level, and one for all rare and unseen ones."""

    name: str
    levels: int

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return [np.where(values == index, 1.0, 0.0) for index in range(self.levels + 1)]

    def sql(self, value: str, total: str) -> list[str]:
        indices = range(self.levels + 1)
        return [
            f"CAST(CASE WHEN {value} = {index} THEN 1 ELSE 0 END AS DOUBLE)" for index in indices
        ]


class Ordinal(Record, frozen=True, tag="scale", tag_field="kind"):
    """Answers with an order, such as "disagree" to "agree", as a rating."""

    name: str
    steps: list[float]  # for each level, and last for all others

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return [np.array(self.steps)[values.astype(np.intp)]]

    def sql(self, value: str, total: str) -> list[str]:
        cases = " ".join(f"WHEN {index} THEN {step!r}" for index, step in enumerate(self.steps))
        return [f"CAST(CASE {value} {cases} END AS DOUBLE)"]


Feature = Constant | Numeric | OneHot | Ordinal
