"""The one change of parameters that is known to give better segments."""

from elbowroom.display import score
from elbowroom.evidence.advice import Advice, grade, is_better, structure
from elbowroom.evidence.evidence import Quality
from elbowroom.notices import Notice, note


def _gain(other: Quality) -> str:
    kind = "natural groups" if structure(other) == "natural" else "segments"
    low, high = min(other.shares), max(other.shares)
    return (
        f"{other.k} {kind} of {low:.0%} to {high:.0%} of the customers, each with a stability of "
        f"{score(other.least_stability)} or more"
    )


def remedy(advice: Advice, ours: Quality) -> Notice | None:
    """Both candidates have been run in full, so the figures are those that the user will get."""
    other, setting = advice.recommended, ""
    if advice.shaped and grade(advice.shaped) > grade(other):
        other, setting = advice.shaped, "-S standardise.transform=auto "
    finer = structure(other) == structure(ours) == "natural" and other.k > ours.k
    if not (is_better(other, ours) or finer):
        return None
    return note(f"A better setting gives {_gain(other)}:", f"dvc exp run {setting}-S k={other.k}")
