"""The records of what is known about the segments. Lists go by the place of the centre."""

from datetime import date

from elbowroom.records import Record

TOO_SMALL = 5  # customers, below which a segment gets no stability
STABLE, HIGHLY_STABLE = 0.75, 0.85
VERDICTS = (
    (HIGHLY_STABLE, "highly stable"),
    (STABLE, "stable"),
    (0.6, "doubtful"),
    (0, "not to be trusted"),
)


def verdict(stability: float | None) -> str:
    if stability is None:
        return "too small to judge"
    return next(words for least, words in VERDICTS if stability >= least)


class Gaps(Record, frozen=True):
    touching: int  # pairs of segments without a gap between them
    nearest: float | None  # the nearest such pair's distance, in their own deviations


class Quality(Record, frozen=True):
    """Of the solution for one k."""

    sse: float
    sizes: list[int]  # without those who are set aside
    silhouette: float | None
    silhouettes: list[float | None]
    stabilities: list[float | None]
    gaps: Gaps

    @property
    def shares(self) -> list[float]:
        return [size / sum(self.sizes) for size in self.sizes]

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def least_stability(self) -> float | None:
        return min((figure for figure in self.stabilities if figure is not None), default=None)


class Medians(Record, frozen=True):
    by_segment: list[float | None]
    overall: float | None


class Breakdown(Record, frozen=True):
    name: str
    values: list[str]
    counts: list[list[int]]


class Rule(Record, frozen=True):
    place: int
    conditions: list[str]
    covers: float  # this share of all customers
    right: float  # and this share of those is in the segment


class Plane(Record, frozen=True):
    """On the first two principal components."""

    points: list[list[float]]
    places: list[int]
    centres: list[list[float]]
    loadings: list[list[float]]
    explained: list[float]


class Estimate(Record, frozen=True):
    """With its interval of 95%."""

    value: float
    low: float
    high: float


class Next(Record, frozen=True):
    customers: int
    came_back: Estimate  # the share
    spent: Estimate  # by each, those who did not come back included


class Outlook(Record, frozen=True):
    as_of: date
    days: int
    segments: list[Next | None]  # None for a segment that had no like then
    everyone: Next | None


class Evidence(Record, frozen=True):
    quality: Quality
    sampled: int | None  # the customers behind the figures that are not exact
    rules: list[Rule]
    rule_accuracy: float | None
    medians: list[Medians]  # for each feature
    breakdowns: list[Breakdown]
    plane: Plane
    boxes: list[list[list[float]] | None]  # five quantiles of each feature
    splits: list[list[list[float]]]  # the flows from each k to the next
    negative: bool
    outlook: Outlook | None
