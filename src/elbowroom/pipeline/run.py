"""All that one run of the job has found."""

from pathlib import Path
from typing import TYPE_CHECKING

from elbowroom.baseline.changes import Baseline, Changes
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.describe.records import Outlook, Profile, Rule, Scatter, Summary, Typical
from elbowroom.errors import UserError
from elbowroom.features.encoder import Encoder
from elbowroom.model.model import Model
from elbowroom.model.records import Best, Placed, Solutions
from elbowroom.outcome.records import Usefulness
from elbowroom.parallel.workspace import Workspace
from elbowroom.quality.advice import Advice, Quality
from elbowroom.read.source import Source
from elbowroom.records import Record

if TYPE_CHECKING:
    from elbowroom.kmeans.solution import Solution
    from elbowroom.quality.crosscheck import Crosscheck


class Fit(Record, frozen=True):
    best: Best
    explained: float  # the share of the variance
    placed: Placed
    rules: list[Rule]
    rule_accuracy: float | None
    scatter: Scatter
    changes: Changes | None = None
    outlook: Outlook | None = None

    @property
    def kept(self) -> bool:
        """Say whether the centres are the pinned ones."""
        return bool(self.changes and not self.changes.refitted_for)


class Evidence(Record, frozen=True):
    quality: Quality
    typical: list[Typical]  # of each feature
    profiles: list[Profile]
    usefulness: Usefulness


class Run(Record, frozen=True):
    config: Config
    digest: str | None  # of the input, if that was a file
    dataset: Dataset
    curve: Solutions
    advice: Advice
    model: Model
    fit: Fit
    summary: Summary
    evidence: Evidence

    def require_current(self) -> None:
        """Refuse results of which some are older than the parameters or than the others."""
        sse = round(self.fit.best.sse, 6)
        if self.evidence.quality.sse != sse or self.config.k != self.model.k:
            raise UserError("The project's results are out of date. Run `dvc repro` in its folder.")


class Results:
    """What the steps take and give, under the names that they use for it."""

    config: Config
    work: Workspace
    source: Source
    digest: str | None  # of the input, if that is a file
    baseline: Baseline | None
    dataset: Dataset
    dropped: Path
    encoder: Encoder
    curve: Solutions
    starts: list["Solution"]
    model: Model
    fit: Fit
    labels: Path  # a folder with each customer's cluster
    summary: Summary
    advice: Advice
    crosscheck: "Crosscheck"
    evidence: Evidence
    run: Run
