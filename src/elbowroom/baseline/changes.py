"""The baseline that a run is compared with, and what has changed since. Segments go by number."""

import math
from dataclasses import dataclass
from pathlib import Path

from elbowroom.display import number, percent
from elbowroom.errors import counted
from elbowroom.model.model import Model
from elbowroom.notices import Notice
from elbowroom.records import Record


@dataclass(frozen=True)
class Baseline:
    pin: str
    model: Model
    names: dict[int, str]  # by segment number
    next_number: int  # no pinned baseline has used this number or a higher one
    customers: Path  # the `id` and `segment` of each customer at the pin

    def name(self, number: int) -> str:
        return self.names.get(number, "")


def title(number: int, name: str) -> str:
    return f"{number} ({name})" if name else str(number)


class Flow(Record, frozen=True):
    before: int | None  # None for those who came
    after: int | None  # and for those who left
    customers: int
    by_refit: int
    value_before: float | None
    value_after: float | None


class Loss(Record, frozen=True):
    id: str
    before: int
    after: int | None
    value_before: float
    value_after: float | None


class AtRisk(Record, frozen=True):
    customers: int
    value_lost: float
    largest: list[Loss]


class Movements(Record, frozen=True):
    flows: list[Flow]
    at_risk: AtRisk | None  # None unless both runs have a value

    @property
    def came(self) -> int:
        return sum(flow.customers for flow in self.flows if flow.before is None)

    @property
    def left(self) -> int:
        return sum(flow.customers for flow in self.flows if flow.after is None)

    @property
    def in_both(self) -> int:
        return sum(flow.customers for flow in self.flows) - self.came - self.left

    @property
    def moved(self) -> int:
        return self.in_both - sum(f.customers for f in self.flows if f.before == f.after)

    def between(self, before: int | None, after: int | None) -> int:
        return sum(f.customers for f in self.flows if (f.before, f.after) == (before, after))

    def value_before(self, segment: int) -> float | None:
        values = [f.value_before for f in self.flows if f.before == segment]
        return None if None in values else math.fsum(filter(None, values))

    def sentences(self) -> list[str]:
        said = [
            f"{counted(self.came, 'customer')} came and {self.left:,} left. Of the "
            f"{self.in_both:,} in both runs, {self.moved:,} ({percent(self.moved / self.in_both)}) "
            "changed segment."
        ]
        if by_refit := sum(flow.by_refit for flow in self.flows):
            said.append(
                f"For {by_refit:,} of them it was the border that moved, not their behaviour."
            )
        if self.at_risk and self.at_risk.customers:
            said.append(
                f"At risk: {counted(self.at_risk.customers, 'customer')} lost a quarter or more of "
                f"their value, {number(self.at_risk.value_lost)} in all."
            )
        return said


class Changes(Record, frozen=True):
    new: list[int]
    vanished: list[int]
    names_before: dict[int, str]
    sizes_before: dict[int, int]
    changed: float | None  # None if no comparison is possible
    movements: Movements | None  # None without ids
    notices: list[Notice]

    def sentences(self) -> list[str]:
        if self.changed is None:
            return [
                "No comparison with the baseline is possible: its model does not fit this file, "
                "and no ids are shared. The segments have new numbers and no names."
            ]
        said = ["The runs share no ids, so nobody can be followed from one to the other."]
        provisional = "is new; its number is provisional until the next pin."
        return [
            *(self.movements.sentences() if self.movements else said),
            *(f"Segment {number} {provisional}" for number in self.new),
            *(f"Segment {title(n, self.names_before[n])} has vanished." for n in self.vanished),
            *map(str, self.notices),
        ]
