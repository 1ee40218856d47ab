"""The customers who deserve a second look, noted while all are assigned."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import row_sums
from elbowroom.kmeans.sample import Sample
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.model.drift import weighted_quantiles
from elbowroom.model.records import LISTED, Best, Placed, Shortlist, Unusual
from elbowroom.parallel.workspace import Workspace

FAR = 3.0  # times the customers' root-mean-square distance from their centres
FEWEST = 20  # values other than 0, that show what is usual
TAIL, SLIPS = 0.02, 2  # the share, and the least number, of values beyond the usual at either end
BEYOND = 1.5  # times the distance of the usual ends from the median, by which a value may pass them
MAGNITUDE = 10


def _plausible(field: Field, values: Array, weights: Array) -> tuple[float, float]:
    """Give limits that only a slip should pass, such as a birth in 1893 or an age of -1."""
    given = values != 0
    if field.has_levels or (count := weights[given].sum()) < FEWEST:
        return -math.inf, math.inf
    tail = max(TAIL, SLIPS / count)
    low, middle, high = weighted_quantiles(values[given], weights[given], [tail, 0.5, 1 - tail])
    if low < 0:
        return -math.inf, math.inf
    if high == middle:  # a count that is mostly 1
        return 0.0, MAGNITUDE * high
    least, most = low - BEYOND * (middle - low), high + BEYOND * (high - middle)
    if weights[~given].sum() > TAIL * weights.sum():
        least = 0.0
    return max(least, 0.0), max(most, high * high / middle)  # amounts vary by ratios


@dataclass(frozen=True)
class _Review:
    encoder: Encoder
    centres: Array
    far: float
    limits: Array  # each feature's least plausible value, and below it the greatest
    labels_folder: Path

    def of(self, part: Part) -> Placed:
        values, owners = part.values(), self.encoder.owners
        assigned = assign(values, self.encoder, self.centres, part)
        labels.save(self.labels_folder, part, assigned.labels, assigned.aside)

        def unusual(id_: str, row: int, rank: float, j: int | None) -> Unusual:
            cluster = int(assigned.labels[row])
            if j is None:  # the feature in which the customer is farthest from the centre
                apart = np.abs(assigned.rows[row] - self.centres[cluster])
                j = owners[apart[: len(owners)].argmax()]
            return Unusual(id_, cluster, j, float(values[row, j]), float(rank))

        def shortlist(chosen: Array, measure: Array, j: int | None = None) -> Shortlist:
            rows, ranks = np.flatnonzero(chosen), measure[chosen].round(9)
            if not len(rows):
                return Shortlist(0, [])
            top = ranks >= np.sort(ranks)[-LISTED:][0]
            found = zip(part.ids().take(rows[top]).to_pylist(), rows[top], ranks[top], strict=True)
            return Shortlist(0, []) + Shortlist(len(rows), [unusual(*each, j) for each in found])

        excess = np.maximum(self.limits[0] - values, values - self.limits[1])
        aside, distance, is_odd = assigned.aside, assigned.distance, excess > 0
        return Placed(
            sizes=np.bincount(assigned.labels, minlength=len(self.centres)),
            odd=[shortlist(is_odd[:, j], excess[:, j], j) for j in range(part.width)],
            aside=shortlist(aside, row_sums(np.square(assigned.rows)) if aside.any() else distance),
            far=shortlist(~aside & ~is_odd.any(axis=1) & (distance > self.far), distance),
        )


def assign_all(
    dataset: Dataset, encoder: Encoder, best: Best, sample: Sample, folder: Path, work: Workspace
) -> Placed:
    """Assign every customer, and store each part's labels in `folder`."""
    far = FAR * math.sqrt(best.sse / best.sizes.sum())
    columns = zip(dataset.fields, sample.rows.T, strict=True)
    limits = np.array([_plausible(field, own, sample.weights) for field, own in columns]).T
    review = _Review(encoder, best.centres, far, limits, folder.absolute())
    return work.spread(dataset.parts).total(review.of)
