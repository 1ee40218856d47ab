"""Stability, silhouette and gaps, on all customers or on a sample that keeps small segments."""

import dataclasses
import math
from functools import partial

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn
from elbowroom.features.transforms import Numeric
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample
from elbowroom.model import fitting
from elbowroom.model.assign import assign
from elbowroom.model.records import Best, Solutions
from elbowroom.parallel.workspace import Workspace
from elbowroom.quality import gaps
from elbowroom.quality.advice import TOO_SMALL, Advice, Gaps, Quality, recommend, undecided
from elbowroom.quality.silhouette import silhouettes
from elbowroom.quality.stability import Refits

EXACT = 10_000  # customers up to which all of them are used
SAMPLE = 5000
RESAMPLES, ROUND = 200, 20  # at most, and between two looks at the advice
SETTLED = 2.5  # standard errors by which a stability may move without changing the advice
MOST_CELLS = 20_000_000  # in all resamples together, so a wide table gets fewer


def _favour(encoder: Encoder, best: Best, rates: Array, values: Array) -> Array:
    favour: Array = rates[assign(values, encoder, best.centres).labels]
    return favour


def sample_of_segments(dataset: Dataset, encoder: Encoder, best: Best, work: Workspace) -> Sample:
    """Draw customers, those of small segments more often.

    The rates are powers of two, so that a small change to the segments leaves the sample as it is.
    """
    too_small_by = best.sizes.sum() / (2 * len(best.sizes) * np.maximum(best.sizes, 1))
    rates = np.maximum(np.ldexp(0.5, np.frexp(too_small_by)[1]), 1.0)
    favour = partial(_favour, encoder, best, rates) if rates.max() > 1 else None
    return sample_of(dataset, EXACT if dataset.rows <= EXACT else SAMPLE, work, favour)


def _in_the_fit(raw: Sample, encoder: Encoder) -> tuple[Sample, Array]:
    """Standardise a sample, and also say which of its cells stand for a zero."""
    shaped = encoder.shape(raw.rows)
    kept = ~encoder.aside(shaped)
    raw, rows = raw.only(kept), encoder.for_fit(shaped[kept], encoder.by_name)
    are_zeros = np.zeros(rows.shape, bool)
    for column, j in enumerate(encoder.owners):
        if isinstance(encoder.features[j], Numeric):
            are_zeros[:, column] = raw.rows[:, j] == 0
    return dataclasses.replace(raw, rows=rows), are_zeros[:, encoder.by_name]


def _mean(values: Array, weights: Array) -> float | None:
    return round(float(np.average(values, weights=weights)), 6) + 0.0 if len(values) else None


def _quality(best: Best, labels: Array, widths: Array, between: Gaps, weights: Array) -> Quality:
    """Give all but the stabilities."""
    several = len(np.unique(labels)) > 1

    def silhouette(rows: Array) -> float | None:
        return _mean(widths[rows], weights[rows]) if several else None

    return Quality(
        sse=round(best.sse, 6),
        sizes=best.sizes.astype(int).tolist(),
        silhouette=silhouette(np.ones(len(labels), bool)),
        silhouettes=[silhouette(labels == cluster) for cluster in range(len(best.centres))],
        stabilities=[],
        gaps=between,
    )


def _with_stabilities(by_k: list[Quality], refits: Refits, work: Workspace) -> list[Quality]:
    """Resample every k a little, and go on with those on which the advice depends."""

    def stable(index: int, errors: float = 0) -> Quality:
        pairs = zip(refits.stabilities(index, errors), by_k[index].sizes, strict=True)
        return replace(by_k[index], stabilities=[s if n >= TOO_SMALL else None for s, n in pairs])

    most = min(max(MOST_CELLS // refits.sample.rows.size, ROUND), RESAMPLES)
    close, ranges = list(range(len(by_k))), {}
    for start in work.progress(range(0, most, ROUND), "stability", math.ceil(most / ROUND)):
        refits.add(close, range(start, min(start + ROUND, most)))
        for i in close:
            by_k[i], ranges[i] = stable(i), (stable(i, -SETTLED), stable(i, SETTLED))
        if not (close := undecided(by_k, list(ranges.values()))):
            break
    return by_k


def judge(
    dataset: Dataset, encoder: Encoder, curve: Solutions, work: Workspace
) -> tuple[list[Quality], int | None]:
    """Judge each k, and also give the size of the sample, if one stood for the table."""
    solutions = curve.solutions
    centres = [best.centres.take(encoder.by_name, axis=1) for best in solutions]
    raw = sample_of_segments(dataset, encoder, solutions[-1], work)
    sample, are_zeros = _in_the_fit(raw, encoder)
    labels = [nearest(sample.rows, each)[0] for each in centres]
    widths = silhouettes(sample.rows, sample.weights, labels)
    spread = gaps.spread_out(sample, are_zeros)
    between = [
        gaps.between(spread, c, best.sizes) for c, best in zip(centres, solutions, strict=True)
    ]
    found = zip(solutions, labels, widths, between, strict=True)
    by_k = [_quality(*each, sample.weights) for each in found]
    by_k = [replace(each, bends=each.k == curve.suggested_k) for each in by_k]
    sampled = None if sample.whole else len(sample.rows)
    return _with_stabilities(by_k, Refits(sample, centres, labels), work), sampled


def advise(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    pinned: Encoder | None,
    config: Config,
    work: Workspace,
) -> Advice:
    """Recommend a k. Unless the groups are natural, also try what `transform: auto` would give."""
    advice = recommend(*judge(dataset, encoder, curve, work))
    if encoder.guide or advice.structure == "natural":
        return advice
    if config.standardise.transform in ("auto", "share"):
        return advice
    shaped = learn(dataset, replace(config.standardise, transform="auto"), work, pinned)
    curve = fitting.search(dataset, shaped, config.settings, config.elbow.k_max, work)
    other = recommend(*judge(dataset, shaped, curve, work))
    return replace(advice, shaped=other.recommended)
