"""Each segment's size, means and draft label."""

from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.evidence import labelling, traits
from elbowroom.evidence.figures import Figures, Summary
from elbowroom.evidence.rounding import rounded_means
from elbowroom.evidence.sums import Sums, add_up, squared_deviations
from elbowroom.history.overlap import cross
from elbowroom.kmeans import exact
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace


def _levels(part: Part, labelled: Path, j: int, shape: tuple[int, int]) -> Array:
    return cross(labels.load(labelled, part)[0], part.column(f"f{j}").astype(int), shape)


def _totals(part: Part, labelled: Path, columns: list[str], k: int) -> Array:
    places = labels.load(labelled, part)[0].astype(np.intp)
    return sum(
        (exact.totals(part.column(name), places, k) for name in columns), np.zeros(k, object)
    )


def _value(dataset: Dataset, parts: Spread[Part], labelled: Path, sums: Sums) -> list[float] | None:
    if not dataset.value:
        return None
    features = {f"f{j}": totals for j, totals in enumerate(sums.totals.T)}
    totals = sum(features[name] for name in dataset.value if name in features)
    if others := [name for name in dataset.value if name not in features]:
        totals = totals + parts.total(_totals, labelled, others, len(sums.sizes))
    return [float(total) for total in np.array(totals)]


def summarise(
    dataset: Dataset, model: Model, labelled: Path, public: bool, work: Workspace
) -> Summary:
    parts, fields, k = work.spread(dataset.parts), dataset.fields, model.k
    sums = add_up(parts, fields, labelled, k)
    figures = Figures(
        sizes=sums.sizes,
        set_aside=sum(sums.aside),
        means=[sums.means(place) for place in range(k)],
        overall=[float(total / dataset.rows) for total in sums.totals.sum(axis=0)],
        counts={
            j: parts.total(_levels, labelled, j, (k, len(field.levels) + 1)).tolist()
            for j, field in enumerate(fields)
            if field.kind == "category"
        },
        value=_value(dataset, parts, labelled, sums),
    )
    found = [traits.of_segment(model, fields, dataset.money, figures, p) for p in range(k)]
    rounded = (
        None if public else rounded_means(sums, squared_deviations(parts, fields, labelled, sums))
    )
    return Summary(figures, labelling.labels(found, model.numbers), rounded)
