"""The records of what is known about the segments. Lists go by the place of the centre."""

from datetime import date

from elbowroom.data.fields import Field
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


class Typical(Record, frozen=True):
    """Medians."""

    by_segment: list[float | None]
    overall: float
    years: bool


class Level(Record, frozen=True):
    name: str  # empty for the yes of a yes or no
    counts: list[int]
    sure: list[bool]  # the segment's rate differs from everyone's beyond chance


class Profile(Record, frozen=True):
    """Of a describing column: typical values, or levels."""

    field: Field
    known: list[int]  # customers whose cell is not empty
    strength: float  # the share of its variance that lies between the segments
    typical: Typical | None = None
    sure: list[bool] = []
    levels: list[Level] = []


class Rule(Record, frozen=True):
    place: int
    conditions: list[str]
    covers: float  # this share of all customers
    right: float  # and this share of those is in the segment


class Estimate(Record, frozen=True):
    """With its interval of 95%."""

    value: float
    low: float
    high: float


class Next(Record, frozen=True):
    customers: int
    came_back: Estimate  # the share
    spent: Estimate | None  # by each, whether they came back or not; None without amounts


class Outlook(Record, frozen=True):
    as_of: date
    days: int
    segments: list[Next | None]  # None for a segment that had no like then
    everyone: Next | None


class Evidence(Record, frozen=True):
    quality: Quality
    typical: list[Typical]  # of each feature
    profiles: list[Profile]
    outlook: Outlook | None
