"""Each kind of feature, and the columns that it becomes."""

from typing import Literal

from elbowroom.arrays import Array
from elbowroom.features.transforms import log1p
from elbowroom.records import Record


class Constant(Record, frozen=True, tag="constant", tag_field="kind"):
    """The same for every customer, and so without a say."""

    name: str

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        return []


class Number(Record, frozen=True, tag="number", tag_field="kind"):
    name: str
    transform: Literal["none", "log1p", "share"] = "none"

    @property
    def takes_negatives(self) -> bool:
        return self.transform not in ("log1p", "share")

    def columns(self, values: Array, total: Array | None) -> list[Array]:
        """`total` is the sum of the features that become shares."""
        if self.transform == "log1p":
            return [log1p(values)]
        if self.transform == "share":
            assert total is not None
            return [values / total]
        return [values]


Feature = Constant | Number
