"""What sets a segment apart, in plain words. A trait holds for the centre and for the mean."""

import math
import re
from dataclasses import dataclass
from itertools import accumulate

from elbowroom.data.fields import EMPTY, Field
from elbowroom.evidence.figures import Figures
from elbowroom.features.kinds import Number, Scale
from elbowroom.model.model import Model

NOTABLE = 0.3  # deviations from the mean of all customers
NEAR = 0.2  # of the mean of all customers: a segment's that differs by more is not near it
MOSTLY = 0.6  # of a segment's customers
INACTIVE = 0.1  # visits for each customer
LONGEST_NAME = 40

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
    parts = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_,]", " ", text).split()
    text = " ".join(part.lower() if part.istitle() and len(part) > 1 else part for part in parts)
    return _short(text)


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"


def _sides(field: Field, is_share: bool, is_flag: bool, is_debit: bool) -> Sides:
    name = spoken(field.name)
    for pattern, sides in WORDS.items():
        if re.fullmatch(pattern, field.name.replace("_", " ").lower()):
            return sides
    grades = ["very low", "low", "medium", "high", "very high"]
    if is_flag:
        grades = ["very seldom", "seldom", "sometimes", "often", "very often"]
    elif is_debit:  # refunds are written with a minus, so the lowest are the largest
        grades = ["very large", "large", "medium", "small", "very small"]
    elif field.kind == "date":
        grades = ["very late", "late", "middling", "early", "very early"]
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
    j: int, field: Field, number: Number, position: float, figures: Figures, place: int
) -> Trait | None:
    mean, overall = figures.means[place][j], figures.overall[j]
    is_share = number.transform == "share"
    if mean is None:
        return None
    if field.unit == "visits" and mean < INACTIVE <= overall:
        return Trait((j,), math.inf, "inactive", "inactive")
    far_in_ratio = not is_share and abs(mean - overall) > NEAR * abs(overall)
    if abs(position) < NOTABLE and not far_in_ratio:
        return None
    is_debit = all((means[j] or 0) <= 0 for means in figures.means) and overall < 0
    sides = _sides(field, is_share, number.caps == (0, 1), is_debit)
    is_near = number.transform == "log" and field.unit in ("money", "visits") and not far_in_ratio
    if is_share or ((mean - overall) * position > 0 and not is_near):
        return _trait((j,), position, sides)
    # Above the usual customer, but near or below a mean that the largest have raised.
    return Trait((j,), min(abs(position), NOTABLE), sides[2], sides[2])


def _of_category(
    j: int, field: Field, position: float, shares: list[float], overall: list[float]
) -> Trait | None:
    top = max(range(len(field.levels)), key=lambda level: shares[level] - overall[level])
    if position < NOTABLE or shares[top] < MOSTLY:
        return None
    name, level = spoken(field.name), _short(field.levels[top].replace(",", ""))
    words = f"{name}: {level}"
    if level == EMPTY:
        words = f"{name} unknown"
    elif field.yes is not None and not re.search(SENTENCE, field.name):
        words = name if top == field.yes else f"no {name}"
    return Trait((j,), position, words, words)


def _of_scale(
    j: int, field: Field, scale: Scale, position: float, shares: list[float]
) -> Trait | None:
    """Named after the middle customer's answer."""
    order = sorted(range(len(shares)), key=scale.steps.__getitem__)
    running = zip(order, accumulate(shares[place] for place in order), strict=True)
    middle = next((place for place, share in running if share >= 1 / 2), None)
    if abs(position) < NOTABLE or middle is None:
        return None
    words = f"{spoken(field.name)}: {field.level(middle)}"
    return Trait((j,), abs(position), words, words)


def _as_spend(traits: list[Trait], money: list[int], figures: Figures, place: int) -> list[Trait]:
    """Where most amounts lean one way, that is one trait, beside any that leans the other."""
    own, overall = figures.value_per_customer(place), figures.value_per_customer()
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


def of_features(model: Model, fields: list[Field], figures: Figures, place: int) -> list[Trait]:
    """The strongest first."""
    positions: dict[int, list[float]] = {}
    for j, position in zip(model.encoder.owners, model.centres[place], strict=True):
        positions.setdefault(j, []).append(position)
    found = []
    for j, own in positions.items():
        feature = model.encoder.features[j]
        if isinstance(feature, Number):
            found.append(_of_number(j, fields[j], feature, own[0], figures, place))
        elif isinstance(feature, Scale):
            found.append(_of_scale(j, fields[j], feature, own[0], figures.shares(j, place)))
        else:
            shares = figures.shares(j, place), figures.shares(j)
            found.append(_of_category(j, fields[j], math.hypot(*own), *shares))
    return sorted(filter(None, found), key=lambda trait: -trait.strength)


def of_segment(
    model: Model, fields: list[Field], money: list[str], figures: Figures, place: int
) -> list[Trait]:
    """For a label, in which a faint trait stands only for want of others."""
    traits, encoder = of_features(model, fields, figures, place), model.encoder
    traits = [trait for trait in traits if trait.strength >= NOTABLE] or traits
    amounts = [
        j for j in sorted(set(encoder.used) - set(encoder.shared)) if fields[j].name in money
    ]
    return _as_spend(traits, amounts, figures, place)
