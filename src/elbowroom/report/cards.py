"""Each segment in sentences, for a reader who knows the customers and not the method."""

from dataclasses import dataclass

from elbowroom.data.fields import EMPTY, Category
from elbowroom.data.lines.measures import SHARE
from elbowroom.describe import traits
from elbowroom.describe.records import Profile, Typical
from elbowroom.display import percent
from elbowroom.model.records import Unusual
from elbowroom.quality.advice import STABLE, verdict
from elbowroom.report import grids
from elbowroom.report.facts import Facts, Segment
from elbowroom.report.formats import ValueFormat, days

APART, DESCRIBING = 3, 2  # figures of each sort on a card
TRUST = {
    "highly stable": "High",
    "stable": "Good",
    "doubtful": "Doubtful",
    "not to be trusted": "Low",
    "too small to judge": "Too small to tell",
}
WORTH_SAYING = 0.1  # a difference: of a typical value, or between two rates
YEARS_APART, DAYS_APART = 2, 30
RESTLESS = 0.5  # of a segment's earlier customers: if fewer are in it now, that is said


@dataclass(frozen=True)
class Card:
    apart: list[str]
    next: str | None


def trust(segment: Segment, facts: Facts) -> str:
    words, changes = TRUST[verdict(segment.stability)], facts.run.fit.changes
    if changes and changes.movements and (segment.stability or 0) >= STABLE:
        before = changes.sizes_before.get(segment.number)
        if before and changes.movements.between(segment.number, segment.number) < RESTLESS * before:
            return f"{words}, but most members changed"
    return words


def _of_their_money(unit: ValueFormat, typical: Typical, cluster: int) -> str:
    own, overall = unit(typical.by_segment[cluster]), unit(typical.overall)
    return f"{unit.name.removesuffix(SHARE)}: {own} of their spending, against {overall} overall."


def _describing(profile: Profile, cluster: int, facts: Facts) -> str | None:
    """Give the column's clearest difference, unless it may be chance."""
    if typical := profile.typical:
        unit, own = grids.format_of(profile, facts), typical.by_segment[cluster]
        gap = abs((own or 0) - typical.overall)
        least = WORTH_SAYING * abs(typical.overall)
        if unit.years or unit.calendar:
            least = YEARS_APART if unit.years else DAYS_APART
        # Where most customers have none, a median of 0 says nothing of those who have.
        if not profile.sure[cluster] or gap <= least or not (own and typical.overall):
            return None
        if profile.field.unit == "share":
            return _of_their_money(unit, typical, cluster)
        return f"{unit.name}: typically {unit(own)}, against {unit(typical.overall)} overall."
    rates = [
        (
            level.counts[cluster] / profile.known[cluster],
            sum(level.counts) / sum(profile.known),
            level.name,
        )
        for level in profile.levels
        if level.sure[cluster]
    ]
    if not rates:
        return None
    rate, overall, name = max(rates, key=lambda each: (each[0] - each[1], each[2]))
    if abs(rate - overall) < WORTH_SAYING:
        return None
    title = facts.run.dataset.titled(profile.field).name
    column = f"{title} is {name}" if name else title
    return f"{column} for {percent(rate)}, against {percent(overall)} overall."


def _apart(j: int, cluster: int, facts: Facts) -> str:
    figures, unit, model = facts.figures, facts.units[j], facts.run.model
    if isinstance(unit.field, Category):
        own, overall = figures.shares(j, cluster), figures.shares(j)
        top = max(range(len(own)), key=lambda level: own[level] - overall[level])
        level, rate, usual = unit.field.level(top), own[top], overall[top]
        if EMPTY in unit.field.levels and level != EMPTY and rate:
            blank = unit.field.levels.index(EMPTY)
            rate, usual = rate / (1 - own[blank]), usual / (1 - overall[blank])
        return f"{unit.name} is {level} for {percent(rate)}, against {percent(usual)} overall."
    if unit.field.unit == "share":
        return _of_their_money(unit, facts.run.evidence.typical[j], cluster)
    if j in model.encoder.shared:
        column, scaler = model.encoder.owners.index(j), model.encoder.scaler
        usual = scaler.mean[column]
        share = max(0, usual + model.centres[cluster][column] * scaler.deviation[column])
        return f"{unit.name}: {percent(share)} of spending on average, against {percent(usual)}."
    mean, usual = figures.means[cluster][j], figures.overall[j]
    said = unit(mean) if unit.is_flag else f"{unit(mean)} on average"
    return f"{unit.name}: {said}, against {unit(usual)} overall."


def _next(segment: Segment, facts: Facts) -> str | None:
    outlook, own = facts.run.fit.outlook, segment.next
    if not outlook:
        return None
    if not own:
        return f"{days(outlook.days)} earlier there was no segment like this one to follow."
    back, spent = own.came_back, own.spent
    said = (
        f"Of {own.customers:,} customers like these {days(outlook.days)} earlier, "
        f"{percent(back.value)} bought again (likely {percent(back.low)} to {percent(back.high)})."
    )
    if not spent:
        return said
    return (
        f"{said} They went on to spend {facts.money(spent.value)} each on average "
        f"({facts.money(spent.low)} to {facts.money(spent.high)})."
    )


def card(segment: Segment, facts: Facts) -> Card:
    run, cluster = facts.run, segment.cluster
    if not segment.size:
        return Card(["No customers."], None)
    found = traits.of_features(run.model, run.dataset.fields, facts.figures, cluster)
    # The picture shows a share's amount, and not the share.
    pictured = {axis.feature for axis in run.fit.scatter.axes} - set(run.model.encoder.shared)
    strongest = [trait.features[0] for trait in found[:APART]]
    apart = [_apart(j, cluster, facts) for j in strongest if j not in pictured]
    described = filter(None, (_describing(each, cluster, facts) for each in run.evidence.profiles))
    who = list(described)[:DESCRIBING]
    usual = [] if found else ["Nothing much: they are near the average."]
    return Card(list(dict.fromkeys([*usual, *apart, *who])), _next(segment, facts))


def reason(customer: Unusual, facts: Facts) -> str:
    """Say why a customer is listed for review."""
    unit = facts.units[customer.feature]
    if isinstance(unit.field, Category):
        return f"{unit.name} is {unit.field.level(int(customer.value))}, which is unusual there."
    typical = facts.run.evidence.typical[customer.feature].by_segment[customer.cluster]
    return f"{unit.name}: {unit(customer.value)}, where {unit(typical)} is typical."
