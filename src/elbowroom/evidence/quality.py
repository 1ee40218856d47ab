"""Stability and silhouette, on all customers or on a sample that keeps the small segments."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.evidence import TOO_SMALL, Quality
from elbowroom.evidence.silhouette import silhouettes
from elbowroom.evidence.stability import stabilities
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample
from elbowroom.model.assign import Assigned, assign
from elbowroom.model.curve import Best
from elbowroom.parallel.workspace import Workspace

EXACT = 10_000  # customers up to which all of them are used
SAMPLE = 5000


@dataclass(frozen=True)
class Panel:
    """The customers who stand for all."""

    raw: Sample  # in the file's own units
    assigned: Assigned
    fitted: Sample  # standardised, without those who are set aside


def _favour(encoder: Encoder, centres: Array, by_segment: Array, values: Array) -> Array:
    favour: Array = by_segment[assign(values, encoder, centres).labels]
    return favour


def panel(dataset: Dataset, encoder: Encoder, best: Best, work: Workspace) -> Panel:
    """All customers, or a sample of which half is shared equally among the segments."""
    by_segment = 0.5 + 0.5 * dataset.rows / (len(best.sizes) * np.maximum(best.sizes, 1))
    size = EXACT if dataset.rows <= EXACT else SAMPLE
    raw = sample_of(dataset, size, work, partial(_favour, encoder, best.centres, by_segment))
    assigned = assign(raw.rows, encoder, best.centres)
    kept, chances = ~assigned.aside, np.broadcast_to(raw.chances, len(raw.rows))
    fitted = Sample(assigned.rows[kept], raw.weights[kept], raw.whole, chances[kept])
    return Panel(raw, assigned, fitted)


def _mean(values: Array, weights: Array) -> float | None:
    return round(float(np.average(values, weights=weights)), 6) + 0.0 if len(values) else None


def _quality(best: Best, labels: Array, widths: Array, overlaps: Array, weights: Array) -> Quality:
    members = [labels == place for place in range(len(best.centres))]
    several = len(np.unique(labels)) > 1

    def silhouette(rows: Array) -> float | None:
        return _mean(widths[rows], weights[rows]) if several else None

    def stability(rows: Array, overlap: float) -> float | None:
        return round(overlap, 3) if weights[rows].sum() >= TOO_SMALL and overlap >= 0 else None

    return Quality(
        sse=round(best.sse, 6),
        sizes=best.sizes.astype(int).tolist(),
        silhouette=silhouette(np.ones(len(labels), bool)),
        silhouettes=list(map(silhouette, members)),
        stabilities=list(map(stability, members, overlaps.tolist())),
    )


def labellings(fitted: Sample, solutions: list[Best]) -> list[Array]:
    return [nearest(fitted.rows, best.centres)[0] for best in solutions]


def judge(fitted: Sample, solutions: list[Best], work: Workspace) -> list[Quality]:
    labels, weights = labellings(fitted, solutions), fitted.weights
    widths = silhouettes(fitted.rows, weights, labels)
    overlaps = stabilities(fitted, [best.centres for best in solutions], labels, work)
    return [
        _quality(*each, weights) for each in zip(solutions, labels, widths, overlaps, strict=True)
    ]
