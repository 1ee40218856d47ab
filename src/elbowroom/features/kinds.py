"""Each kind of feature, and the columns that it becomes."""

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


class Category(Record, frozen=True, tag="category", tag_field="kind"):
    """A column for each level, and one for all rare and unseen ones."""

    name: str
    levels: int

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return [np.where(values == place, 1.0, 0.0) for place in range(self.levels + 1)]


Feature = Constant | Number | Category
