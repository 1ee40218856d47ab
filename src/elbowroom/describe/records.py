"""The records of what describes the segments. Each list has an entry for each cluster."""

from datetime import date

from elbowroom.data.fields import Field
from elbowroom.model.records import Estimate
from elbowroom.records import Record

TICKS = [0.1, 0.5, 0.9]  # the positions on an axis whose values are shown

Means = list[list[float | None]]  # of each feature; for a yes or no the rate, for levels nothing


class Typical(Record, frozen=True):
    """Medians, or for a category of lines its share of all the money."""

    by_segment: list[float | None]
    overall: float
    years: bool
    known: int  # customers
    is_flag: bool  # every value is 0 or 1


class Level(Record, frozen=True):
    name: str  # empty for the yes of a yes or no
    counts: list[int]
    sure: list[bool]  # the segment's rate differs from everyone's beyond chance


class Profile(Record, frozen=True):
    """What a describing column holds in each segment: typical values, or levels."""

    field: Field
    known: list[int]  # customers whose cell is not empty
    strength: float  # the share of its variance that lies between the segments
    typical: Typical | None = None
    sure: list[bool] = []
    levels: list[Level] = []


class Rule(Record, frozen=True):
    cluster: int
    conditions: list[str]
    covers: float  # this share of all customers
    right: float  # and this share of those is in the segment


class Axis(Record, frozen=True):
    """One feature, on which each customer's position is the share of those who have less."""

    feature: int
    ticks: list[float]  # the values at TICKS
    points: list[float]  # the position of each customer who is shown
    middles: list[list[float]]  # each segment's quartiles of the positions


class Direction(Record, frozen=True):
    """A mix of features, along which the segments differ."""

    features: list[int]  # that weigh most in it
    points: list[float]


class Scatter(Record, frozen=True):
    clusters: list[int]  # of the customers who are shown
    axes: list[Axis]
    directions: list[Direction]  # for the map; none if the first two axes serve
    borders: list[list[float]]  # each segment's share of all customers who are nearly in each other


class Next(Record, frozen=True):
    customers: int
    came_back: Estimate  # the share
    spent: Estimate | None  # by each, whether they came back or not; None without amounts


class Outlook(Record, frozen=True):
    as_of: date
    days: int
    segments: list[Next | None]  # None for a segment that had no like then
    everyone: Next | None


class SegmentFigures(Record, frozen=True):
    sizes: list[int]
    set_aside: int
    means: Means
    known: list[list[int]]  # the customers behind each mean
    overall: list[float]
    counts: dict[int, list[list[int]]]  # of each level, for the features that are categories
    value: list[float] | None  # each segment's total
    value_means: list[float]  # of each segment and last of everyone, without blanks

    def shares(self, j: int, cluster: int | None = None) -> list[float]:
        """Give the shares of a category's levels, in a segment or among all customers."""
        rows = self.counts[j] if cluster is None else [self.counts[j][cluster]]
        counts = [sum(level) for level in zip(*rows, strict=True)]
        return [count / max(sum(counts), 1) for count in counts]

    def value_per_customer(self, cluster: int | None = None) -> float | None:
        if self.value is None:
            return None
        if cluster is None:
            return self.value_means[-1]
        return self.value_means[cluster] if self.sizes[cluster] else None


class Summary(Record, frozen=True):
    figures: SegmentFigures
    labels: list[str]
    means_for_git: Means | None  # None where the exact ones may go there
