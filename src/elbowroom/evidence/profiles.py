"""How the segments differ in the columns that describe them, and whether that may be chance."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data import scales
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import RARE, YES, Field, is_yes_or_no
from elbowroom.data.levels import merged
from elbowroom.data.parts import Part
from elbowroom.evidence.census import typical
from elbowroom.evidence.evidence import Level, Profile
from elbowroom.history.overlap import cross
from elbowroom.model import labels
from elbowroom.parallel.workspace import Workspace

FALSE_ALARMS = 0.05  # for all the figures of one column together
FEW = 6  # whole numbers with this few values are levels
MOST_LEVELS = 8
BINS = 32  # of a number, whose order is compared


def in_order(counts: dict[str, int]) -> list[str]:
    """The levels to show: bands and scales in their own order, others the commonest first."""
    common = sorted(counts, key=lambda level: (-counts[level], level))
    return scales.in_own_order(common) or common[:MOST_LEVELS]


def _compared(counts: Array, scores: Array, figures: int) -> tuple[list[bool], float, float]:
    """From counts by segment and class, each class with a score.

    Whether each segment's mean score is beyond chance; then the variance between the segments
    less what chance would give, and the whole variance.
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
    counts, places = np.zeros((k, len(shown) + 1), int), {name: j for j, name in enumerate(shown)}
    for (spelling, place), count in cells.items():
        counts[place, places.get(names[spelling], -1)] += count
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


def _of_numbers(field: Field, values: Array, places: Array, k: int) -> Profile:
    ordered = np.sort(values)
    edges = np.unique(ordered[np.arange(1, BINS) * len(values) // BINS])
    classes = edges.searchsorted(values) + edges.searchsorted(values, "right")
    counts = cross(places, classes, (k, 2 * len(edges) + 1))
    ranks = counts.sum(axis=0).cumsum() - counts.sum(axis=0) / 2
    sure, between, whole = _compared(counts, ranks / len(values), k)
    strength = round(between / whole, 6) if whole else 0.0
    return Profile(field, counts.sum(axis=1).tolist(), strength, typical(values, places, k), sure)


def _cells(part: Part, labelled: Path, column: str) -> Counter[tuple[str, int]]:
    table = pa.table(
        {"level": part.read([column])[column], "place": labels.load(labelled, part)[0]}
    )
    groups = table.drop_null().group_by(["level", "place"], use_threads=False)
    counts = groups.aggregate([([], "count_all")]).to_pydict()
    pairs = zip(counts["level"], counts["place"], strict=True)
    return Counter(dict(zip(pairs, counts["count_all"], strict=True)))


def _profiles(
    dataset: Dataset, labelled: Path, places: Array, k: int, work: Workspace
) -> Iterator[Profile]:
    for j, field in enumerate(dataset.describe):
        if field.kind == "category":
            if cells := work.spread(dataset.parts).total(_cells, labelled, f"d{j}"):
                yield _of_levels(field, cells, k)
            continue
        [values] = dataset.columns([f"d{j}"])
        known = ~np.isnan(values)
        values, own = values[known], places[known]
        distinct = np.unique(values)
        if 0 < len(distinct) <= FEW and field.kind == "number" and not field.unit:
            counts = cross(distinct.searchsorted(values), own, (len(distinct), k))
            found = {(f"{distinct[v]:.15g}", p): int(n) for (v, p), n in np.ndenumerate(counts)}
            yield _of_levels(field, Counter(found), k)
        elif len(distinct):
            yield _of_numbers(field, values, own, k)


def profiles(
    dataset: Dataset, labelled: Path, places: Array, k: int, work: Workspace
) -> list[Profile]:
    """The strongest difference first. Empty cells are left out of every figure."""
    return sorted(_profiles(dataset, labelled, places, k, work), key=lambda each: -each.strength)
