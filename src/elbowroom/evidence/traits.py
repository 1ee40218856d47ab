"""What sets a segment apart, in plain words. A trait holds for the centre and for the mean."""

import math
import re
from dataclasses import dataclass

from elbowroom.data.fields import EMPTY, Field
from elbowroom.evidence.figures import Figures
from elbowroom.features.kinds import Number
from elbowroom.model.model import Model

NOTABLE = 0.3  # deviations from the mean of all customers
MOSTLY = 0.6  # of a segment's customers
LONGEST_NAME = 28

Sides = tuple[str, str, str, str]  # for very low, low, high and very high
SPEND: Sides = "very low spend", "low spend", "high spend", "very high spend"
LAST_SEEN: Sides = "very recent", "recent", "lapsed", "long lapsed"
# Names whose high and low have words of their own.
WORDS: dict[str, Sides] = {
    r"recency|(days since )?last (order|purchase|visit)( date)?": LAST_SEEN,
    r"frequency": ("very occasional", "occasional", "frequent", "very frequent"),
    r"monetary( value)?": SPEND,
    r"tenure": ("very new", "new", "long-standing", "very long-standing"),
    r"age": ("much younger", "younger", "older", "much older"),
    r"year (of )?birth|birth year": ("much older", "older", "younger", "much younger"),
}


@dataclass(frozen=True)
class Trait:
    features: tuple[int, ...]
    strength: float  # the centre's distance from the mean
    words: str
    stronger: str  # for the more extreme of two segments that share the words
    above: bool = False


def spoken(name: str) -> str:
    text = " ".join(name.replace("_", " ").replace(",", " ").split())
    text = text.lower() if text.isupper() and len(text) > 4 else text
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"


def _sides(field: Field, is_share: bool, is_flag: bool) -> Sides:
    name = spoken(field.name)
    for pattern, sides in WORDS.items():
        if re.fullmatch(pattern, field.name.replace("_", " ").lower()):
            return sides
    if is_flag:
        return f"very seldom {name}", f"seldom {name}", f"often {name}", f"very often {name}"
    if field.kind == "date":
        return f"very late {name}", f"late {name}", f"early {name}", f"very early {name}"
    name = f"share of {name}" if is_share else name
    return f"very low {name}", f"low {name}", f"high {name}", f"very high {name}"


def _trait(features: tuple[int, ...], position: float, sides: Sides) -> Trait:
    if position > 0:
        return Trait(features, position, sides[2], sides[3], above=True)
    return Trait(features, -position, sides[1], sides[0])


def _of_number(
    j: int, field: Field, number: Number, position: float, figures: Figures, place: int
) -> Trait | None:
    mean, overall = figures.means[place][j], figures.overall[j]
    is_share = number.transform == "share"
    if mean is None or abs(position) < NOTABLE:
        return None
    if is_share or (mean - overall) * position > 0:
        return _trait((j,), position, _sides(field, is_share, number.caps == (0, 1)))
    # Above the usual customer, but below a mean that the largest have raised.
    words = f"medium {spoken(field.name)}".replace("monetary", "spend")
    return Trait((j,), NOTABLE, words, words)


def _of_category(
    j: int, field: Field, position: float, shares: list[float], overall: list[float]
) -> Trait | None:
    top = max(range(len(field.levels)), key=lambda level: shares[level] - overall[level])
    if position < NOTABLE or shares[top] < MOSTLY:
        return None
    name, level = spoken(field.name), spoken(field.levels[top])
    words = f"{name}: {level}"
    if field.yes is not None and level != EMPTY:
        words = name if top == field.yes else f"no {name}"
    return Trait((j,), position, words, words)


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
    return [spend, *(trait for trait in traits if trait not in leaning), *leaning]


def of_segment(
    model: Model, fields: list[Field], money: list[str], figures: Figures, place: int
) -> list[Trait]:
    """The strongest first."""
    positions: dict[int, list[float]] = {}
    for j, position in zip(model.encoder.owners, model.centres[place], strict=True):
        positions.setdefault(j, []).append(position)
    found = []
    for j, own in positions.items():
        feature = model.encoder.features[j]
        if isinstance(feature, Number):
            found.append(_of_number(j, fields[j], feature, own[0], figures, place))
        else:
            shares = figures.shares(j, place), figures.shares(j)
            found.append(_of_category(j, fields[j], math.hypot(*own), *shares))
    traits = sorted(filter(None, found), key=lambda trait: -trait.strength)
    amounts = [j for j in positions if fields[j].name in money and j not in model.encoder.shared]
    return _as_spend(traits, amounts, figures, place)
