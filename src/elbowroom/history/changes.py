"""What changed since the baseline."""

from elbowroom.display import percent
from elbowroom.records import Record


def title(number: int, name: str) -> str:
    return f"{number} ({name})" if name else str(number)


class Changes(Record, frozen=True):
    """All by segment number."""

    by_ids: bool
    overlap: dict[int, float]
    new: list[int]
    vanished: list[int]
    before: dict[int, str]  # the baseline's segments, with their names
    moves: list[list[int]] | None  # from each of those to each of today's
    changed: float | None  # None if no comparison is possible

    def sentences(self) -> list[str]:
        if self.changed is None:
            return [
                "No comparison with the baseline is possible: its model does not fit this file, "
                "and no ids are shared. The segments have new numbers and no names."
            ]
        who = "the customers in both runs"
        if not self.by_ids:
            who = "today's customers, as the baseline's model sees them,"
        provisional = "is new; its number is provisional until the next pin."
        return [
            f"{percent(self.changed)} of {who} changed segment.",
            *(f"Segment {number} {provisional}" for number in self.new),
            *(f"Segment {title(n, self.before[n])} has vanished." for n in self.vanished),
        ]
