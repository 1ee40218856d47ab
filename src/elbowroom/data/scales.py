"""Levels that have an order of their own: answers on a scale, and bands."""

import math
import re

SCALES = [
    "very low|low|medium,mid,moderate|high|very high",
    "never|rarely,seldom|sometimes,occasionally|often,usually|always",
    "xs|s|m|l|xl|xxl",
    "small|medium|large",
    "bronze|silver|gold|platinum",
    "very poor|poor|fair,average|good|very good|excellent",
    "strongly disagree|disagree|somewhat disagree|neutral,neither agree nor disagree|"
    "somewhat agree|agree|strongly agree",
    "very dissatisfied|dissatisfied|somewhat dissatisfied|neutral|somewhat satisfied|satisfied|"
    "very satisfied",
    "very unlikely|unlikely|somewhat unlikely|neutral|somewhat likely|likely|very likely",
]
WEEK = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
MOST_BANDS = 13
AMOUNT = r"((?:^-)?\d[\d,]*(?:\.\d+)?) ?([kKM]\b)?"
UNITS = {"": 1, "k": 1e3, "m": 1e6}


def steps(levels: list[str], scales: list[str] = SCALES) -> list[int] | None:
    """Give each level's step among those that are used, if they are all on one scale."""
    for scale in scales:
        indices = {word: i for i, step in enumerate(scale.split("|")) for word in step.split(",")}
        if all(level.lower() in indices for level in levels):
            own = [indices[level.lower()] for level in levels]
            return [sorted(set(own)).index(index) for index in own]
    return None


def _band(level: str) -> tuple[float, int]:
    """Say where a level such as 25-34, Under 15K or $100,000+ stands among its like."""
    amounts = [(float(n.replace(",", "")), unit.lower()) for n, unit in re.findall(AMOUNT, level)]
    if not amounts:
        return math.inf, 0
    (low, unit), (high, last_unit) = amounts[0], amounts[-1]
    if not unit and low <= high:  # 15-24K, but not 500-1K
        unit = last_unit
    below = re.match(r"(?i)\W*(under|less|below|up to|unter|bis)|\s*[<≤(]", level)
    return low * UNITS[unit], 0 if below else 1


def in_own_order(levels: list[str]) -> list[str] | None:
    if found := steps(levels, [*SCALES, WEEK]):
        return [level for _, level in sorted(zip(found, levels, strict=True))]
    if len(levels) > MOST_BANDS or sum(math.isinf(_band(level)[0]) for level in levels) > 1:
        return None
    return sorted(levels, key=lambda level: (_band(level), level))
