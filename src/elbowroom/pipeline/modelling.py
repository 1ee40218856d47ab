"""From the curve to the model: place every customer, number the segments, and find their rules."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.baseline.changes import Baseline
from elbowroom.baseline.comparison import Comparison
from elbowroom.baseline.matching import renumber
from elbowroom.config import Config, Data
from elbowroom.data.dataset import Dataset
from elbowroom.describe import rules
from elbowroom.describe.records import Rule
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.solution import size_ranks
from elbowroom.model import drift, fitting
from elbowroom.model.assign import assign, assign_all
from elbowroom.model.model import Model
from elbowroom.model.records import Best, Solutions
from elbowroom.model.stored import sealed
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline.run import Fit
from elbowroom.pipeline.scoring import read_like
from elbowroom.quality.judging import favour_small, sample_size


def compare(
    baseline: Baseline, dataset: Dataset, data: Data, k: int, labels: Path, work: Workspace
) -> Comparison:
    old = replace(baseline.model, id=data.id, missing="drop")
    if old.lines and data.lines:
        old = replace(old, lines=replace(old.lines, until=data.lines.until, days=data.lines.days))
    reread = partial(read_like, old, data, work)
    return Comparison(baseline, dataset, data, labels.absolute(), k, reread, work)


def _favour(encoder: Encoder, best: Best, values: Array) -> Array:
    favour: Array = favour_small(best.sizes)[assign(values, encoder, best.centres).labels]
    return favour


def _rules(
    dataset: Dataset, encoder: Encoder, best: Best, work: Workspace
) -> tuple[list[Rule], float | None]:
    raw = sample_of(dataset, sample_size(dataset), work, partial(_favour, encoder, best))
    terms, k = rules.terms(encoder, dataset.fields, raw.rows), len(best.centres)
    clusters = assign(raw.rows, encoder, best.centres).labels
    accuracy = rules.accuracy(terms, raw.weights, clusters, k)
    return rules.described(terms, raw.weights, clusters, k), accuracy and round(accuracy, 4)


def fit(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    baseline: Baseline | None,
    labels: Path,
    config: Config,
    work: Workspace,
) -> tuple[Model, Fit]:
    """Fit the model, and store each customer's cluster in the folder `labels`."""
    data, best = (
        config.data,
        fitting.solve(dataset, encoder, curve, config.settings, config.k, work),
    )
    placed = assign_all(dataset, encoder, best, labels, work)
    ranks = size_ranks(placed.sizes, best.centres)
    numbers, changes = ranks.tolist(), None
    if baseline:
        numbers, changes = renumber(
            compare(baseline, dataset, data, len(ranks), labels, work), ranks
        )
    sample = sample_of(dataset, drift.SAMPLE, work)
    model = Model(
        id=data.id,
        missing=data.missing,
        lines=data.lines,
        learned=dataset.learned,
        encoder=encoder,
        centres=best.centres.tolist(),
        numbers=numbers,
        names=[baseline.name(number) if baseline else "" for number in numbers],
        sizes=placed.sizes.tolist(),
        baseline=baseline.pin if baseline else None,
        profile=drift.profile(
            sample, assign(sample.rows, encoder, best.centres).distance, dataset.rows
        ),
    )
    explained = 1 - best.sse / curve.solutions[0].sse
    return sealed(model), Fit(
        best, explained, placed, changes, *_rules(dataset, encoder, best, work)
    )
