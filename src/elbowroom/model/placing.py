"""Placing every customer once, and noting those who deserve a second look."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import row_sums
from elbowroom.model import labels
from elbowroom.model.assign import BORDERLINE, Assigned, assign
from elbowroom.model.curve import Best
from elbowroom.model.placed import LISTED, Account, Placed, Shortlist
from elbowroom.parallel.workspace import Workspace

FAR = 3.0  # times the customers' root-mean-square distance from their centres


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
    features = np.array(owners)[apart.argmax(axis=1)].tolist()
    accounts = [
        Account(
            id=id_,
            place=int(assigned.labels[row]),
            runner_up=int(assigned.runners_up[row]),
            feature=feature,
            value=float(values[row, feature]),
            rank=float(size),
        )
        for id_, row, size, feature in zip(ids, rows[top], sizes[top], features, strict=True)
    ]
    return Shortlist(0, []) + Shortlist(len(rows), accounts)


def _place(part: Part, encoder: Encoder, centres: Array, far: float, folder: Path) -> Placed:
    values = part.values()
    assigned = assign(values, encoder, centres, part)
    shortlist = partial(_shortlist, part, values, encoder.owners, assigned)
    labels.save(folder, part, assigned.labels, assigned.aside)
    aside, distance, closeness = assigned.aside, assigned.distance, assigned.closeness
    extremeness = row_sums(np.square(assigned.rows)) if aside.any() else distance
    return Placed(
        sizes=np.bincount(assigned.labels, minlength=len(centres)),
        aside=shortlist(aside, extremeness),
        far=shortlist(~aside & (distance > far), distance),
        borderline=shortlist(closeness >= BORDERLINE, closeness),
    )


def place(dataset: Dataset, encoder: Encoder, best: Best, folder: Path, work: Workspace) -> Placed:
    """Stores each part's labels in `folder`."""
    far = FAR * math.sqrt(best.sse / best.sizes.sum())
    return work.spread(dataset.parts).total(_place, encoder, best.centres, far, folder.absolute())
