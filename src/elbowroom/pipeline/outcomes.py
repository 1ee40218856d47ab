"""What the steps do with an outcome: guide the encoder, recommend a k, and measure the segments."""

import math

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross, jaccard
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.describe.outlook import estimate
from elbowroom.errors import UserError
from elbowroom.features.blocks import sample_of
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn
from elbowroom.model.assign import assign
from elbowroom.model.records import Outcomes, Solutions
from elbowroom.outcome import cases, guiding
from elbowroom.outcome.measuring import Groups, Trial, foretold
from elbowroom.outcome.records import Usefulness
from elbowroom.parallel.workspace import Workspace
from elbowroom.quality.advice import Advice, Quality, recommend_foretelling

TOO_SHORT = (
    "data.outcome needs dated lines of at least 90 days, to hold back the last 30. Add more."
)


def _without(encoder: Encoder, left_out: list[int]) -> Encoder:
    weights = {j: 1.0 for j in encoder.used if j not in left_out}
    if not weights:
        raise UserError("Every feature gives data.outcome away. Choose others in data.features.")
    return replace(guiding.reweighed(encoder, weights), giveaways=left_out)


def guide(
    dataset: Dataset, plain: Encoder, config: Config, is_pinned: bool, work: Workspace
) -> Encoder:
    """Give the encoder that the outcome guides. After a pin, a new file may lack the outcomes."""
    if dataset.from_lines and not dataset.held_back:
        raise UserError(TOO_SHORT)
    known, column = cases.gather(dataset, work), str(dataset.outcome)
    if error := cases.shortage(known.columns[column]):
        if is_pinned:
            return plain
        raise error
    if not dataset.from_lines:
        plain = _without(plain, guiding.giveaways(plain, known, column))
    if not (expected := guiding.calibration(plain, known, column)):
        return replace(plain, foretells=False)
    if not config.standardise.guide:
        return plain
    values = known.values
    if dataset.held_back:  # the score is learned from the earlier customers, and places today's
        today = sample_of(dataset, cases.MOST, work)
        values = cases.one_row_each(today, cases.MOST, dataset.rows)
    return guiding.guided(plain, guiding.effects(plain, known, column), values, expected)


def _trial(dataset: Dataset, encoder: Encoder, config: Config, work: Workspace) -> Trial:
    plain = _without(learn(dataset.before_outcome, config.standardise, work), encoder.giveaways)
    guide_by = dataset.outcome if encoder.guide else None
    return Trial(cases.gather(dataset, work), plain, guide_by, config.settings)


def _with_doubt(quality: Quality, ours: Array, groups: Groups) -> Quality:
    """Lower each stability to how well the segment recurs when the guide is learned again."""
    shape = quality.k, quality.k
    overlaps = np.array([jaccard(cross(ours, own, shape)).max(axis=1) for own in groups]).T
    stabilities = [
        figure and min(figure, round(math.fsum(own) / len(own), 3))
        for figure, own in zip(quality.stabilities, overlaps, strict=True)
    ]
    return replace(quality, stabilities=stabilities)


def advise(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    advice: Advice,
    config: Config,
    work: Workspace,
) -> Advice:
    """Recommend the smallest usable k that foretells about as well as any."""
    trial, by_k = _trial(dataset, encoder, config, work), []
    tried = trial.segments([quality.k for quality in advice.by_k])
    for quality, best, groups in zip(advice.by_k, curve.solutions, tried, strict=True):
        ours = assign(trial.cases.values, encoder, best.centres).labels
        figure = foretold(trial.cases, groups, str(dataset.outcome))
        by_k.append(replace(_with_doubt(quality, ours, groups), foretells=figure))
    return recommend_foretelling(by_k, advice.sampled)


def usefulness(
    dataset: Dataset, encoder: Encoder, k: int, config: Config, work: Workspace
) -> Usefulness:
    try:
        trial = _trial(dataset, encoder, config, work)
        return trial.usefulness(k) if len(trial.cases) >= cases.FEWEST else Usefulness()
    except UserError:  # the earlier customers are all alike, or the transform refuses their values
        return Usefulness()


def by_segment(dataset: Dataset, encoder: Encoder, centres: Array) -> Outcomes | None:
    """Give each segment's rate or mean among all whose outcome is known."""
    if not dataset.outcome:
        return None
    parts, column = dataset.before_outcome.parts, dataset.outcome
    outcomes = np.concatenate([part.column(column) for part in parts]).astype(float)
    clusters = np.concatenate([assign(p.values(), encoder, centres, p).labels for p in parts])
    is_known = ~np.isnan(outcomes)
    outcomes, clusters = outcomes[is_known], clusters[is_known]
    is_rate = cases.is_yes_or_no(outcomes)
    own = [outcomes[clusters == cluster] for cluster in range(len(centres))]
    return Outcomes(is_rate, [estimate(each, is_rate) for each in own])
