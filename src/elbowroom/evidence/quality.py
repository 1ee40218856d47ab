"""Stability and silhouette for the chosen segments and for each k of the elbow."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from elbowroom.evidence.silhouette import silhouettes
from elbowroom.evidence.stability import TOO_SMALL, stabilities
from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample
from elbowroom.model.assign import assign
from elbowroom.features.blocks import sample_of
from elbowroom.model.model import Model

EXACT = 10_000  # customers up to which all of them are used
SAMPLE = 5000


def _favour(model: Model, by_segment: Array, values: Array) -> Array:
    favour: Array = by_segment[assign(values, model.scaling, model.centres).labels]
    return favour


def representatives(customers: Dataset, model: Model) -> Sample:
    """All customers, or a sample of which half is shared equally among the segments."""
    by_segment = 0.5 + 0.5 * customers.rows / (len(model.sizes) * np.maximum(model.sizes, 1))
    size = EXACT if customers.rows <= EXACT else SAMPLE
    return sample_of(customers, size, partial(_favour, model, by_segment))


@dataclass(frozen=True)
class Quality:
    silhouette: float | None
    silhouettes: list[float | None]
    stabilities: list[float | None]
    labels: Array

    @property
    def least_stability(self) -> float | None:
        return min((figure for figure in self.stabilities if figure is not None), default=None)


def _mean(values: Array, weights: Array) -> float | None:
    return round(float(np.average(values, weights=weights)), 6) + 0.0 if len(values) else None


def judge(fitted: Sample, solutions: list[Array]) -> list[Quality]:
    """`fitted` holds standardised rows that took part in the fit."""
    weights = fitted.weights
    labellings = [nearest(fitted.rows, centres)[0] for centres in solutions]
    widths, overlaps = silhouettes(fitted.rows, weights, labellings), stabilities(fitted, solutions)
    found = []
    for labels, width, overlap in zip(labellings, widths, overlaps, strict=True):
        members = [labels == place for place in range(len(overlap))]
        several = sum(member.any() for member in members) > 1
        found.append(
            Quality(
                _mean(width, weights) if several else None,
                [_mean(width[member], weights[member]) if several else None for member in members],
                [
                    round(float(figure), 3)
                    if weights[member].sum() >= TOO_SMALL and figure >= 0
                    else None
                    for member, figure in zip(members, overlap, strict=True)
                ],
                labels,
            )
        )
    return found
