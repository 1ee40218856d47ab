"""Each segment's size, means and draft label."""

import math
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Category
from elbowroom.data.parts import Part, feature_column
from elbowroom.describe import drafts, rhythm, traits
from elbowroom.describe.means import Sums, add_up, rounded_means, squared_deviations
from elbowroom.describe.records import Outlook, SegmentFigures, Summary
from elbowroom.kmeans import exact
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace


def _levels(part: Part, labels_folder: Path, j: int, shape: tuple[int, int]) -> Array:
    return cross(
        labels.load(labels_folder, part)[0], part.column(feature_column(j)).astype(int), shape
    )


def _totals(part: Part, labels_folder: Path, columns: list[str], k: int) -> Array:
    clusters = labels.load(labels_folder, part)[0].astype(np.intp)
    return sum(
        (exact.totals(part.column(name), clusters, k) for name in columns), np.zeros(k, object)
    )


def _value(
    dataset: Dataset, parts: Spread[Part], labels_folder: Path, sums: Sums
) -> tuple[list[float], list[float]]:
    """Give each segment's total value, and the mean value of each and of everyone."""
    features = {feature_column(j): j for j in range(len(dataset.fields))}
    columns = [features[name] for name in dataset.value if name in features]
    totals, known = sums.totals[:, columns], sums.known[:, columns]
    if others := [name for name in dataset.value if name not in features]:
        totals = np.c_[totals, parts.total(_totals, labels_folder, others, len(sums.sizes))]
        known = np.c_[known, sums.sizes]
    with_everyone = [np.vstack([each, each.sum(axis=0)]) for each in (totals, known)]
    means = with_everyone[0] / np.maximum(with_everyone[1], 1)
    return list(map(float, totals.sum(axis=1))), list(map(float, means.sum(axis=1)))


def _traits(
    dataset: Dataset,
    model: Model,
    figures: SegmentFigures,
    outlook: Outlook | None,
    labels_folder: Path,
) -> list[list[traits.Trait]]:
    fields, k = list(map(dataset.titled, dataset.fields)), model.k
    money = [
        f.name for f, name in zip(fields, dataset.features, strict=True) if name in dataset.money
    ]
    found = [traits.of_segment(model, fields, money, figures, cluster) for cluster in range(k)]
    if not dataset.learned.days:
        return found
    clusters = labels.clusters(labels_folder, dataset.parts)
    values = [figures.value_per_customer(cluster) or 0 for cluster in range(k)]
    bar = max(*values, rhythm.CHAMPION * (figures.value_per_customer() or math.inf))
    return [
        drafts.in_rhythm(own, habits, is_champion=value >= bar)
        for own, habits, value in zip(
            found, rhythm.habits(dataset, clusters, k, outlook), values, strict=True
        )
    ]


def summarise(
    dataset: Dataset,
    model: Model,
    outlook: Outlook | None,
    labels_folder: Path,
    public: bool,
    work: Workspace,
) -> Summary:
    parts, fields, k = work.spread(dataset.parts), dataset.fields, model.k
    sums = add_up(parts, fields, labels_folder, k)
    value, value_means = _value(dataset, parts, labels_folder, sums)
    figures = SegmentFigures(
        sizes=sums.sizes,
        set_aside=sum(sums.aside),
        means=[sums.of(cluster) for cluster in range(k)],
        known=sums.known.tolist(),
        overall=sums.overall,
        counts={
            j: parts.total(_levels, labels_folder, j, (k, len(field.levels) + 1)).tolist()
            for j, field in enumerate(fields)
            if isinstance(field, Category)
        },
        value=value if dataset.value else None,
        value_means=value_means,
    )
    found = _traits(dataset, model, figures, outlook, labels_folder)
    rounded = (
        None
        if public
        else rounded_means(sums, squared_deviations(parts, fields, labels_folder, sums))
    )
    return Summary(figures, drafts.labels(found, model.numbers), rounded)
