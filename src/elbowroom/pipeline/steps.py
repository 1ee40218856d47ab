"""The job, step by step. `segment`, `init` and the stages all run these functions.

A step takes the results that its arguments name, and declares the results that it gives and the
parameters that it reads. A test holds dvc.yaml to these declarations. Each step imports its own
code, because imports are most of a small stage's time.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from elbowroom.baseline.changes import Baseline
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset, Request
from elbowroom.describe.records import Summary
from elbowroom.features.encoder import Encoder
from elbowroom.model.model import Model
from elbowroom.model.records import Solutions
from elbowroom.outcome.records import Usefulness
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline.run import Evidence, Fit, Results, Run
from elbowroom.quality.advice import Advice
from elbowroom.read.source import Source

if TYPE_CHECKING:
    from elbowroom.kmeans.solution import Solution
    from elbowroom.quality.crosscheck import Crosscheck

SEARCH = "seed n_init search"


@dataclass(frozen=True)
class Step:
    function: Callable[..., Any]
    gives: list[str]
    reads: list[str]

    @property
    def takes(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    def run(self, results: Results) -> None:
        given = self.function(*(getattr(results, name) for name in self.takes))
        for name, value in zip(self.gives, given if self.gives[1:] else [given], strict=True):
            setattr(results, name, value)


def step(gives: str, reads: str) -> Callable[[Callable[..., Any]], Step]:
    return lambda function: Step(function, gives.split(), reads.split())


@step(gives="dataset dropped", reads="refresh data standardise")
def load(
    baseline: Baseline | None, source: Source, config: Config, work: Workspace
) -> tuple[Dataset, Path]:
    """Check the table, make a row for each customer, and list the rows that are left out."""
    from elbowroom.baseline.keeping import reads_as_pinned
    from elbowroom.data import loading

    dropped, kinds = work.folder() / "dropped.csv", config.standardise.kinds
    data, known, since = config.data, None, None
    if baseline:
        since = baseline.model.learned.last_day
        if reads_as_pinned(baseline, config):
            data = replace(data, features=baseline.model.encoder.names)
            known = baseline.model.learned
    asked = Request(kinds, known, since=since)
    return loading.load(source, data, asked, work, dropped), dropped


@step(gives="encoder", reads="standardise")
def standardise(
    dataset: Dataset, baseline: Baseline | None, config: Config, work: Workspace
) -> Encoder:
    """Learn how each feature is shaped and scaled."""
    from elbowroom.features.learning import learn

    plain = learn(dataset, config.standardise, work, baseline.model.encoder if baseline else None)
    if not dataset.outcome:
        return plain
    from elbowroom.pipeline import outcomes

    return outcomes.guide(dataset, plain, config, bool(baseline), work)


@step(gives="curve", reads=f"{SEARCH} elbow")
def elbow(dataset: Dataset, encoder: Encoder, config: Config, work: Workspace) -> Solutions:
    """Find the best centres for each k from 1 to k_max."""
    from elbowroom.model import fitting

    return fitting.search(dataset, encoder, config.settings, config.elbow.k_max, work)


@step(gives="starts", reads=f"k {SEARCH}")
def plain_starts(
    dataset: Dataset, encoder: Encoder, config: Config, work: Workspace
) -> list["Solution"]:
    """Show where each seeded start ends under Lloyd's iteration alone."""
    from elbowroom.model import fitting

    return fitting.plain_starts(dataset, encoder, config.settings, config.k, work)


@step(gives="model fit labels", reads=f"k {SEARCH} refresh data standardise")
def fit(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    baseline: Baseline | None,
    config: Config,
    work: Workspace,
) -> tuple[Model, Fit, Path]:
    """Take the pinned centres or the solution for k, assign customers and number the segments."""
    from elbowroom.pipeline.modelling import Fitting

    labels = work.folder()
    return *Fitting(dataset, baseline, labels, config, work).fit(encoder, curve), labels


@step(gives="summary", reads="data.path data.public")
def summarise(
    dataset: Dataset, model: Model, fit: Fit, labels: Path, config: Config, work: Workspace
) -> Summary:
    """Work out each segment's size, means and draft label."""
    from elbowroom.describe import summary

    found = summary.summarise(dataset, model, fit.outlook, labels, config.data.is_public, work)
    pinned = fit.changes.labels_kept if fit.changes else {}
    return replace(found, labels=list(map(pinned.get, model.numbers, found.labels)))


@step(gives="advice", reads=f"{SEARCH} standardise elbow")
def advise(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    baseline: Baseline | None,
    config: Config,
    work: Workspace,
) -> Advice:
    """Judge every k of the curve, and recommend one. The k that is set has no say."""
    from elbowroom.quality import judging

    pinned = baseline.model.encoder if baseline else None
    advice = judging.advise(dataset, encoder, curve, pinned, config, work)
    if not encoder.guide:
        return advice
    from elbowroom.pipeline import outcomes

    return outcomes.advise(dataset, encoder, curve, advice, config, work)


@step(gives="crosscheck", reads=SEARCH)
def crosscheck(
    dataset: Dataset, encoder: Encoder, curve: Solutions, config: Config, work: Workspace
) -> "Crosscheck":
    """Check our Lloyd's iteration against scikit-learn's, and list its results beside ours."""
    from elbowroom.features.blocks import standardised
    from elbowroom.quality import crosscheck

    return crosscheck.compare(standardised(dataset, encoder, work), curve, config.settings, work)


@step(gives="evidence", reads=f"{SEARCH} standardise")
def evaluate(
    dataset: Dataset,
    model: Model,
    fit: Fit,
    labels: Path,
    advice: Advice,
    config: Config,
    work: Workspace,
) -> Evidence:
    """Judge the chosen segments, and describe them. Most runs need no K-means for this."""
    from elbowroom.describe import profiles

    if model.k <= len(advice.by_k) and not fit.kept:
        quality = advice.by_k[model.k - 1]
    else:
        from elbowroom.quality.judging import judge

        [quality], _ = judge(dataset, model.encoder, Solutions([fit.best], None), work)
    usefulness = Usefulness()
    if dataset.held_back or dataset.outcome:
        from elbowroom.pipeline import outcomes

        usefulness = outcomes.usefulness(dataset, model.encoder, model.k, config, work)
    return Evidence(quality, *profiles.describe(dataset, labels, model.k, work), usefulness)


@step(gives="run", reads=f"k {SEARCH} refresh data standardise elbow")
def gather(
    digest: str | None,
    dataset: Dataset,
    curve: Solutions,
    advice: Advice,
    model: Model,
    fit: Fit,
    summary: Summary,
    evidence: Evidence,
    config: Config,
) -> Run:
    """Put together all that the report and a notebook's result show."""
    return Run(config, digest, dataset, curve, advice, model, fit, summary, evidence)


STAGES = {
    "load": [load],
    "standardise": [standardise],
    "elbow": [elbow],
    "fit": [plain_starts, fit],
    "summarise": [summarise],
    "advise": [advise],
    "crosscheck": [crosscheck],
    "evaluate": [evaluate],
    "report": [gather],
}
