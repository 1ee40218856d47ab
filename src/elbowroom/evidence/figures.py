"""Each segment's exact figures. Lists go by the place of the centre."""

import math

from elbowroom.records import Record

Means = list[list[float | None]]  # of each feature; for a yes or no the rate, for levels nothing


class Figures(Record, frozen=True):
    sizes: list[int]
    set_aside: int
    means: Means
    overall: list[float]
    counts: dict[int, list[list[int]]]  # of each level, for the features that are categories
    value: list[float] | None  # each segment's total

    def shares(self, j: int, place: int | None = None) -> list[float]:
        """Of a category's levels, in a segment or among all customers."""
        rows = self.counts[j] if place is None else [self.counts[j][place]]
        counts = [sum(level) for level in zip(*rows, strict=True)]
        return [count / max(sum(counts), 1) for count in counts]

    def value_per_customer(self, place: int | None = None) -> float | None:
        if self.value is None:
            return None
        if place is None:
            return math.fsum(self.value) / sum(self.sizes)
        return self.value[place] / self.sizes[place] if self.sizes[place] else None


class Summary(Record, frozen=True):
    figures: Figures
    labels: list[str]
    means_for_git: Means | None  # None where the exact ones may go there
