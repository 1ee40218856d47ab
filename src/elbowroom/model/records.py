"""What a fit has found. These records load without the engine, which is slow to import."""

from operator import attrgetter

from elbowroom.arrays import Array
from elbowroom.records import Record

LISTED, ALIKE = 8, 3  # customers in a list, and of them for one feature's implausible values
Z = 1.96  # standard errors in half an interval of 95%


class Best(Record, frozen=True):
    """The best solution for one k.

    It omits the iterations, so that the same centres give the same bytes.
    """

    centres: Array
    sizes: Array
    sse: float
    converged: bool


class Kept(Record, frozen=True):
    """How the pinned centres fit today's customers."""

    best: Best
    total_sse: float  # about the customers' mean
    refit_gain: float  # the share of the SSE that a fresh fit would save


class Solutions(Record, frozen=True):
    solutions: list[Best]  # for k = 1, 2 …
    suggested_k: int | None


class Estimate(Record, frozen=True):
    """A figure with its interval of 95%."""

    value: float
    low: float
    high: float


class Outcomes(Record, frozen=True):
    """The outcome in each segment, among the customers for whom it is known."""

    is_rate: bool
    means: list[Estimate | None]  # None for too few customers
    from_pin: bool = False  # today's file has none


class Unusual(Record, frozen=True):
    id: str
    cluster: int
    feature: int  # that is implausible, or else farthest from the centre
    value: float  # of that feature
    rank: float  # the higher, the earlier it is listed


class Shortlist(Record, frozen=True):
    count: int
    listed: list[Unusual]

    def __add__(self, other: "Shortlist") -> "Shortlist":
        both = sorted(
            self.listed + other.listed, key=lambda customer: (-customer.rank, customer.id)
        )
        return Shortlist(self.count + other.count, both[:LISTED])


class Placed(Record, frozen=True):
    sizes: Array
    odd: list[Shortlist]  # with an implausible value of each feature
    aside: Shortlist
    far: Shortlist

    @property
    def to_check(self) -> Shortlist:
        """Give the first implausible values of each feature, the rarest kind first."""
        listed = [
            one for own in sorted(self.odd, key=attrgetter("count")) for one in own.listed[:ALIKE]
        ]
        return Shortlist(sum(own.count for own in self.odd), listed[: 2 * LISTED])

    def __add__(self, other: "Placed") -> "Placed":
        return Placed(
            self.sizes + other.sizes,
            list(map(Shortlist.__add__, self.odd, other.odd)),
            self.aside + other.aside,
            self.far + other.far,
        )
