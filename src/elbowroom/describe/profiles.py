"""How the segments differ in their medians and describing columns, and whether by chance."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross
from elbowroom.data import scales
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import RARE, YES, Field, is_yes_or_no
from elbowroom.data.levels import merged
from elbowroom.data.parts import Part, describing_column
from elbowroom.describe.records import Level, Profile, Typical
from elbowroom.kmeans import exact
from elbowroom.model import labels
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace

YEARS = 1850, 2100

FALSE_ALARMS = 0.05  # for all the figures of one column together
FEW = 6  # whole numbers with this few values are levels
MOST_LEVELS = 8
BINS = 32  # of a number, whose order is compared


def _median(values: Array) -> float:
    """Give the median. This reorders the values."""
    middle = len(values) // 2
    values.partition(middle)
    return float(
        values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2
    )


def are_years(values: Array) -> bool:
    return bool(
        len(values)
        and YEARS[0] <= values.min()
        and values.max() <= YEARS[1]
        and not (values % 1).any()
    )


def _pooled(shares: Array, spent: Array) -> float:
    total = exact.total(spent)
    return float(exact.total(shares * spent) / total) if total else 0.0


def typical(values: Array, clusters: Array, k: int, spent: Array | None = None) -> Typical:
    """Give the medians of a column's known values.

    For shares of what was `spent`, give those of all the money: most medians would be 0.
    """

    def middle(rows: Array) -> float | None:
        if not rows.any():
            return None
        return _median(values[rows]) if spent is None else _pooled(values[rows], spent[rows])

    known = ~np.isnan(values)
    by_segment = [middle(known & (clusters == cluster)) for cluster in range(k)]
    given = values[known]
    is_flag = bool(((given == 0) | (given == 1)).all()) and spent is None
    return Typical(by_segment, middle(known) or 0.0, are_years(given), len(given), is_flag)


def _spent(field: Field, dataset: Dataset) -> Array | None:
    return dataset.columns(["value"])[0] if field.unit == "share" else None


def _of_features(dataset: Dataset, clusters: Array, k: int) -> list[Typical]:
    def of(column: tuple[Field, Array]) -> Typical:
        field, values = column
        return typical(values, clusters, k, _spent(field, dataset))

    found: list[Typical] = []
    for held in dataset.feature_groups(list(range(len(dataset.features))), known=True):
        found += threads.each(of, list(zip(dataset.fields[len(found) :], held, strict=False)))
    return found


def in_order(counts: dict[str, int]) -> list[str]:
    """List the levels to show: bands and scales in their own order, others the commonest first."""
    common = sorted(counts, key=lambda level: (-counts[level], level))
    return scales.in_own_order(common) or common[:MOST_LEVELS]


def _compared(counts: Array, scores: Array, figures: int) -> tuple[list[bool], float, float]:
    """Compare the segments, from counts by segment and class, where each class has a score.

    Give whether each segment's mean score is beyond chance, the variance between the segments less
    what chance would give, and the whole variance.
    """
    sizes, n = counts.sum(axis=1), int(counts.sum())
    apart = scores - math.fsum(counts.sum(axis=0) * scores) / n
    variance = math.fsum(counts.sum(axis=0) * apart * apart) / n
    sums = np.array([math.fsum(row * apart) for row in counts])
    by_chance = np.sqrt(variance * sizes * (n - sizes) / max(n - 1, 1))
    z = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * figures))
    # One customer's worth of slack keeps small counts from seeming sure.
    sure = np.abs(sums) - np.abs(apart).max() > z * by_chance
    between = math.fsum(sums * sums / np.maximum(sizes, 1)) - (len(sizes) - 1) * variance
    return sure.tolist(), between / n, variance


def _of_levels(field: Field, cells: Counter[tuple[str, int]], k: int) -> Profile:
    spellings, totals = Counter[str](), Counter[str]()
    for (spelling, _), count in cells.items():
        spellings[spelling] += count
    names = merged(spellings)
    for spelling, name in names.items():
        totals[name] += spellings[spelling]
    shown = in_order(totals)
    counts, columns = np.zeros((k, len(shown) + 1), int), {name: j for j, name in enumerate(shown)}
    for (spelling, cluster), count in cells.items():
        counts[cluster, columns.get(names[spelling], -1)] += count
    rows = dict(enumerate([*shown, RARE] if counts[:, -1].any() else shown))
    if len(shown) == 2 and (is_yes_or_no(shown) or set(shown) == {"0", "1"}):
        rows = {j: "" for j, name in rows.items() if name.lower() in (*YES, "1")}
    levels, between, whole = [], 0.0, 0.0
    for j, name in rows.items():
        sure, own, variance = _compared(counts, np.eye(len(shown) + 1)[j], k * len(rows))
        levels.append(Level(name, counts[:, j].tolist(), sure))
        between, whole = between + own, whole + variance
    strength = round(between / whole, 6) if whole else 0.0
    return Profile(field, counts.sum(axis=1).tolist(), strength, levels=levels)


def _of_numbers(field: Field, values: Array, clusters: Array, k: int, usual: Typical) -> Profile:
    ordered = np.sort(values)
    edges = np.unique(ordered[np.arange(1, BINS) * len(values) // BINS])
    classes = edges.searchsorted(values) + edges.searchsorted(values, "right")
    counts = cross(clusters, classes, (k, 2 * len(edges) + 1))
    ranks = counts.sum(axis=0).cumsum() - counts.sum(axis=0) / 2
    sure, between, whole = _compared(counts, ranks / len(values), k)
    strength = round(between / whole, 6) if whole else 0.0
    return Profile(field, counts.sum(axis=1).tolist(), strength, usual, sure)


def _cells(part: Part, labels_folder: Path, column: str) -> Counter[tuple[str, int]]:
    table = pa.table(
        {"level": part.read([column])[column], "place": labels.load(labels_folder, part)[0]}
    )
    groups = table.drop_null().group_by(["level", "place"], use_threads=False)
    counts = groups.aggregate([([], "count_all")]).to_pydict()
    pairs = zip(counts["level"], counts["place"], strict=True)
    return Counter(dict(zip(pairs, counts["count_all"], strict=True)))


def _profiles(
    dataset: Dataset, labels_folder: Path, clusters: Array, k: int, work: Workspace
) -> Iterator[Profile]:
    for j, field in enumerate(dataset.describe):
        if field.has_levels:
            if cells := work.spread(dataset.parts).total(
                _cells, labels_folder, describing_column(j)
            ):
                yield _of_levels(field, cells, k)
            continue
        [column] = dataset.columns([describing_column(j)])
        known = ~np.isnan(column)
        values, own = column[known], clusters[known]
        distinct = np.unique(values)
        if 0 < len(distinct) <= FEW and field.adds_up and not field.unit:
            counts = cross(distinct.searchsorted(values), own, (len(distinct), k))
            found = {(f"{distinct[v]:.15g}", p): int(n) for (v, p), n in np.ndenumerate(counts)}
            yield _of_levels(field, Counter(found), k)
        elif len(distinct):
            usual = typical(column, clusters, k, _spent(field, dataset))
            yield _of_numbers(field, values, own, k, usual)


def describe(
    dataset: Dataset, labels_folder: Path, k: int, work: Workspace
) -> tuple[list[Typical], list[Profile]]:
    """Give each feature's medians, and the profiles with the strongest difference first.

    Empty cells are left out of the figures.
    """
    clusters = labels.clusters(labels_folder, dataset.parts)
    found = _profiles(dataset, labels_folder, clusters, k, work)
    return _of_features(dataset, clusters, k), sorted(found, key=lambda each: -each.strength)
