"""From the curve to the model: assign every customer, number the segments, and find their rules."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from elbowroom.baseline import matching
from elbowroom.baseline.changes import Baseline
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
from elbowroom.kmeans.solution import size_ranks
from elbowroom.model import drift, fitting
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.model.records import Best, Solutions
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


@dataclass(frozen=True)
class Fitting:
    """Keeps the pinned borders or draws new ones, and stores each customer's cluster."""

    dataset: Dataset
    baseline: Baseline | None
    labels: Path
    config: Config
    work: Workspace

    def _compared(self, baseline: Baseline, k: int) -> Comparison:
        return compare(baseline, self.dataset, self.config.data, k, self.labels, self.work)

    def _placed(self, encoder: Encoder, best: Best, total_sse: float) -> Fit:
        """Assign everyone. The rules and the pictures come from one sample."""
        dataset, k = self.dataset, len(best.centres)
        sample = sample_of_segments(dataset, encoder, best, self.work)
        assigned = assign(sample.rows, encoder, best.centres)
        terms = rules.terms(encoder, list(map(dataset.titled, dataset.fields)), sample.rows)
        by_hand = rules.Rules(terms, sample.weights, assigned.labels, k)
        placed = assign_all(dataset, encoder, best, sample, self.labels, self.work)
        return Fit(
            best=best,
            explained=1 - best.sse / total_sse if total_sse else 0.0,
            placed=placed,
            rules=by_hand.described(),
            rule_accuracy=by_hand.accuracy(),
            scatter=scatter(sample, assigned, encoder, placed.sizes.tolist(), dataset),
        )

    def _refitted(self, encoder: Encoder, curve: Solutions) -> tuple[Model, Fit]:
        dataset, baseline, config = self.dataset, self.baseline, self.config
        best = fitting.solve(dataset, encoder, curve, config.settings, config.k, self.work)
        found = self._placed(encoder, best, curve.solutions[0].sse)
        ranks = size_ranks(found.placed.sizes, best.centres)
        numbers, changes = ranks.tolist(), None
        if baseline:
            comparison = self._compared(baseline, len(ranks))
            numbers, changes = matching.renumber(comparison, ranks, why_refit(baseline, config))
        sample = sample_of(dataset, drift.SAMPLE, self.work)
        distance = assign(sample.rows, encoder, best.centres).distance
        model = Model(
            id=config.data.id,
            missing=config.data.missing,
            lines=config.data.lines,
            learned=dataset.learned,
            encoder=encoder,
            centres=best.centres.tolist(),
            numbers=numbers,
            names=[baseline.name(number) if baseline else "" for number in numbers],
            sizes=found.placed.sizes.tolist(),
            baseline=baseline.pin if baseline else None,
            profile=drift.profile(sample, distance, dataset.rows),
        )
        return model, replace(found, changes=changes)

    def _kept(self, baseline: Baseline) -> tuple[Model, Fit]:
        old, dataset, data = baseline.model, self.dataset, self.config.data
        drifted = drift_of(old, dataset, self.work)
        units = [finding.text for finding in drifted if finding.is_other_unit]
        if units := drift.recent_unit(dataset) + units:
            raise UserError(
                f"{dataset.source} seems to be in other units than at the pin. {units[0]}\n"
                "Correct the file. If the change is real, set `refresh: refit` in params.yaml."
            )
        centres = np.array(old.centres)
        kept = fitting.kept(dataset, old.encoder, centres, self.config.settings, self.work)
        found = self._placed(old.encoder, kept.best, kept.total_sse)
        comparison = self._compared(baseline, old.k)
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
            sizes=found.placed.sizes.tolist(),
            baseline=baseline.pin,
        )
        return model, replace(found, changes=changes)

    def fit(self, encoder: Encoder, curve: Solutions) -> tuple[Model, Fit]:
        if self.baseline and not why_refit(self.baseline, self.config):
            model, found = self._kept(self.baseline)
        else:
            model, found = self._refitted(encoder, curve)
        if rates := outcomes.by_segment(self.dataset, model.encoder, found.best.centres):
            # A file whose outcomes are not known yet leaves the pinned ones.
            if model.outcomes and not any(rates.means):
                rates = replace(model.outcomes, from_pin=True)
            model = replace(model, outcomes=rates)
        outlook = follow_up(self.dataset, model, found.kept, self.config, self.work)
        return sealed(model), replace(found, outlook=outlook)
