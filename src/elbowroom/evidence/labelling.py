"""A draft label for each segment: short, distinct, and true of its exact means."""

import math
from collections import Counter
from dataclasses import dataclass

from elbowroom.evidence.traits import Trait

FIRST_TRAITS = 2
MOST_TRAITS = 4
LONG = 44  # characters, beyond which a label takes no second trait unless it must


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
    return draft if len(draft.text) <= LONG else _Draft(traits, 1)


def _twins(drafts: list[_Draft]) -> list[list[_Draft]]:
    """Groups of labels that say the same, in whatever order."""
    groups: dict[frozenset[str], list[_Draft]] = {}
    for draft in drafts:
        groups.setdefault(frozenset(draft.text.lower().split(", ")), []).append(draft)
    return [group for group in groups.values() if len(group) > 1]


def labels(traits: list[list[Trait]], numbers: list[int]) -> list[str]:
    """From each segment's traits, the strongest first."""
    drafts = [_first_draft(own) for own in traits]
    for _ in range(MOST_TRAITS - 1):
        for group in _twins(drafts):
            for draft in group:
                draft.used = min(draft.used + 1, MOST_TRAITS)
    for group in _twins(drafts):
        strongest = max(group, key=lambda d: d.traits[0].strength if d.traits else -math.inf)
        if strongest.traits:
            strongest.graded = strongest.traits[0].stronger
    texts = [draft.text for draft in drafts]
    counts = Counter(texts)
    return [t if counts[t] == 1 else f"{t} ({n})" for t, n in zip(texts, numbers, strict=True)]
