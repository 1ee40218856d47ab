"""Each kind of feature, and the columns that it becomes, in NumPy and in SQL."""

from typing import Literal

import numpy as np

from elbowroom.arrays import Array
from elbowroom.features.transforms import log1p
from elbowroom.records import Record


class Constant(Record, frozen=True, tag="constant", tag_field="kind"):
    """The same for every customer, and so without a say."""

    name: str

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return []

    def sql(self, value: str, total: str) -> list[str]:
        return []


class Number(Record, frozen=True, tag="number", tag_field="kind"):
    """An amount, a count, a rating, or a date as days before the last."""

    name: str
    transform: Literal["none", "log1p", "share", "log"] = "none"
    knee: float | None = None  # `log` is straight below this size, and so takes 0 and negatives
    caps: tuple[float, float] | None = None  # of the transformed values

    @property
    def takes_negatives(self) -> bool:
        return self.transform not in ("log1p", "share")

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        """`total` is the sum of the features that become shares."""
        match self.transform:
            case "log1p":
                values = log1p(values)
            case "log" if self.knee:
                values = np.copysign(log1p(np.abs(values) / self.knee), values)
            case "share" if total is not None:
                values = values / total
        return [values.clip(*self.caps) if self.caps else values]

    def sql(self, value: str, total: str) -> list[str]:
        """NULL for a value that the transform cannot take."""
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


class Category(Record, frozen=True, tag="category", tag_field="kind"):
    """A column for each level, and one for all rare and unseen ones."""

    name: str
    levels: int

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return [np.where(values == place, 1.0, 0.0) for place in range(self.levels + 1)]

    def sql(self, value: str, total: str) -> list[str]:
        places = range(self.levels + 1)
        return [
            f"CAST(CASE WHEN {value} = {place} THEN 1 ELSE 0 END AS DOUBLE)" for place in places
        ]


class Scale(Record, frozen=True, tag="scale", tag_field="kind"):
    """Answers with an order, such as "disagree" to "agree", as a rating."""

    name: str
    steps: list[float]  # for each level, and last for all others

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return [np.array(self.steps)[values.astype(np.intp)]]

    def sql(self, value: str, total: str) -> list[str]:
        cases = " ".join(f"WHEN {place} THEN {step!r}" for place, step in enumerate(self.steps))
        return [f"CAST(CASE {value} {cases} END AS DOUBLE)"]


Feature = Constant | Number | Category | Scale
