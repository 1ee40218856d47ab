"""Stability, silhouette and gaps, on all customers or on a sample that keeps small segments."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.features.blocks import fits_in_memory, standardised
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn
from elbowroom.kmeans.block import Block, nearest
from elbowroom.kmeans.sample import Sample, draw
from elbowroom.kmeans.table import Table
from elbowroom.model import fitting
from elbowroom.model.records import Best, Solutions
from elbowroom.parallel.workspace import Workspace
from elbowroom.quality import gaps
from elbowroom.quality.advice import TOO_SMALL, Advice, Gaps, Quality, recommend
from elbowroom.quality.silhouette import silhouettes
from elbowroom.quality.stability import stabilities

EXACT = 10_000  # customers up to which all of them are used
SAMPLE = 5000


def sample_size(dataset: Dataset) -> int:
    return EXACT if dataset.rows <= EXACT else SAMPLE


def favour_small(sizes: Array) -> Array:
    """Give each segment's rate of sampling. Half of a sample is shared equally among them."""
    favour: Array = 0.5 + 0.5 * sizes.sum() / (len(sizes) * np.maximum(sizes, 1))
    return favour


def _favour(centres: Array, by_segment: Array, rows: Array) -> Array:
    favour: Array = by_segment[nearest(rows, centres)[0]]
    return favour


def _block(encoder: Encoder, order: list[int], part: Part) -> Block:
    return Block(encoder.fitted(part, order))


def _table(dataset: Dataset, encoder: Encoder, order: list[int], work: Workspace) -> Table:
    """A sample takes three passes, for each of which a very large table is shaped again."""
    if fits_in_memory(dataset, encoder):
        return standardised(dataset, encoder, work, order)
    return Table.of_blocks(work.spread(dataset.parts).through(partial(_block, encoder, order)))


def _mean(values: Array, weights: Array) -> float | None:
    return round(float(np.average(values, weights=weights)), 6) + 0.0 if len(values) else None


def _quality(
    best: Best, labels: Array, widths: Array, overlaps: Array, between: Gaps, weights: Array
) -> Quality:
    members = [labels == cluster for cluster in range(len(best.centres))]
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
        gaps=between,
    )


def judge(
    dataset: Dataset, encoder: Encoder, solutions: list[Best], work: Workspace
) -> tuple[list[Quality], int | None]:
    """Judge each k, and also give the size of the sample, if one stood for the table."""
    order = encoder.by_name
    centres = [best.centres.take(order, axis=1) for best in solutions]
    table = _table(dataset, encoder, order, work)
    favour = partial(_favour, centres[-1], favour_small(solutions[-1].sizes))
    sample: Sample = draw(table, sample_size(dataset), favour)

    labels = [nearest(sample.rows, each)[0] for each in centres]
    widths = silhouettes(sample.rows, sample.weights, labels)
    overlaps, spread = stabilities(sample, centres, labels, work), gaps.spread_out(sample)
    between = [
        gaps.between(spread, c, best.sizes) for c, best in zip(centres, solutions, strict=True)
    ]
    found = zip(solutions, labels, widths, overlaps, between, strict=True)
    sampled = None if sample.whole else len(sample.rows)
    return [_quality(*each, sample.weights) for each in found], sampled


def advise(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    pinned: Encoder | None,
    config: Config,
    work: Workspace,
) -> Advice:
    """Recommend a k. Unless the groups are natural, also try what `transform: auto` would give."""
    advice = recommend(*judge(dataset, encoder, curve.solutions, work))
    if encoder.guide or advice.structure == "natural":
        return advice
    if config.standardise.transform in ("auto", "share"):
        return advice
    shaped = learn(dataset, replace(config.standardise, transform="auto"), work, pinned)
    curve = fitting.search(dataset, shaped, config.settings, config.elbow.k_max, work)
    other = recommend(*judge(dataset, shaped, curve.solutions, work))
    return replace(advice, shaped=other.recommended)
