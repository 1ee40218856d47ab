"""Each segment's draft label, made of its traits: short, and unlike the others."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from elbowroom.describe.rhythm import Habits
from elbowroom.describe.traits import Trait
from elbowroom.describe.vocabulary import WORDS

# What the trade's name says already.
IMPLIED = {"one-time": WORDS["frequency"], "lapsed": ("less recent",), "new": ("newer",)}

FIRST_TRAITS = 2
MOST_TRAITS = 4
LONG = 44  # characters, beyond which a label takes no second trait unless it must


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
