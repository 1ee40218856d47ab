"""From the curve to the model: assign every customer, number the segments, and find their rules."""

from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from elbowroom.baseline import matching
from elbowroom.baseline.changes import Baseline, Changes
from elbowroom.baseline.comparison import Comparison
from elbowroom.baseline.keeping import why_refit
from elbowroom.config import Config, Data
from elbowroom.data.dataset import Dataset
from elbowroom.describe import rules
from elbowroom.describe.outlook import follow_up
from elbowroom.describe.scatter import scatter
from elbowroom.errors import UserError
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.solution import size_ranks
from elbowroom.model import drift, fitting
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.model.records import Best, Placed, Solutions
from elbowroom.model.review import assign_all
from elbowroom.model.stored import sealed
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import outcomes
from elbowroom.pipeline.run import Fit
from elbowroom.pipeline.scoring import drift_of, read_like
from elbowroom.quality.judging import sample_of_segments


def compare(
    baseline: Baseline, dataset: Dataset, data: Data, k: int, labels: Path, work: Workspace
) -> Comparison:
    old = replace(baseline.model, id=data.id, missing="drop")
    if old.lines and data.lines:
        old = replace(old, lines=replace(old.lines, until=data.lines.until, days=data.lines.days))
    reread = partial(read_like, old, data, work)
    return Comparison(baseline, dataset, data, labels.absolute(), k, reread, work)


def _found(
    dataset: Dataset,
    model: Model,
    best: Best,
    explained: float,
    placed: Placed,
    changes: Changes | None,
    raw: Sample,
) -> Fit:
    """Add the rules and the pictures' figures, which come from one sample."""
    encoder = model.encoder
    terms = rules.terms(encoder, list(map(dataset.titled, dataset.fields)), raw.rows)
    assigned = assign(raw.rows, encoder, best.centres)
    by_hand = rules.Rules(terms, raw.weights, assigned.labels, model.k)
    pictures = scatter(raw, assigned, model, dataset)
    return Fit(best, explained, placed, changes, by_hand.described(), by_hand.accuracy(), pictures)


def _refit(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    baseline: Baseline | None,
    labels: Path,
    config: Config,
    work: Workspace,
) -> tuple[Model, Fit]:
    data = config.data
    best = fitting.solve(dataset, encoder, curve, config.settings, config.k, work)
    raw = sample_of_segments(dataset, encoder, best, work)
    placed = assign_all(dataset, encoder, best, raw, labels, work)
    ranks = size_ranks(placed.sizes, best.centres)
    numbers, changes = ranks.tolist(), None
    if baseline:
        comparison = compare(baseline, dataset, data, len(ranks), labels, work)
        numbers, changes = matching.renumber(comparison, ranks, why_refit(baseline, config))
    sample = sample_of(dataset, drift.SAMPLE, work)
    distance = assign(sample.rows, encoder, best.centres).distance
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
        profile=drift.profile(sample, distance, dataset.rows),
    )
    explained = 1 - best.sse / curve.solutions[0].sse
    return model, _found(dataset, model, best, explained, placed, changes, raw)


def _keep(
    dataset: Dataset, baseline: Baseline, labels: Path, config: Config, work: Workspace
) -> tuple[Model, Fit]:
    old, data = baseline.model, config.data
    drifted = drift_of(old, dataset, work)
    units = [finding.text for finding in drifted if finding.is_other_unit]
    if units := drift.recent_unit(dataset) + units:
        raise UserError(
            f"{dataset.source} seems to be in other units than at the pin. {units[0]}\n"
            "Correct the file. If the change is real, set `refresh: refit` in params.yaml."
        )
    kept = fitting.kept(dataset, old.encoder, np.array(old.centres), config.settings, work)
    raw = sample_of_segments(dataset, old.encoder, kept.best, work)
    placed = assign_all(dataset, old.encoder, kept.best, raw, labels, work)
    comparison = compare(baseline, dataset, data, old.k, labels, work)
    changes = matching.unmoved(comparison, kept.refit_gain, [each.text for each in drifted])
    # The period's length stays the pin's, so that a slow growth of it is noticed.
    today = dataset.learned
    learned = replace(old.learned, last_day=today.last_day, value=today.value)
    model = replace(
        old,
        id=data.id,
        missing=data.missing,
        lines=data.lines,
        learned=replace(learned, notations=today.notations, letters=today.letters),
        names=[baseline.name(number) for number in old.numbers],
        sizes=placed.sizes.tolist(),
        baseline=baseline.pin,
    )
    explained = 1 - kept.best.sse / kept.total_sse if kept.total_sse else 0.0
    return model, _found(dataset, model, kept.best, explained, placed, changes, raw)


def fit(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    baseline: Baseline | None,
    labels: Path,
    config: Config,
    work: Workspace,
) -> tuple[Model, Fit]:
    """Keep the pinned borders or draw new ones, and store each customer's cluster in `labels`."""
    if baseline and not why_refit(baseline, config):
        model, found = _keep(dataset, baseline, labels, config, work)
    else:
        model, found = _refit(dataset, encoder, curve, baseline, labels, config, work)
    if rates := outcomes.by_segment(dataset, model.encoder, found.best.centres):
        # A file whose outcomes are not known yet leaves the pinned ones.
        if model.outcomes and not any(rates.means):
            rates = replace(model.outcomes, from_pin=True)
        model = replace(model, outcomes=rates)
    return sealed(model), replace(
        found, outlook=follow_up(dataset, model, found.kept, config, work)
    )
