"""What sets a segment apart. A trait holds for the centre and for the mean."""

import math
import re
from dataclasses import dataclass
from itertools import accumulate

from elbowroom.data.fields import EMPTY, Category, Field
from elbowroom.describe.records import SegmentFigures
from elbowroom.describe.vocabulary import SENTENCE, SPEND, Sides, graded, own_words, short, spoken
from elbowroom.features.transforms import Numeric, Ordinal
from elbowroom.model.model import Model

NOTABLE = 0.3  # deviations from the mean of all customers
NEAR = 0.2  # of the mean of all customers: a segment's that differs by more is not near it
FLAG_GAP = 0.1  # between two rates of a column of 0 and 1
MOSTLY = 0.6  # of a segment's customers
OFTEN = 0.15  # between a level's two rates, for a faint trait
INACTIVE = 0.1  # visits for each customer


@dataclass(frozen=True)
class Trait:
    features: tuple[int, ...]
    strength: float  # the centre's distance from the mean
    words: str
    stronger: str  # for the more extreme of two segments that share the words
    above: bool = False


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
    sides = own_words(field, mean, overall) or graded(field, is_share, is_flag, is_debit)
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
    name, level = spoken(field.name), short(field.levels[top].replace(",", ""))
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
