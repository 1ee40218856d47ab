"""Ways to choose starting centres.

Draws come from `random.Random.random`, whose stream Python keeps the same in every version.
"""

from random import Random

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans.block import Block, distances
from elbowroom.kmeans.compiler import INT, INTEGERS, MATRIX, VECTOR, WEIGHTS, kernel
from elbowroom.kmeans.sample import Sample
from elbowroom.kmeans.table import Table

CHAIN = 200  # the steps of each kmc2 chain
BY_SQUARE, ANY_OTHER, FARTHEST = 0, 1, 2  # how the next centre is chosen


def pick(running: Array, rng: Random, count: int = 1) -> Array:
    """Row numbers, drawn in proportion to the amounts whose running total is given."""
    total = running.item(-1)
    return running[:-1].searchsorted([rng.random() * total for _ in range(count)], "right")


@kernel(MATRIX, WEIGHTS, INT, VECTOR, INTEGERS)
def _choose(columns: Array, weights: Array, rule: int, draws: Array, chosen: Array) -> None:
    """A row number for each draw: the first by weight alone, the others by the rule."""
    d, n = columns.shape
    gaps, squares, running = np.empty(n), np.empty(n), np.empty(n)
    for step in range(len(draws)):
        total, row = 0.0, 0
        for i in range(n):
            gaps[i] = squares[i] if step <= 1 or squares[i] < gaps[i] else gaps[i]
            squares[i] = 0.0
        for i in range(n):
            if step == 0 or (rule == ANY_OTHER and gaps[i] > 0):
                total += weights[i]
            elif rule == BY_SQUARE:
                total += gaps[i] * weights[i]
            running[i] = total
        if step > 0 and rule == FARTHEST:
            for i in range(n):
                row = i if gaps[i] > gaps[row] else row
        else:
            while row < n - 1 and running[row] <= draws[step] * total:
                row += 1
        chosen[step] = row
        for j in range(d):
            centre = columns[j, row]
            for i in range(n):
                squares[i] += (columns[j, i] - centre) * (columns[j, i] - centre)


def _grow(sample: Sample, k: int, rng: Random, rule: int) -> Array:
    draws = np.array([rng.random() for _ in range(k)])
    chosen = np.empty(k, np.int64)
    _choose(sample.columns, sample.weights, rule, draws, chosen)
    rows: Array = sample.rows[chosen]
    return rows


def plus_plus(sample: Sample, k: int, rng: Random) -> Array:
    """k-means++ (Arthur and Vassilvitskii 2007)."""
    return _grow(sample, k, rng, BY_SQUARE)


def farthest(sample: Sample, k: int, rng: Random) -> Array:
    """Each next centre is the row farthest from those so far."""
    return _grow(sample, k, rng, FARTHEST)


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
    return _grow(sample, k, rng, ANY_OTHER)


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
