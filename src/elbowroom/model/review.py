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
USUAL = [0.02, 0.5, 0.98]  # the quantiles that span the usual values
BEYOND = 1.5  # times their distance from the median, by which a value may pass them


def _plausible(field: Field, values: Array, weights: Array) -> tuple[float, float]:
    """Give limits that only a slip should pass, such as a birth in 1893 or an age of -1."""
    given = values != 0
    if field.has_levels or len(np.unique(values[given])) <= len(USUAL):
        return -math.inf, math.inf
    low, middle, high = weighted_quantiles(values[given], weights[given], USUAL).tolist()
    if not 0 < low < high:
        return -math.inf, math.inf
    least, most = low - BEYOND * (middle - low), high + BEYOND * (high - middle)
    # Amounts vary by ratios, and may be nothing.
    return max(least, 0.0), max(most, high * high / middle)


@dataclass(frozen=True)
class _Review:
    encoder: Encoder
    centres: Array
    far: float
    limits: Array  # each feature's least plausible value, and below it the greatest
    labels_folder: Path

    def of(self, part: Part) -> Placed:
        values, owners = part.values(), np.array(self.encoder.owners)
        assigned = assign(values, self.encoder, self.centres, part)
        labels.save(self.labels_folder, part, assigned.labels, assigned.aside)
        is_odd = (values > self.limits[1]) | ((values < self.limits[0]) & (values != 0))

        def cause(row: int) -> int:
            if is_odd[row].any():
                return int(is_odd[row].argmax())
            apart = np.abs(assigned.rows[row] - self.centres[assigned.labels[row]])
            return int(owners[apart[: len(owners)].argmax()])

        def shortlist(chosen: Array, measure: Array) -> Shortlist:
            rows, ranks = np.flatnonzero(chosen), measure[chosen].round(9)
            top = ranks >= np.sort(ranks)[-LISTED:].min(initial=math.inf)
            ids = part.ids().take(rows[top]).to_pylist() if top.any() else []
            customers = [
                Unusual(id_, int(assigned.labels[row]), j, float(values[row, j]), float(rank))
                for id_, row, rank in zip(ids, rows[top], ranks[top], strict=True)
                for j in [cause(row)]
            ]
            return Shortlist(0, []) + Shortlist(len(rows), customers)

        aside, distance, odd = assigned.aside, assigned.distance, is_odd.any(axis=1)
        return Placed(
            sizes=np.bincount(assigned.labels, minlength=len(self.centres)),
            odd=shortlist(odd, distance),
            aside=shortlist(aside, row_sums(np.square(assigned.rows)) if aside.any() else distance),
            far=shortlist(~aside & ~odd & (distance > self.far), distance),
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
