"""Giving customers to a model's centres, and noting those who deserve a second look."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import row_sums
from elbowroom.kmeans.block import errors, nearest
from elbowroom.model import labels
from elbowroom.model.records import LISTED, Best, Placed, Shortlist, Unusual
from elbowroom.parallel.workspace import Workspace

BORDERLINE = 0.9  # of the distance to the runner-up

FAR = 3.0  # times the customers' root-mean-square distance from their centres


@dataclass(frozen=True)
class Assigned:
    rows: Array  # standardised
    centres: Array
    labels: Array  # places in `centres`
    runners_up: Array
    aside: Array

    @cached_property
    def distance(self) -> Array:
        return np.sqrt(errors(self.rows, self.centres, self.labels))

    @cached_property
    def closeness(self) -> Array:
        """Give the distance as a share of the runner-up's: 1 on the border, 0 at the centre."""
        if len(self.centres) == 1:
            return np.zeros(len(self.rows))
        other = np.sqrt(errors(self.rows, self.centres, self.runners_up))
        return np.divide(self.distance, other, out=np.ones(len(other)), where=other > 0)


def assign(
    values: Array, encoder: Encoder, centres: Array | list[list[float]], part: Part | None = None
) -> Assigned:
    rows, aside = encoder.apply(values, part)
    centres = np.array(centres)
    labels, runners_up = nearest(rows, centres)
    return Assigned(rows, centres, labels, runners_up, aside)


def _shortlist(
    part: Part, values: Array, owners: list[int], assigned: Assigned, chosen: Array, measure: Array
) -> Shortlist:
    rows = np.flatnonzero(chosen)
    if not len(rows):
        return Shortlist(0, [])
    sizes = measure[rows].round(9)
    top = sizes >= np.sort(sizes)[-LISTED:][0]
    ids = part.ids().take(rows[top]).to_pylist()
    apart = np.abs(assigned.rows[rows[top]] - assigned.centres[assigned.labels[rows[top]]])
    features = np.array(owners)[apart[:, : len(owners)].argmax(axis=1)].tolist()
    customers = [
        Unusual(
            id=id_,
            cluster=int(assigned.labels[row]),
            feature=feature,
            value=float(values[row, feature]),
            rank=float(size),
        )
        for id_, row, size, feature in zip(ids, rows[top], sizes[top], features, strict=True)
    ]
    return Shortlist(0, []) + Shortlist(len(rows), customers)


def _assign_part(part: Part, encoder: Encoder, centres: Array, far: float, folder: Path) -> Placed:
    values = part.values()
    assigned = assign(values, encoder, centres, part)
    shortlist = partial(_shortlist, part, values, encoder.owners, assigned)
    labels.save(folder, part, assigned.labels, assigned.aside)
    aside, distance = assigned.aside, assigned.distance
    extremeness = row_sums(np.square(assigned.rows)) if aside.any() else distance
    return Placed(
        sizes=np.bincount(assigned.labels, minlength=len(centres)),
        aside=shortlist(aside, extremeness),
        far=shortlist(~aside & (distance > far), distance),
    )


def assign_all(
    dataset: Dataset, encoder: Encoder, best: Best, folder: Path, work: Workspace
) -> Placed:
    """Assign every customer, and store each part's labels in `folder`."""
    far = FAR * math.sqrt(best.sse / best.sizes.sum())
    return work.spread(dataset.parts).total(
        _assign_part, encoder, best.centres, far, folder.absolute()
    )
