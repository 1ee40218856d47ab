"""The outcome shapes the encoder: it weighs the features, and adds their score as a column."""

import math

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.features.encoder import Encoder
from elbowroom.features.guide import Effect, Guide, score
from elbowroom.features.scaler import Scaler
from elbowroom.outcome import ridge
from elbowroom.outcome.cases import Cases, is_yes_or_no
from elbowroom.read.names import name_key

BINS = 32
MOST_FEATURES = 60  # in the score; the equations grow with the cube of their number
# The share of the variance from which one feature alone is taken to be the outcome in disguise.
GIVES_AWAY_YES_OR_NO, GIVES_AWAY_NUMBER = 0.85, 0.97
FEWEST_CERTAIN = 10  # cases in a bin
OUTCOME_CAPS = [0.005, 0.995]
SCORE_CAPS = [0.02, 0.98]
SCORE_WEIGHT = 2.0  # its deviation, against that of all the features together
LEAST_WEIGHT = 0.1  # of the strongest feature's; a weaker one counts only through the score
BEYOND_CHANCE = 2.5  # standard errors
CALIBRATED = 10  # groups of cases, by their score


def _mean(values: Array) -> float:
    return math.fsum(values.tolist()) / len(values)


def _deviation(values: Array) -> float:
    return math.sqrt(_mean(np.square(values - _mean(values))))


def _capped(outcomes: Array) -> Array:
    low, high = ridge.quantiles(outcomes, OUTCOME_CAPS)
    return outcomes if is_yes_or_no(outcomes) or low == high else outcomes.clip(low, high)


def _bins(values: Array) -> Array:
    """Give each value's bin. One that many share, such as a filled blank, has a bin of its own."""
    edges = np.unique(ridge.quantiles(values, np.linspace(0, 1, BINS + 1)))
    bins: Array = edges.searchsorted(values) + edges.searchsorted(values, "right")
    return bins


def _is_certain(values: Array, outcomes: Array) -> bool:
    """Say whether most of the rarer answer stand in bins that hold no other."""
    rarer, bins = (outcomes if _mean(outcomes) <= 1 / 2 else 1 - outcomes), _bins(values)
    counts, hits = np.bincount(bins), np.bincount(bins, rarer)
    return bool(hits[(hits == counts) & (counts >= FEWEST_CERTAIN)].sum() > hits.sum() / 2)


def _explained(values: Array, outcomes: Array) -> float:
    """Give the share of the variance that bins of one feature explain, less what chance would."""
    bins, centred = _bins(values), outcomes - _mean(outcomes)
    counts, sums = np.bincount(bins), np.bincount(bins, centred)
    between = math.fsum(np.square(sums[counts > 0]) / counts[counts > 0])
    whole = math.fsum(np.square(centred).tolist()) or 1.0
    spare = max(len(values) - int(np.count_nonzero(counts)), 1)
    return 1 - (1 - between / whole) * (len(values) - 1) / spare


def giveaways(encoder: Encoder, cases: Cases, column: str) -> list[int]:
    """List the features that all but are the outcome, such as a reason for leaving."""
    outcomes = _capped(cases.columns[column])

    def gives_away(values: Array) -> bool:
        if not is_yes_or_no(outcomes):
            return _explained(values, outcomes) >= GIVES_AWAY_NUMBER
        return _explained(values, outcomes) >= GIVES_AWAY_YES_OR_NO or _is_certain(values, outcomes)

    return [j for j in encoder.used if gives_away(cases.values[:, j])]


def effects(encoder: Encoder, cases: Cases, column: str) -> dict[int, Effect]:
    outcomes, used = _capped(cases.columns[column]), encoder.used
    if len(used) > MOST_FEATURES:
        used = sorted(used, key=lambda j: -_explained(cases.values[:, j], outcomes))[:MOST_FEATURES]
    by_name = sorted(used, key=lambda j: name_key(encoder.names[j]))
    return ridge.effects(cases.fields, cases.values, outcomes, by_name)


def calibration(encoder: Encoder, cases: Cases, column: str) -> Effect | None:
    """Give the outcome that goes with a score, on cases held out; or None if that may be chance."""
    outcomes, scores = cases.columns[column], np.zeros(len(cases))
    for held in cases.folds():
        scores[held] = score(effects(encoder, cases.only(~held), column), cases.values[held])
    capped = _capped(outcomes)
    products = (scores - _mean(scores)) * (capped - _mean(capped))
    if _mean(products) <= BEYOND_CHANCE * _deviation(products) / math.sqrt(len(cases)):
        return None
    edges = np.unique(ridge.quantiles(scores, np.arange(1, CALIBRATED) / CALIBRATED))
    groups = edges.searchsorted(scores)
    members = [groups == group for group in np.unique(groups)]
    if len(members) == 1:
        members = [scores < edges[0], scores == edges[0]]
    knots = [_mean(scores[rows]) for rows in members]
    return Effect(knots, sorted(_mean(outcomes[rows]) for rows in members))


def reweighed(encoder: Encoder, weights: dict[int, float]) -> Encoder:
    """Multiply each feature's weight, and leave out those that are given none."""
    scaler = encoder.scaler
    kept = [(i, weights[j]) for i, j in enumerate(encoder.owners) if j in weights]
    return replace(
        encoder,
        scaler=Scaler(
            [scaler.columns[i] for i, _ in kept],
            [scaler.mean[i] for i, _ in kept],
            [scaler.deviation[i] / weight for i, weight in kept],
        ),
    )


def guided(encoder: Encoder, found: dict[int, Effect], values: Array, expected: Effect) -> Encoder:
    """Give the encoder with the effects' weights and score, as they spread over `values`."""
    spreads = {j: _deviation(effect.of(values[:, j])) for j, effect in found.items()}
    scores = score(found, values)
    low, high = ridge.quantiles(scores, SCORE_CAPS)
    if low == high:
        low, high = float(scores.min()), float(scores.max())
    if low == high:
        return encoder
    strongest, whole = max(spreads.values()), math.fsum(spreads.values())
    weights = {j: s / strongest for j, s in spreads.items() if s >= LEAST_WEIGHT * strongest}
    shares = {j: spreads[j] / whole for j in sorted(spreads, key=lambda j: -spreads[j])}
    scaler, column = reweighed(encoder, weights).scaler, scores.clip(low, high)
    weight = SCORE_WEIGHT * math.sqrt(math.fsum(w * w for w in weights.values()))
    scaler = Scaler(
        [*scaler.columns, len(encoder.shaped_owners)],
        [*scaler.mean, _mean(column)],
        [*scaler.deviation, _deviation(column) / weight],
    )
    return replace(encoder, scaler=scaler, guide=Guide(found, (low, high), shares, expected))
