"""Ways to choose starting centres.

Draws come from `random.Random.random`, whose stream Python keeps the same in every version.
"""

from collections.abc import Callable
from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans.block import Block, distances
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.table import Table

CHAIN = 200  # the steps of each kmc2 chain


def pick(running: Array, rng: Random, count: int = 1) -> Array:
    """Row numbers, drawn in proportion to the amounts whose running total is given."""
    total = running.item(-1)
    return running[:-1].searchsorted([rng.random() * total for _ in range(count)], "right")


def _grow(sample: Sample, k: int, rng: Random, choose: Callable[[Array], int]) -> Array:
    """Start from a random row and add the row that `choose` picks by squared distance."""
    chosen = [int(pick(sample.weights.cumsum(), rng)[0])]
    gaps = np.full(len(sample.rows), np.inf)
    while len(chosen) < k:
        np.minimum(gaps, distances(sample.rows, sample.rows[chosen[-1:]])[0], out=gaps)
        chosen.append(choose(gaps))
    return sample.rows[chosen]


def plus_plus(sample: Sample, k: int, rng: Random) -> Array:
    """k-means++ (Arthur and Vassilvitskii 2007)."""
    return _grow(sample, k, rng, lambda gaps: int(pick((gaps * sample.weights).cumsum(), rng)[0]))


def farthest(sample: Sample, k: int, rng: Random) -> Array:
    """Each next centre is the row farthest from those so far."""
    return _grow(sample, k, rng, lambda gaps: int(gaps.argmax()))


def kmc2(sample: Sample, k: int, rng: Random) -> Array:
    """k-means++ imitated by short Markov chains (Bachem and others 2016, assumption-free form)."""
    rows, weights = sample.rows, sample.weights
    chosen = [int(pick(weights.cumsum(), rng)[0])]
    gaps = distances(rows, rows[chosen])[0]
    favour = gaps + (gaps * weights).cumsum()[-1] / weights.cumsum()[-1]
    running = (favour * weights).cumsum()
    while len(chosen) < k:
        chain = pick(running, rng, CHAIN)
        odds = (distances(rows[chain], rows[chosen]).min(axis=0) / favour[chain]).tolist()
        state = 0
        for step in range(1, CHAIN):
            if odds[step] > odds[state] * rng.random():
                state = step
        if odds[state] == 0:  # the chain met only centres
            chosen.append(int(distances(rows, rows[chosen]).min(axis=0).argmax()))
        else:
            chosen.append(int(chain[state]))
    return rows[chosen]


def random_rows(sample: Sample, k: int, rng: Random) -> Array:
    """Distinct rows, each as likely as its weight."""
    return _grow(
        sample, k, rng, lambda gaps: int(pick(((gaps > 0) * sample.weights).cumsum(), rng)[0])
    )


METHODS = {"k-means++": plus_plus, "random": random_rows, "farthest": farthest, "kmc2": kmc2}


def _rows_at(block: Block, places: Array) -> Array:
    """The rows at these places along the block's running weight."""
    found = block.weights.cumsum().searchsorted(places) if block.weighted else places.astype(int)
    rows: Array = block.rows[np.minimum(found, len(block.rows) - 1)]
    return rows


def textbook_rows(table: Table, k: int, seed: int) -> Array:
    """The rows that NumPy's `choice` names, in the table's own order. Weights count as repeats."""
    units = max(table.n, round(min(table.weight, 2.0**53)))
    chosen = np.random.default_rng(seed).choice(units, k, replace=False)
    places = (chosen + 0.5) * (table.weight / units)
    owners = table.starts.searchsorted(places, "right") - 1
    # Every block answers for every place, which spares telling each block where it starts.
    answers = table.blocks.map(_rows_at, places - table.starts[owners])
    return np.array([answers[owner][i] for i, owner in enumerate(owners)])
