"""What the page says of the segments as a whole."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from elbowroom.baseline.changes import Changes
from elbowroom.display import percent
from elbowroom.errors import counted, listed
from elbowroom.notices import Notice, note, warning
from elbowroom.quality.advice import STABLE, remedy, reshaping_is_better, structure
from elbowroom.read.dates import date_of
from elbowroom.report.facts import Facts

RESTLESS = 0.3  # of the customers: if more have changed segment, the verdict says so
GONE, SAFE = 0.15, 0.8  # shares of a segment who come back


def finding(facts: Facts) -> str | None:
    """Say who matters most: the segment whose customers are worth the most each."""
    top = max(facts.segments, key=lambda segment: segment.value_each or 0)
    if top.value_share is None or len(facts.segments) == 1:
        return None
    shares = f"{percent(top.share)} of the customers bring {percent(top.value_share)} of the value"
    return f"{shares}: segment {top.number}, “{top.title}”."


def at_stake(facts: Facts) -> str | None:
    """Say whom to act on: those with most value in the balance, who are neither safe nor gone."""
    outlook = facts.run.fit.outlook
    wavering = [
        (segment, segment.value_share, 1 - segment.next.came_back.value)
        for segment in facts.segments
        if segment.next and segment.value_share and GONE <= segment.next.came_back.value <= SAFE
    ]
    if not (outlook and wavering and len(facts.segments) > 1):
        return None
    segment, value, away = max(wavering, key=lambda each: each[1] * each[2] * (1 - each[2]))
    return (
        f"Look first at segment {segment.number}, “{segment.title}”: it brings "
        f"{percent(value)}, and {percent(away)} of such customers then bought nothing for "
        f"{outlook.days} days."
    )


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


def is_unchanged(facts: Facts) -> bool:
    """Say whether the customers, their segments and their value are the baseline's."""
    changes = facts.run.fit.changes
    if not changes or changes.notices:
        return False
    sizes = {segment.number: segment.size for segment in facts.segments}
    flows = changes.movements.flows if changes.movements else []
    alike = all(f.before == f.after and f.value_before in (None, f.value_after) for f in flows)
    return alike and changes.changed == 0 and sizes == changes.sizes_before


def dates(changes: Changes) -> tuple[date, date] | None:
    """Give the last days of the pinned run and of this one."""
    before, now = changes.last_days
    return (date_of(before), date_of(now)) if before is not None and now is not None else None


def change(facts: Facts) -> list[str]:
    """Say what a director must know of a refresh."""
    changes = facts.run.fit.changes
    if not changes or is_unchanged(facts):
        return []
    if changes.changed is None:
        return ["These segments cannot be compared with the earlier ones."]
    before = sum(changes.sizes_before.values())
    said = [f"There are {counted(facts.customers, 'customer')}, against {before:,} before."]
    if moved := changes.movements:
        if facts.value is not None and moved.total_before is not None:
            total = facts.money(moved.total_before)
            said.append(f"Their value is {facts.money(facts.value)}, against {total} before.")
        share = percent(moved.moved / moved.in_both)
        said.append(
            f"{moved.came:,} came and {moved.left:,} left; of the {moved.in_both:,} who were there "
            f"both times, {share} changed segment."
        )
        if moved.at_risk and moved.at_risk.customers:
            said.append(moved.at_risk.sentence(facts.money))
    if changes.refitted_for:
        said.append("The borders between the segments were drawn anew.")
    names = earlier_names(facts)
    said += changes.fates(lambda n: f"“{names[n]}”", lambda n: f"“{facts.by_number[n].title}”")
    if changes.notices:
        said.append("The two runs measure value differently, so their amounts are not comparable.")
    if changes.refit_due:
        said.append("The borders no longer suit these customers well: a refit is due.")
    return said


def troubles(facts: Facts) -> Iterator[Notice]:
    """List the troubles for the analyst, each with its remedy."""
    run = facts.run
    yield from (notice for notice in run.dataset.notices if notice.kind == "warning")
    if changes := run.fit.changes:
        yield from (notice for notice in changes.notices if notice not in run.dataset.notices)
        yield from changes.refit_due
    if not run.fit.best.converged:
        yield warning("The search stopped before it converged.", "Raise search.max_iter.")
    if rising := [str(b.k) for a, b in pairwise(run.advice.by_k) if b.sse > a.sse]:
        text = f"The curve rises at k = {listed(rising)}, so the search missed the best there."
        yield warning(text, "Set search.method to thorough.")


def recommendation(facts: Facts) -> Notice:
    """Give the page's one recommendation. A better transform goes before this one's best k."""
    advice = facts.run.advice
    better = remedy(advice, facts.run.evidence.quality)
    if better and reshaping_is_better(advice):
        return better
    return note(str(advice), better.remedy if better else "")
