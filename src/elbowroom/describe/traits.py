"""What sets a segment apart, and the draft label made of that.

A trait holds for the centre and for the mean. Labels are short and distinct.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate

from elbowroom.data.fields import EMPTY, Category, Field
from elbowroom.describe.records import SegmentFigures
from elbowroom.describe.rhythm import NEW_DAYS, NEW_PART, Habits
from elbowroom.features.transforms import Numeric, Ordinal
from elbowroom.model.model import Model

NOTABLE = 0.3  # deviations from the mean of all customers
NEAR = 0.2  # of the mean of all customers: a segment's that differs by more is not near it
FLAG_GAP = 0.1  # between two rates of a column of 0 and 1
MOSTLY = 0.6  # of a segment's customers
OFTEN = 0.15  # between a level's two rates, for a faint trait
INACTIVE = 0.1  # visits for each customer
LONGEST_NAME = 40
HIGHEST_SCORE = 10  # a recency that is no higher on average is not in days
LAPSED = 2  # times the days of the average customer

Sides = tuple[str, str, str, str, str]  # for very low, low, medium, high and very high
SPEND: Sides = "very low spend", "low spend", "medium spend", "high spend", "very high spend"
SENTENCE = r"^(I|We|My|The|How) |\?$"  # a survey's statement or question
RECENCY = r"recency|(days since )?last (order|purchase)( date)?"
# Names whose high and low have words of their own.
WORDS: dict[str, Sides] = {
    RECENCY: ("very recent", "recent", "less recent", "lapsed", "long lapsed"),
    r"frequency": ("rare", "occasional", "fairly frequent", "frequent", "very frequent"),
    r"monetary( value)?": SPEND,
    r"tenure|joined|(join|sign ?up|registration)( date)?|(customer|member) since": (
        "very new",
        "new",
        "established",
        "long-standing",
        "very long-standing",
    ),
    r"age|birth ?(date|day)|date of birth|dob": (
        "much younger",
        "younger",
        "of middle age",
        "older",
        "much older",
    ),
    r"year (of )?birth|birth year": ("much older", "older", "of middle age", "younger", "youngest"),
}

# What the trade's name says already.
IMPLIED = {"one-time": WORDS["frequency"], "lapsed": ("less recent",), "new": ("newer",)}

FIRST_TRAITS = 2
MOST_TRAITS = 4
LONG = 44  # characters, beyond which a label takes no second trait unless it must


def is_recency(name: str) -> bool:
    return bool(re.fullmatch(RECENCY, name.replace("_", " ").lower()))


@dataclass(frozen=True)
class Trait:
    features: tuple[int, ...]
    strength: float  # the centre's distance from the mean
    words: str
    stronger: str  # for the more extreme of two segments that share the words
    above: bool = False


def spoken(name: str) -> str:
    """NumWebVisits and WEB_VISITS become plain words; VIP and iPhone stay."""
    name = re.sub(
        r"(?<=\S) *\((\d+ ?- ?\d+|k?[$€£%]|[$€£]k)\)$|(?<=\w)[ _](?i:eur|usd|gbp)$", "", name
    )  # a scale or a unit
    text = name.lower() if name.isupper() and len(name) > 4 else name
    parts = re.sub(r"(?:(?<=[a-z]{2})|(?<=[a-z][A-Z][a-z]))(?=[A-Z][a-z])|[_,]", " ", text).split()
    text = " ".join(part.lower() if part.istitle() and len(part) > 1 else part for part in parts)
    return _short(text)


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"


def _own_words(field: Field, mean: float, overall: float) -> Sides | None:
    """Give the words that go with the name, as far as the segment's figure makes them true."""
    name = field.name.replace("_", " ").lower()
    if is_recency(name) and field.adds_up and not field.unit and overall <= HIGHEST_SCORE:
        return None  # a score, of which either end may be the recent one
    sides = next((own for pattern, own in WORDS.items() if re.fullmatch(pattern, name)), None)
    if sides and is_recency(name) and field.unit != "days ago" and mean < LAPSED * overall:
        return (*sides[:3], "less recent", "least recent")  # a table shows no rhythm of buying
    is_in_days = field.unit == "days" or field.counts_days
    if sides and sides[1] == "new" and mean > (NEW_DAYS if is_in_days else NEW_PART * overall):
        return ("much newer", "newer", *sides[2:])
    return sides


def _sides(field: Field, is_share: bool, is_flag: bool, is_debit: bool) -> Sides:
    name = spoken(field.name)
    grades = list(field.grades)
    if is_flag:
        grades = ["very seldom", "seldom", "sometimes", "often", "very often"]
    elif is_debit:  # refunds are written with a minus, so the lowest are the largest
        grades = ["very large", "large", "medium", "small", "very small"]
    elif is_share:
        name = f"share of {name}"
    elif counted := re.fullmatch(r"(?:num|number|no\.?|n) (?:of )?(.+s\b.*)", name):
        name, grades = counted[1], ["very few", "few", "some", "many", "very many"]
    elif amount := re.fullmatch(r"(?:mnt|amt) (.+)", name):
        name = f"spend on {amount[1]}"
    form = "{name}: {grade}" if re.search(SENTENCE, field.name) else "{grade} {name}"
    lowest, low, medium, high, highest = (form.format(grade=grade, name=name) for grade in grades)
    return lowest, low, medium, high, highest


def _trait(features: tuple[int, ...], position: float, sides: Sides) -> Trait:
    lowest, low, _, high, highest = sides
    if position > 0:
        return Trait(features, position, high, highest, above=True)
    return Trait(features, -position, low, lowest)


def _of_number(
    j: int, field: Field, model: Model, position: float, figures: SegmentFigures, cluster: int
) -> Trait | None:
    number = model.encoder.features[j]
    assert isinstance(number, Numeric)
    is_flag = {*model.profile.steps[j], model.profile.medians[j]} == {0, 1}
    mean, overall = figures.means[cluster][j], figures.overall[j]
    is_share = number.transform == "share"
    is_known = 2 * figures.known[cluster][j] >= figures.sizes[cluster]
    if mean is None or not is_known or (is_flag and abs(mean - overall) < FLAG_GAP):
        return None
    if field.unit == "visits" and mean < INACTIVE <= overall:
        return Trait((j,), math.inf, "inactive", "inactive")
    far_in_ratio = not is_share and abs(mean - overall) > NEAR * abs(overall)
    if abs(position) < NOTABLE and not far_in_ratio:
        return None
    is_debit = all((means[j] or 0) <= 0 for means in figures.means) and overall < 0
    sides = _own_words(field, mean, overall) or _sides(field, is_share, is_flag, is_debit)
    is_near = number.transform == "log" and field.unit in ("money", "visits") and not far_in_ratio
    if sum(means[j] == mean for means in figures.means) > 1:  # then neither is the more extreme
        sides = sides[1], sides[1], sides[2], sides[3], sides[3]
    if is_share or ((mean - overall) * position > 0 and not is_near):
        return _trait((j,), position, sides)
    # Above the usual customer, but near or below a mean that the largest have raised.
    return Trait((j,), min(abs(position), NOTABLE), sides[2], sides[2])


def _of_category(
    j: int, field: Category, position: float, shares: list[float], overall: list[float]
) -> Trait | None:
    top = max(range(len(field.levels)), key=lambda level: shares[level] - overall[level])
    name, level = spoken(field.name), _short(field.levels[top].replace(",", ""))
    if position < NOTABLE or shares[top] < MOSTLY:
        gap, words = shares[top] - overall[top], f"{name}: often {level}"
        return Trait((j,), gap * NOTABLE, words, words) if gap >= OFTEN and level != EMPTY else None
    words = f"{name}: {level}"
    if level == EMPTY:
        words = f"{name} unknown"
    elif field.yes is not None and not re.search(SENTENCE, field.name):
        words = name if top == field.yes else f"no {name}"
    return Trait((j,), position, words, words)


def _of_scale(
    j: int, field: Category, scale: Ordinal, position: float, shares: list[float]
) -> Trait | None:
    """Name the trait of an ordered scale after the middle customer's answer."""
    order = sorted(range(len(shares)), key=scale.steps.__getitem__)
    running = zip(order, accumulate(shares[cluster] for cluster in order), strict=True)
    middle = next((cluster for cluster, share in running if share >= 1 / 2), None)
    if abs(position) < NOTABLE or middle is None:
        return None
    words = f"{spoken(field.name)}: {field.level(middle)}"
    return Trait((j,), abs(position), words, words)


def _as_spend(
    traits: list[Trait], money: list[int], figures: SegmentFigures, cluster: int
) -> list[Trait]:
    """Where most amounts lean one way, that is one trait, beside any that leans the other."""
    own, overall = figures.value_per_customer(cluster), figures.value_per_customer()
    if own is None or overall is None or len(money) < 2:
        return traits
    above = own > overall
    leaning = [t for t in traits if t.features[0] in money and t.above == above]
    leaning = [trait for trait in leaning if trait.words != trait.stronger]
    if 3 * len(leaning) <= 2 * len(money):
        return traits
    strength = math.hypot(*(trait.strength for trait in leaning))
    spend = _trait(tuple(money), strength if above else -strength, SPEND)
    # The single amounts stay at the end, to tell two such segments apart.
    ordered = [*(trait for trait in traits if trait not in leaning), *leaning]
    return [spend, *(trait for trait in ordered if trait.words not in SPEND)]


def of_features(
    model: Model, fields: list[Field], figures: SegmentFigures, cluster: int
) -> list[Trait]:
    """List a segment's trait for each feature, the strongest first."""
    positions: dict[int, list[float]] = {}
    for j, position in zip(model.encoder.owners, model.centres[cluster], strict=False):
        positions.setdefault(j, []).append(position)
    found = []
    for j, own in positions.items():
        match fields[j], model.encoder.features[j]:
            case field, Numeric():
                found.append(_of_number(j, field, model, own[0], figures, cluster))
            case Category() as field, Ordinal() as scale:
                found.append(_of_scale(j, field, scale, own[0], figures.shares(j, cluster)))
            case Category() as field, _:
                shares = figures.shares(j, cluster), figures.shares(j)
                found.append(_of_category(j, field, math.hypot(*own), *shares))
    return sorted(filter(None, found), key=lambda trait: -trait.strength)


def of_segment(
    model: Model, fields: list[Field], money: list[str], figures: SegmentFigures, cluster: int
) -> list[Trait]:
    """List the traits for a label, in which a faint trait stands only for want of others."""
    traits, encoder = of_features(model, fields, figures, cluster), model.encoder
    traits = [trait for trait in traits if trait.strength >= NOTABLE] or traits
    amounts = [
        j for j in sorted(set(encoder.used) - set(encoder.shared)) if fields[j].name in money
    ]
    return _as_spend(traits, amounts, figures, cluster)


def in_rhythm(traits: list[Trait], habits: Habits | None, is_champion: bool) -> list[Trait]:
    """Lead with the trade's name, and soften each word that the segment's days contradict."""
    if not habits:
        return traits
    softer = {
        "lapsed": None if habits.is_lapsed else "less recent",
        "recent": None if habits.is_recent else "more recent",
        "frequent": None if habits.is_frequent else "more purchases",
        "fairly frequent": None if habits.is_frequent else "some purchases",
    }
    name, found = habits.name(is_champion), []
    if habits.purchases <= 1:
        softer["occasional"] = "few purchases"
    implied = {name, *IMPLIED.get(name or "", ())}
    for trait in traits:
        words = softer.get(trait.words)
        if trait.words not in implied:
            found.append(replace(trait, words=words, stronger=words) if words else trait)
    return [Trait((), math.inf, name, name), *found] if name else found


@dataclass
class _Draft:
    traits: list[Trait]
    used: int
    graded: str | None = None  # in place of the first trait's words

    @property
    def text(self) -> str:
        words = [trait.words for trait in self.traits[: self.used]] or ["near the average"]
        words[0] = self.graded or words[0]
        # "No email, sms" would read as neither.
        text = ", ".join(sorted(words, key=lambda each: each.startswith("no ")))
        return text[0].upper() + text[1:]


def _first_draft(traits: list[Trait]) -> _Draft:
    draft = _Draft(traits, FIRST_TRAITS)
    is_named = traits and not traits[0].features  # by the trade, which needs no second trait
    return draft if len(draft.text) <= LONG and not is_named else _Draft(traits, 1)


def _twins(drafts: list[_Draft]) -> list[list[_Draft]]:
    """Give groups of labels that say the same, in whatever order."""
    groups: dict[frozenset[str], list[_Draft]] = {}
    for draft in drafts:
        groups.setdefault(frozenset(draft.text.lower().split(", ")), []).append(draft)
    return [group for group in groups.values() if len(group) > 1]


def labels(traits: list[list[Trait]], numbers: list[int]) -> list[str]:
    """Make each segment's label from its traits, which come with the strongest first."""
    drafts = [_first_draft(own) for own in traits]
    for _ in range(MOST_TRAITS - 1):
        for group in _twins(drafts):
            shared = set.intersection(*({t.words for t in draft.traits} for draft in group))
            for draft in group:
                rest = [t for t in draft.traits[draft.used :] if t.words not in shared]
                draft.traits = draft.traits[: draft.used] + rest
                draft.used = min(draft.used + 1, MOST_TRAITS)
    for group in _twins(drafts):
        strongest = max(group, key=lambda d: d.traits[0].strength if d.traits else -math.inf)
        if strongest.traits:
            strongest.graded = strongest.traits[0].stronger
    texts = [draft.text for draft in drafts]
    counts = Counter(texts)
    return [t if counts[t] == 1 else f"{t} ({n})" for t, n in zip(texts, numbers, strict=True)]
