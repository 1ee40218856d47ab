"""From the curve to the model: place every customer, number the segments, and find their rules."""

from functools import partial
from pathlib import Path

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data.dataset import Dataset
from elbowroom.evidence import rules
from elbowroom.evidence.evidence import Rule
from elbowroom.evidence.sampling import favour_small, sample_size
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.history.baseline import Baseline
from elbowroom.kmeans.solution import size_ranks
from elbowroom.model import drift, placing
from elbowroom.model.assign import assign
from elbowroom.model.curve import Best, Curve
from elbowroom.model.model import Model
from elbowroom.model.stored import sealed
from elbowroom.parallel.workspace import Workspace
from elbowroom.report.run import Fit


def _favour(encoder: Encoder, best: Best, values: Array) -> Array:
    favour: Array = favour_small(best.sizes)[assign(values, encoder, best.centres).labels]
    return favour


def _rules(
    dataset: Dataset, encoder: Encoder, best: Best, work: Workspace
) -> tuple[list[Rule], float | None]:
    raw = sample_of(dataset, sample_size(dataset), work, partial(_favour, encoder, best))
    terms, k = rules.terms(encoder, dataset.fields, raw.rows), len(best.centres)
    places = assign(raw.rows, encoder, best.centres).labels
    accuracy = rules.accuracy(terms, raw.weights, places, k)
    return rules.described(terms, raw.weights, places, k), accuracy and round(accuracy, 4)


def fit(
    dataset: Dataset,
    encoder: Encoder,
    curve: Curve,
    best: Best,
    data: Data,
    baseline: Baseline | None,
    labels: Path,
    work: Workspace,
) -> tuple[Model, Fit]:
    """Stores each customer's place in the folder `labels`."""
    placed = placing.place(dataset, encoder, best, labels, work)
    ranks = size_ranks(placed.sizes, best.centres)
    numbers, changes = ranks.tolist(), None
    if baseline:
        from elbowroom.history.matching import renumber
        from elbowroom.job.refresh import compare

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
