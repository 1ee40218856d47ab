"""What the page says of the outcome."""

import math

from elbowroom.display import number, percent
from elbowroom.errors import listed
from elbowroom.features.encoder import guidance
from elbowroom.model.records import Estimate
from elbowroom.report.facts import Facts

REACHED = 0.2  # of the customers, whom a campaign typically reaches
LITTLE = 0.02  # of the variance of the spending that followed
SLIGHT = 0.05  # of the variance of the features
OF_LINES = {"next_spend": "Spent next", "came_back": "Came back"}


def heading(facts: Facts) -> str:
    data = facts.run.config.data
    if isinstance(data.outcome, dict):
        return "; ".join(f"{name}: {' or '.join(own)}" for name, own in data.outcome.items())
    return OF_LINES[str(data.outcome)] if data.lines else str(data.outcome)


def shown(facts: Facts, found: Estimate | None) -> tuple[str, str]:
    """Give a segment's rate or mean, and its interval."""
    outcomes = facts.run.model.outcomes
    if not (found and outcomes):
        return "–", "too few are known"
    write = facts.money if facts.run.config.data.lines else number
    value, low, high = map(
        percent if outcomes.is_rate else write, (found.value, found.low, found.high)
    )
    return value, f"likely {low} to {high}"


def _reach(facts: Facts) -> list[str]:
    """Say what the top segments reach, taking as many as make about a fifth of the customers."""
    known = [(segment, segment.outcome) for segment in facts.ranked if segment.outcome]
    sizes = [segment.size for segment, _ in known]
    totals = [segment.size * found.value for segment, found in known]
    if len(known) < 2 or min(totals) < 0 or not any(totals):
        return []
    if known[0][1].low <= known[-1][1].high:
        return ["These segments do not differ in the outcome beyond chance."]
    top = min(range(1, len(known)), key=lambda n: abs(sum(sizes[:n]) / facts.customers - REACHED))
    segments = listed([str(segment.number) for segment, _ in known[:top]])
    return [
        f"Acting on segment{'s' if top > 1 else ''} {segments} reaches "
        f"{sum(sizes[:top]) / facts.customers:.0%} of the customers and "
        f"{math.fsum(totals[:top]) / math.fsum(totals):.0%} of the outcome ({heading(facts)})."
    ]


def _origin(facts: Facts) -> list[str]:
    outcomes, held_back = facts.run.model.outcomes, facts.run.dataset.held_back
    if outcomes and outcomes.from_pin:
        return ["The outcomes are those at the pin, since this file has none."]
    if outcomes and held_back:
        return [f"The outcomes are those of the segments' members of {held_back.days} days ago."]
    return []


def lead(facts: Facts) -> list[str]:
    model = facts.run.model
    if not model.encoder.foretells:
        return guidance(model.encoder)[:1]
    return _reach(facts) + _origin(facts)


def guards(facts: Facts) -> list[str]:
    """Say what counts most for the outcome, or that plain segments foretell little."""
    r2, explained = facts.run.evidence.usefulness.r2, max(facts.run.fit.explained, 0)
    if explained < SLIGHT and facts.run.model.k > 1:
        return [
            f"These segments account for only {percent(explained)} of how the customers differ."
        ]
    if not facts.run.config.data.outcome and r2 is not None and r2 < LITTLE:
        return ["These segments describe the past: they say little of what customers spend next."]
    sentences = guidance(facts.run.model.encoder, facts.run.dataset.titles)
    return [said for said in sentences if said not in lead(facts)]


def usefulness(facts: Facts) -> list[str]:
    return facts.run.evidence.usefulness.sentences(
        bool(facts.run.config.data.lines), facts.run.model.k
    )
