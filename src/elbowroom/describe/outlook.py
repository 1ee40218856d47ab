"""What each segment did next: placed as of an earlier day, and followed to the last."""

import math
from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross, match
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.describe.records import Next, Outlook
from elbowroom.errors import UserError
from elbowroom.features.learning import learn
from elbowroom.kmeans import exact
from elbowroom.kmeans.block import nearest
from elbowroom.model import fitting
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.model.records import Estimate, Solutions, Z
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.dates import date_of

FEWEST = 10  # customers behind a figure
ALIKE = 1 / 3  # the least overlap of an earlier segment with one of today's


def _rate(successes: int, n: int) -> Estimate:
    """Estimate a rate, with Wilson's interval."""
    middle = (successes + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(successes * (n - successes) / n + Z * Z / 4) / (n + Z * Z)
    return Estimate(successes / n, max(middle - reach, 0.0), min(middle + reach, 1.0))


def _mean(values: Array) -> Estimate:
    n = len(values)
    mean = float(exact.total(values) / n)
    reach = Z * math.sqrt(exact.total(np.square(values - mean)) / (n - 1) / n)
    return Estimate(mean, mean - reach, mean + reach)


def estimate(values: Array, is_rate: bool) -> Estimate | None:
    """Estimate a rate or a mean, unless the customers behind it are too few."""
    if len(values) < FEWEST:
        return None
    return _rate(int(values.sum()), len(values)) if is_rate else _mean(values)


@dataclass(frozen=True)
class Followed:
    """The earlier customers, in pinned or guided segments, or else in a fit to their own lines."""

    earlier: Dataset
    clusters: Array
    matched: dict[int, int]  # for a place among today's centres, the earlier segment that it is

    def column(self, name: str) -> Array:
        return np.concatenate([part.column(name) for part in self.earlier.parts])


def follow(dataset: Dataset, model: Model, config: Config, work: Workspace, kept: bool) -> Followed:
    earlier = dataset.before_outcome
    if kept or model.encoder.guide:  # a fresh, plain fit would give other segments
        placed = [assign(part.values(), model.encoder, model.centres) for part in earlier.parts]
        same = {cluster: cluster for cluster in range(model.k)}
        return Followed(earlier, np.concatenate([each.labels for each in placed]), same)
    encoder = learn(earlier, config.standardise, work)
    best = fitting.solve(earlier, encoder, Solutions([], None), config.settings, model.k, work)
    # Today's centres only say which of those segments is called what.
    owners = model.encoder.owners
    today = [
        [dict(zip(owners, c, strict=True)).get(j, 0.0) for j in encoder.owners]
        for c in model.centres
    ]
    clusters, shared = [], np.zeros((model.k, model.k))
    for part in earlier.parts:
        assigned = assign(part.values(), encoder, best.centres, part)
        shared += cross(
            assigned.labels, nearest(assigned.rows, np.array(today))[0], (model.k, model.k)
        )
        clusters.append(assigned.labels)
    return Followed(earlier, np.concatenate(clusters), match([shared], ALIKE))


def follow_up(
    dataset: Dataset, model: Model, kept: bool, config: Config, work: Workspace
) -> Outlook | None:
    last, held = dataset.learned.last_day, dataset.held_back
    if not (held and last) or sum(part.rows for part in held.parts) < FEWEST:
        return None
    try:
        followed = follow(dataset, model, config, work, kept)
    except UserError:  # too few customers by then, or values that the transform refuses
        return None
    came_back, spent = followed.column("came_back"), followed.column("spent_next")

    def of(rows: Array) -> Next | None:
        count = int(rows.sum())
        if count < FEWEST:
            return None
        mean = _mean(spent[rows]) if dataset.value else None
        return Next(count, _rate(int(came_back[rows].sum()), count), mean)

    segments = [
        of(followed.clusters == followed.matched.get(cluster, -1)) for cluster in range(model.k)
    ]
    return Outlook(date_of(last - held.days), held.days, segments, of(np.ones(len(spent), bool)))
