"""Gathering the evidence about the chosen segments.

Most runs need no K-means here, so the engine, which is slow to import, is imported on demand.
"""

from pathlib import Path

import numpy as np

from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.evidence import census
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evidence import Evidence, Outlook, Quality
from elbowroom.evidence.profiles import profiles
from elbowroom.model import labels
from elbowroom.model.curve import Best
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace


def _quality(
    dataset: Dataset, model: Model, advice: Advice, best: Best, work: Workspace
) -> Quality:
    if model.k <= len(advice.by_k):
        return advice.by_k[model.k - 1]
    from elbowroom.evidence.quality import judge

    [judged], _ = judge(dataset, model.encoder, [best], work)
    return judged


def _outlook(dataset: Dataset, model: Model, config: Config, work: Workspace) -> Outlook | None:
    if not dataset.horizon:
        return None
    from elbowroom.evidence.outlook import outlook

    return outlook(dataset, model, config, work)


def evaluate(
    config: Config,
    dataset: Dataset,
    model: Model,
    advice: Advice,
    best: Best,
    labelled: Path,
    work: Workspace,
) -> Evidence:
    places = np.concatenate([labels.load(labelled, part)[0] for part in dataset.parts])
    return Evidence(
        quality=_quality(dataset, model, advice, best, work),
        typical=census.of_features(dataset, places, model.k),
        profiles=profiles(dataset, labelled, places, model.k, work),
        outlook=_outlook(dataset, model, config, work),
    )
