"""The pictures of lines between segments: who runs into whom, and who went where."""

from dataclasses import dataclass

from elbowroom.baseline.changes import Movements
from elbowroom.display import percent
from elbowroom.report.facts import Facts, Segment

THINNEST = 0.05  # of the thickest line; a thinner one is not drawn
GREY = "#98a2b3"


@dataclass(frozen=True)
class Link:
    left: int
    right: int
    width: float  # as a share of the thickest
    colour: str


@dataclass(frozen=True)
class Links:
    headings: tuple[str, str]
    left: list[str]
    right: list[str]
    links: list[Link]


def _links(amounts: list[list[float]], colours: list[str]) -> list[Link]:
    most = max(map(max, amounts))
    found = [
        Link(left, right, amount / most, colour)
        for left, (row, colour) in enumerate(zip(amounts, colours, strict=True))
        for right, amount in enumerate(row)
        if amount > THINNEST * most
    ]
    return sorted(found, key=lambda link: -link.width)  # so that none is hidden


def neighbours(facts: Facts) -> Links:
    borders, segments = facts.run.fit.scatter.borders, facts.segments

    def between(a: Segment, b: Segment) -> float:
        both = borders[a.cluster][b.cluster] + borders[b.cluster][a.cluster]
        return both if a.number < b.number else 0.0

    shares = [[between(own, other) for other in segments] for own in segments]
    numbers = [str(segment.number) for segment in segments]
    colours = [segment.colour for segment in segments]
    return Links(("Segment", "Runs into"), numbers, numbers, _links(shares, colours))


def on_a_border(facts: Facts) -> str:
    return percent(sum(map(sum, facts.run.fit.scatter.borders)))


def flows(facts: Facts, movements: Movements, before: list[int]) -> Links:
    now = list(facts.by_number)
    counts = [[float(movements.between(a, b)) for b in [*now, None]] for a in [*before, None]]
    colours = [facts.by_number[n].colour if n in now else GREY for n in before]
    left, right = [*map(str, before), "Came"], [*map(str, now), "Left"]
    return Links(("Before", "Now"), left, right, _links(counts, [*colours, GREY]))
