"""Gathering the evidence about the chosen segments."""

from functools import partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.evidence import census, quality, rules
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evidence import Evidence
from elbowroom.evidence.outlook import outlook
from elbowroom.evidence.profiles import profiles
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.model.curve import Best
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace


def _favour(encoder: Encoder, best: Best, values: Array) -> Array:
    favour: Array = quality.favour_small(best.sizes)[assign(values, encoder, best.centres).labels]
    return favour


def evaluate(
    config: Config,
    dataset: Dataset,
    model: Model,
    advice: Advice,
    best: Best,
    labelled: Path,
    work: Workspace,
) -> Evidence:
    k, encoder = model.k, model.encoder
    if k <= len(advice.by_k):
        judged = advice.by_k[k - 1]
    else:
        [judged], _ = quality.judge(dataset, encoder, [best], work)
    raw = sample_of(dataset, quality.sample_size(dataset), work, partial(_favour, encoder, best))
    terms = rules.terms(encoder, dataset.fields, raw.rows)
    sampled = assign(raw.rows, encoder, best.centres).labels
    accuracy = rules.accuracy(terms, raw.weights, sampled, k)
    places = np.concatenate([labels.load(labelled, part)[0] for part in dataset.parts])
    return Evidence(
        quality=judged,
        rules=rules.described(terms, raw.weights, sampled, k),
        rule_accuracy=accuracy and round(accuracy, 4),
        typical=census.of_features(dataset, places, k),
        profiles=profiles(dataset, labelled, places, k, work),
        outlook=outlook(dataset, model, config, work),
    )
