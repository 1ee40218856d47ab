"""What the page says of the segments as a whole."""

import math
from collections.abc import Iterator
from itertools import pairwise

from elbowroom.baseline.changes import Changes
from elbowroom.display import percent
from elbowroom.errors import counted, listed
from elbowroom.notices import Notice, warning
from elbowroom.quality.advice import STABLE, remedy, structure
from elbowroom.report.facts import Facts

RESTLESS = 0.3  # of the customers: if more have changed segment, the verdict says so


def kind(facts: Facts) -> str:
    """Give one sentence, without a statistical term."""
    segments, changes = facts.segments, facts.run.fit.changes
    if len(segments) == 1:
        return "All customers are in one segment."
    firm = [segment for segment in segments if (segment.stability or 0) >= STABLE]
    if structure(facts.run.evidence.quality) == "natural":
        said = "These are natural groups, with real gaps between them"
    elif len(firm) == len(segments):
        said = "These are not natural groups, but they come out the same each time"
        if facts.run.advice.structure == "natural":
            said = "These come out the same each time, though they are not the natural groups"
    elif firm:
        share = percent(sum(segment.share for segment in firm))
        return (
            f"Only {len(firm)} of the {len(segments)} segments, with {share} of the customers, "
            f"{'comes' if len(firm) == 1 else 'come'} out the same each time. "
            "Take the rest as rough."
        )
    else:
        return "Take these segments as a sketch: with a few other customers they would differ."
    if changes and changes.movements and (changes.changed or 0) > RESTLESS:
        return f"{said}; yet many customers do not stay in one."
    return f"{said}."


def earlier_names(facts: Facts) -> dict[int, str]:
    changes = facts.run.fit.changes
    names = changes.names_before if changes else {}
    now = {number: segment.title for number, segment in facts.by_number.items()}
    return {n: name or now.get(n, f"Segment {n}") for n, name in names.items()}


def _is_the_baseline(facts: Facts, changes: Changes) -> bool:
    """Say whether the customers, their segments and their value are the baseline's."""
    sizes = {segment.number: segment.size for segment in facts.segments}
    flows = changes.movements.flows if changes.movements else []
    alike = all((f.before, f.value_before) == (f.after, f.value_after) for f in flows)
    return alike and changes.changed == 0 and sizes == changes.sizes_before


def change(facts: Facts) -> list[str]:
    """Say what a director must know of a refresh."""
    changes = facts.run.fit.changes
    if not changes or _is_the_baseline(facts, changes):
        return []
    if changes.changed is None:
        return ["These segments cannot be compared with the earlier ones."]
    before = sum(changes.sizes_before.values())
    said = [f"There are {counted(facts.customers, 'customer')}, against {before:,} before."]
    if moved := changes.movements:
        earlier = [moved.value_before(number) for number in changes.sizes_before]
        if facts.value is not None and None not in earlier and not changes.notices:
            total = facts.money(math.fsum(filter(None, earlier)))
            said.append(f"Their value is {facts.money(facts.value)}, against {total} before.")
        share = percent(moved.moved / moved.in_both)
        said.append(
            f"{moved.came:,} came and {moved.left:,} left; of the {moved.in_both:,} who were there "
            f"both times, {share} changed segment."
        )
        if moved.at_risk and moved.at_risk.customers:
            said.append(
                f"Value at risk: {facts.money(moved.at_risk.value_lost)}, lost by "
                f"{counted(moved.at_risk.customers, 'customer')} who left, or fell by a "
                "quarter or more."
            )
    if changes.vanished:
        names = earlier_names(facts)
        said.append(f"Vanished: {listed([names[number] for number in changes.vanished])}.")
    if changes.notices:
        said.append("The two periods differ in length, so their amounts are not comparable.")
    return said


def troubles(facts: Facts) -> Iterator[Notice]:
    """List the troubles for the analyst, each with its remedy."""
    run = facts.run
    yield from (notice for notice in run.dataset.notices if notice.kind == "warning")
    yield from run.fit.changes.notices if run.fit.changes else []
    if not run.fit.best.converged:
        yield warning("The search stopped before it converged.", "Raise search.max_iter.")
    if rising := [str(b.k) for a, b in pairwise(run.advice.by_k) if b.sse > a.sse]:
        text = f"The curve rises at k = {listed(rising)}, so the search missed the best there."
        yield warning(text, "Set search.method to thorough.")
    if better := remedy(run.advice, run.evidence.quality):
        yield better
