"""The baseline that a run is compared with, and what has changed since. Segments go by number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from elbowroom.config import Config
from elbowroom.display import number, percent
from elbowroom.errors import counted, listed
from elbowroom.model.model import Model
from elbowroom.notices import Notice, warning
from elbowroom.records import Record

REFIT_DUE = 0.1  # of the SSE. A steady business costs a few percent for keeping its borders.
REFIT = "Try `dvc exp run -S refresh=refit`, or set `refresh: refit` in params.yaml."


@dataclass(frozen=True)
class Baseline:
    pin: str
    model: Model
    names: dict[int, str]  # by segment number
    next_number: int  # no pinned baseline has used this number or a higher one
    customers: Path  # the `id` and `segment` of each customer at the pin
    params: Config | None  # at the pin
    labels: dict[int, str]  # the drafts at the pin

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
    before: int | None
    after: int | None
    value_before: float
    value_after: float | None


class AtRisk(Record, frozen=True):
    customers: int
    value_lost: float
    gaining: int  # the customers who would be at risk if time ran backwards
    value_gained: float
    days: int | None  # that are compared with as many before; None compares the pin with today
    largest: list[Loss]

    def sentence(self, money: Callable[[float], str]) -> str:
        when = "Since the pin"
        if self.days:
            when = f"In the last {counted(self.days, 'day')}, against as many before"
        return (
            f"{when}, {counted(self.customers, 'customer')} stopped buying or fell by a quarter or "
            "more, and lost "
            f"{money(self.value_lost)}, while {self.gaining:,} began buying or rose as steeply, "
            f"and gained {money(self.value_gained)}."
        )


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

    @property
    def total_before(self) -> float | None:
        values = [flow.value_before for flow in self.flows if flow.before is not None]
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
            said.append(self.at_risk.sentence(number))
        return said


class Changes(Record, frozen=True):
    names_before: dict[int, str]
    sizes_before: dict[int, int]
    last_days: tuple[int | None, int | None]  # at the pin, and today
    movements: Movements | None  # None without ids
    notices: list[Notice]  # why the values are not compared
    changed: float | None = None  # None if no comparison is possible
    # Where the borders were kept:
    refit_gain: float = 0.0
    drift: list[str] = []
    labels_kept: dict[int, str] = {}
    # Where they were drawn anew:
    refitted_for: list[str] = []  # parameters
    sizes_by_pinned: dict[int, int] | None = None  # today's customers within the pinned borders
    new: list[int] = []
    gone: dict[int, list[int]] = {}  # each with the segments that took its customers

    def fates(self, before: Callable[[int], str], now: Callable[[int], str]) -> list[str]:
        """Say what became of each segment that is gone, given how to call the segments."""
        said = []
        for segment, heirs in self.gone.items():
            verb = "merged" if len(heirs) == 1 else "split"
            fate = f"{verb} into {listed(list(map(now, heirs)))}" if heirs else "vanished"
            said.append(f"{before(segment)} has {fate}.")
        return said

    @property
    def refit_due(self) -> list[Notice]:
        reasons = [f"The data has drifted. {self.drift[0]}"] if self.drift else []
        if self.refit_gain >= REFIT_DUE:
            reasons.insert(0, f"A fresh fit would save {percent(self.refit_gain)} of the SSE.")
        return [warning(" ".join(["A refit is due.", *reasons]), REFIT)] if reasons else []

    def _borders(self) -> str:
        if not self.refitted_for:
            return "The pinned borders were kept."
        if self.refitted_for == ["refresh"]:
            return "The borders were drawn anew, as `refresh: refit` asks."
        return f"The borders were drawn anew, since {listed(self.refitted_for)} changed."

    def sentences(self) -> list[str]:
        if self.changed is None:
            return [
                "No comparison with the baseline is possible: its model does not fit this file, "
                "and no ids are shared. The segments have new numbers and no names."
            ]

        def called(segment: int) -> str:
            return title(segment, self.names_before.get(segment, ""))

        said = ["The runs share no ids, so nobody can be followed from one to the other."]
        provisional = "is new; its number is provisional until the next pin."
        return [
            self._borders(),
            *(self.movements.sentences() if self.movements else said),
            *(f"Segment {number} {provisional}" for number in self.new),
            *(f"Segment {fate}" for fate in self.fates(called, called)),
            *map(str, self.notices + self.refit_due),
        ]
