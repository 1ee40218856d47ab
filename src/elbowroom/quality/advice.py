"""How good each k is, which to recommend, and the one setting that is known to do better.

The three kinds of structure are those of Dolnicar and Leisch (2010).
"""

from enum import IntEnum, auto
from typing import Literal

from elbowroom.display import percent, score
from elbowroom.notices import Notice, note
from elbowroom.records import Record

TOO_SMALL = 5  # customers, below which a segment gets no stability
DOUBTFUL, STABLE, HIGHLY_STABLE = 0.6, 0.75, 0.85
VERDICTS = (
    (HIGHLY_STABLE, "highly stable"),
    (STABLE, "stable"),
    (DOUBTFUL, "doubtful"),
    (0, "not to be trusted"),
)

Structure = Literal["natural", "stable", "arbitrary"]

USABLE = range(3, 8)  # segments that a business can keep apart
SPAN = f"{USABLE[0]} to {USABLE[-1]}"
SMALLEST, LARGEST = 0.03, 0.6  # shares of the customers in a usable segment
SMALLEST_NATURAL = 0.02
AS_WELL = 0.01  # of AUC or R²
TWO_CROWDS = 3.1  # deviations between two segments; a cut through one normal crowd gives 2.7
TWO_GROUPS = 0.5  # the silhouette from which two natural groups are worth more than a finer cut


class Rank(IntEnum):
    LOPSIDED = auto()  # one segment holds most customers, and says little however stable
    SPREAD = auto()
    USABLE = auto()
    NATURAL = auto()


def verdict(stability: float | None) -> str:
    if stability is None:
        return "too small to judge"
    return next(words for least, words in VERDICTS if stability >= least)


class Gaps(Record, frozen=True):
    touching: int  # pairs of segments without a gap between them
    nearest: float | None  # the nearest such pair's distance, in their own deviations


class Quality(Record, frozen=True):
    """The quality of the solution for one k."""

    sse: float
    sizes: list[int]  # without those who are set aside
    silhouette: float | None
    silhouettes: list[float | None]
    stabilities: list[float | None]
    gaps: Gaps
    foretells: float | None = None  # the AUC or R² on customers held out, if an outcome guides
    bends: bool = False  # the curve of the SSE has its sharp bend here

    @property
    def shares(self) -> list[float]:
        return [size / sum(self.sizes) for size in self.sizes]

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def least_stability(self) -> float | None:
        return min((figure for figure in self.stabilities if figure is not None), default=None)


class Advice(Record, frozen=True):
    recommended_k: int
    structure: Structure
    by_k: list[Quality]
    sampled: int | None  # the customers behind the figures, if not all
    shaped: Quality | None = None  # the recommendation under `transform: auto`, if that was tried

    @property
    def recommended(self) -> Quality:
        return self.by_k[self.recommended_k - 1]

    @property
    def reason(self) -> str:
        found = self.recommended
        smallest = f"the smallest has {percent(min(found.shares))} of the customers"
        if found.k == 1:
            return "no other k was tried, or possible"
        if found.foretells is not None:
            figure = f"{score(found.foretells)} on customers held out"
            return f"more segments foretell the outcome hardly better ({figure}), and {smallest}"
        if self.structure == "natural":
            return (
                f"the customers form {found.k} groups with real gaps between them, and {smallest}"
            )
        if self.structure == "arbitrary":
            return (
                "no k gives segments that are all stable and of a usable size; this comes nearest"
            )
        least = f"(stability {score(found.least_stability)} or more), and {smallest}"
        if not _is_usable(found):
            return f"no k from {SPAN} is both usable and stable; these come out the same {least}"
        if found.bends:
            return f"the curve bends here, and the segments come out the same {least}"
        if _stability(found) >= HIGHLY_STABLE:
            return f"the most segments, from {SPAN}, that are all usable and highly stable {least}"
        return f"the fewest segments, from {SPAN}, that are all usable and stable {least}"

    def __str__(self) -> str:
        return f"Recommended: k = {self.recommended_k} ({self.structure}): {self.reason}."


def _stability(found: Quality) -> float:
    """A segment that is too small to judge counts as not stable."""
    return min(figure or 0.0 for figure in found.stabilities)


def _is_natural(found: Quality) -> bool:
    """Say whether all pairs are apart, or most are and the others overlap only as two crowds do."""
    touching, nearest = found.gaps.touching, found.gaps.nearest
    mostly = _is_usable(found) and 2 * touching < found.k and (nearest or 0) >= TWO_CROWDS
    sound = found.k > 1 and min(found.shares) >= SMALLEST_NATURAL and _stability(found) >= STABLE
    return sound and (not touching or mostly)


def _is_stable(found: Quality) -> bool:
    return found.k > 1 and min(found.shares) >= SMALLEST and _stability(found) >= STABLE


def structure(found: Quality) -> Structure:
    if _is_natural(found):
        return "natural"
    return "stable" if _is_stable(found) else "arbitrary"


def _is_usable(found: Quality) -> bool:
    return found.k in USABLE and min(found.shares) >= SMALLEST and max(found.shares) <= LARGEST


def grade(found: Quality) -> tuple[bool, bool, bool]:
    """Give the measures by which one result is better than another, the weightiest first."""
    sound = structure(found) != "arbitrary"
    groups = _is_natural(found) and (found.k > 2 or (found.silhouette or 0) >= TWO_GROUPS)
    return groups, sound, _is_usable(found)


def is_better(other: Quality, ours: Quality) -> bool:
    """Say whether a result is worth a change: it has a higher grade, and is itself sound."""
    return grade(other) > grade(ours) and structure(other) != "arbitrary"


def _merit(found: Quality) -> tuple[float, ...]:
    """Rank the k. Stabilities with one verdict count as equal, since noise could swap them."""
    groups, sound, usable = grade(found)
    bar = next(least for least, _ in VERDICTS if _stability(found) >= least)
    if groups:
        return Rank.NATURAL, found.k
    if usable and bar >= DOUBTFUL:  # among those that are beyond doubt, more segments say more
        return Rank.USABLE, bar, found.bends, found.k if bar == HIGHLY_STABLE else -found.k
    if max(found.shares) <= LARGEST:
        return Rank.SPREAD, sound, usable, found.k in USABLE, bar, -found.k
    return Rank.LOPSIDED, sound and found.k in USABLE, found.k > 1, -max(found.shares)


def recommend(by_k: list[Quality], sampled: int | None) -> Advice:
    best = max(by_k, key=_merit)
    return Advice(best.k, structure(best), by_k, sampled)


def undecided(by_k: list[Quality], ranges: list[tuple[Quality, Quality]]) -> list[int]:
    """Give the indexes of each k whose stability, between its two ends, could change the advice."""

    def advice(index: int, end: Quality) -> tuple[int, Structure]:
        best = max([*by_k[:index], end, *by_k[index + 1 :]], key=_merit)
        return best.k, structure(best)

    return [i for i, (low, high) in enumerate(ranges) if advice(i, low) != advice(i, high)]


def recommend_foretelling(by_k: list[Quality], sampled: int | None) -> Advice:
    """Recommend the smallest usable k that foretells the outcome about as well as any."""
    usable = [each for each in by_k if each.k in USABLE and min(each.shares) >= SMALLEST_NATURAL]
    candidates = usable or by_k
    highest = max(each.foretells or 0 for each in candidates)
    best = next(each for each in candidates if (each.foretells or 0) >= highest - AS_WELL)
    return Advice(best.k, structure(best), by_k, sampled)


def _gain(other: Quality) -> str:
    kind = "natural groups" if structure(other) == "natural" else "segments"
    low, high = min(other.shares), max(other.shares)
    return (
        f"{other.k} {kind} of {low:.0%} to {high:.0%} of the customers, each with a stability of "
        f"{score(other.least_stability)} or more"
    )


def reshaping_is_better(advice: Advice) -> bool:
    return bool(advice.shaped and grade(advice.shaped) > grade(advice.recommended))


def remedy(advice: Advice, ours: Quality) -> Notice | None:
    """Both candidates have been run in full, so the figures are those that the user will get."""
    other, setting = advice.recommended, ""
    if advice.shaped and reshaping_is_better(advice):
        other, setting = advice.shaped, "-S standardise.transform=auto "
    finer = structure(other) == structure(ours) == "natural" and other.k > ours.k
    is_a_refit = other.k == ours.k and not setting  # of pinned borders, which has its own notice
    if is_a_refit or not (is_better(other, ours) or finer):
        return None
    return note(f"A better setting gives {_gain(other)}:", f"dvc exp run {setting}-S k={other.k}")
