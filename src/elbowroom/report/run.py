"""All that one run of the job has found."""

from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evidence import Evidence, Rule
from elbowroom.evidence.figures import Summary
from elbowroom.history.changes import Changes
from elbowroom.model.curve import Best, Curve
from elbowroom.model.model import Model
from elbowroom.model.placed import Placed
from elbowroom.records import Record


class Fit(Record, frozen=True):
    best: Best
    explained: float  # the share of the variance
    placed: Placed
    changes: Changes | None
    rules: list[Rule]
    rule_accuracy: float | None


class Run(Record, frozen=True):
    config: Config
    digest: str | None  # of the input, if that was a file
    dataset: Dataset
    curve: Curve
    advice: Advice
    model: Model
    fit: Fit
    summary: Summary
    evidence: Evidence
