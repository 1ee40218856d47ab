"""What is known of the outcome. These records load without the engine, which is slow to import."""

from elbowroom.display import score
from elbowroom.records import Record


class Usefulness(Record, frozen=True):
    """How well segments foretell the outcome for customers held out, beside the simple way."""

    auc: float | None = None
    auc_baseline: float | None = None
    r2: float | None = None
    r2_baseline: float | None = None

    def sentences(self, lines: bool, k: int) -> list[str]:
        simple = f"{k} bands of past spending" if lines else f"a tree with {k} leaves"
        figures = [
            ("who comes back" if lines else "the outcome", "an AUC", self.auc, self.auc_baseline),
            ("spending" if lines else "the outcome", "an R²", self.r2, self.r2_baseline),
        ]
        said = [
            f"{what} with {measure} of {score(ours)}"
            + ("" if other is None or k == 1 else f", against {score(other)} for {simple}")
            for what, measure, ours, other in figures
            if ours is not None
        ]
        lead = "For customers held out, such segments foretell"
        return [f"{lead} {', and '.join(said)}."] if said else []
