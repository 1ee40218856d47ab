"""Gathering the evidence about the chosen segments."""

from functools import partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.evidence import census, quality, rules, views
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evidence import Evidence
from elbowroom.evidence.outlook import outlook
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.block import nearest
from elbowroom.model.assign import assign
from elbowroom.model.curve import Best, Curve
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace


def _favour(encoder: Encoder, best: Best, values: Array) -> Array:
    favour: Array = quality.favour_small(best.sizes)[assign(values, encoder, best.centres).labels]
    return favour


def evaluate(
    config: Config,
    dataset: Dataset,
    model: Model,
    curve: Curve,
    advice: Advice,
    best: Best,
    labels: Path,
    work: Workspace,
) -> Evidence:
    k, encoder = model.k, model.encoder
    if k <= len(advice.by_k):
        judged = advice.by_k[k - 1]
    else:
        [judged], _ = quality.judge(dataset, encoder, [best], work)
    raw = sample_of(dataset, quality.sample_size(dataset), work, partial(_favour, encoder, best))
    assigned = assign(raw.rows, encoder, best.centres)
    places, kept = assigned.labels, ~assigned.aside
    terms = rules.terms(encoder, dataset.fields, raw.rows)
    accuracy = rules.accuracy(terms, raw.weights, places, k)
    return Evidence(
        quality=judged,
        sampled=None if raw.whole else len(raw.rows),
        rules=rules.described(terms, raw.weights, places, k),
        rule_accuracy=accuracy and round(accuracy, 4),
        medians=census.medians(dataset, labels, k, work),
        breakdowns=[],
        plane=views.plane(assigned.rows[kept], raw.weights[kept], places[kept], best.centres),
        boxes=views.boxes(raw.rows, raw.weights, places, k),
        splits=views.splits(
            [nearest(assigned.rows[kept], each.centres)[0] for each in curve.solutions],
            raw.weights[kept],
        ),
        negative=bool(np.min(raw.rows) < 0),
        outlook=outlook(dataset, model, config, work),
    )
