"""Gathering the evidence about the chosen segments."""

from pathlib import Path

import numpy as np

from elbowroom.data.dataset import Dataset
from elbowroom.evidence import census, quality, rules, views
from elbowroom.evidence.evidence import Evidence
from elbowroom.features.encoder import Encoder
from elbowroom.model.curve import Best, Curve
from elbowroom.parallel.workspace import Workspace


def evaluate(
    dataset: Dataset, encoder: Encoder, curve: Curve, best: Best, labels: Path, work: Workspace
) -> Evidence:
    k, panel = len(best.centres), quality.panel(dataset, encoder, best, work)
    raw, fitted, places = panel.raw, panel.fitted, panel.assigned.labels
    solutions = curve.solutions if k <= len(curve.solutions) else [*curve.solutions, best]
    judged = quality.judge(fitted, solutions, work)
    terms = rules.terms(encoder, raw.rows)
    accuracy = rules.accuracy(terms, raw.weights, places, k)
    return Evidence(
        quality=judged[min(k, len(judged)) - 1],
        by_k=judged[: len(curve.solutions)],
        sampled=None if raw.whole else len(raw.rows),
        rules=rules.described(terms, raw.weights, places, k),
        rule_accuracy=accuracy and round(accuracy, 4),
        medians=census.medians(dataset, labels, k, work),
        breakdowns=[
            census.breakdown(dataset, j, labels, k, work) for j in range(len(dataset.describe))
        ],
        plane=views.plane(fitted.rows, fitted.weights, places[~panel.assigned.aside], best.centres),
        boxes=views.boxes(raw.rows, raw.weights, places, k),
        splits=views.splits(quality.labellings(fitted, curve.solutions), fitted.weights),
        negative=bool(np.min(raw.rows) < 0),
    )
