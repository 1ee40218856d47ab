"""What placing every customer has shown."""

from elbowroom.arrays import Array
from elbowroom.records import Record

LISTED = 8


class Account(Record, frozen=True):
    id: str
    place: int
    runner_up: int
    feature: int  # in which the customer is farthest from the centre
    value: float  # of that feature
    rank: float  # the higher, the earlier it is listed


class Shortlist(Record, frozen=True):
    count: int
    listed: list[Account]

    def __add__(self, other: "Shortlist") -> "Shortlist":
        both = sorted(self.listed + other.listed, key=lambda account: (-account.rank, account.id))
        return Shortlist(self.count + other.count, both[:LISTED])


class Placed(Record, frozen=True):
    sizes: Array
    aside: Shortlist
    far: Shortlist
    borderline: Shortlist

    def __add__(self, other: "Placed") -> "Placed":
        return Placed(
            self.sizes + other.sizes,
            self.aside + other.aside,
            self.far + other.far,
            self.borderline + other.borderline,
        )
