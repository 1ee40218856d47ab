"""A small classification tree (CART, by Gini's impurity), grown best split first.

Importing scikit-learn's would take longer than the rest of the stage.
"""

from dataclasses import dataclass

import numpy as np
from numba import types

from elbowroom.arrays import Array
from elbowroom.kmeans.compiler import INTEGERS, VECTOR, kernel

INTEGER_MATRIX = types.int64[:, ::1]


@dataclass(frozen=True)
class Limits:
    depth: int
    leaves: int
    least_gain: float  # in impurity, weighted by the node's share of all rows


@dataclass
class Node:
    label: int
    depth: int
    orders: Array  # the node's rows, sorted by each feature
    gain: float  # of its best split
    feature: int
    rank: int  # the last that goes to the lower child
    children: tuple["Node", "Node"] | None = None


@kernel(INTEGER_MATRIX, INTEGER_MATRIX, VECTOR, INTEGERS, VECTOR)
def _best_split(
    ranks: Array, orders: Array, weights: Array, labels: Array, totals: Array
) -> tuple[float, int, int]:
    """Give the best split's gain, feature and rank.

    Purity is the sum of the labels' squared weights, over the whole weight.
    """
    weight = squares = 0.0
    for total in totals:
        weight, squares = weight + total, squares + total * total
    best, feature, rank, passed = 0.0, 0, 0, np.empty(len(totals))
    for j in range(len(orders)):
        passed[:] = 0.0
        below, squares_below, squares_above = 0.0, 0.0, squares
        for place in range(orders.shape[1] - 1):
            row, following = orders[j, place], orders[j, place + 1]
            w, label = weights[row], labels[row]
            squares_below += w * (2 * passed[label] + w)
            squares_above -= w * (2 * (totals[label] - passed[label]) - w)
            passed[label] += w
            below += w
            if ranks[j, row] < ranks[j, following]:
                gain = squares_below / below + squares_above / (weight - below) - squares / weight
                if gain > best:
                    best, feature, rank = gain, j, (ranks[j, row] + ranks[j, following]) // 2
    return best, feature, rank


def grow(ranks: Array, weights: Array, labels: Array, limits: Limits) -> Node:
    """Grow the tree. `ranks` has a row for each feature, and of equal splits the first is taken."""
    ranks, labels = (np.array(each, np.int64, order="C") for each in (ranks, labels))
    weights = np.array(weights, float)

    def node(orders: Array, depth: int) -> Node:
        totals = np.bincount(labels[orders[0]], weights[orders[0]])
        split = _best_split(ranks, orders, weights, labels, totals)
        return Node(int(totals.argmax()), depth, orders, *split)

    small = ranks.astype(np.min_scalar_type(ranks.max()))  # which NumPy sorts in linear time
    root = node(small.argsort(kind="stable"), 0)
    leaves, least = [root], limits.least_gain * weights.sum()
    while len(leaves) < limits.leaves:
        open_ = [leaf for leaf in leaves if leaf.depth < limits.depth and leaf.gain >= least]
        if not open_:
            break
        parent = max(open_, key=lambda leaf: leaf.gain)
        is_low = (ranks[parent.feature] <= parent.rank)[parent.orders]
        low, high = (parent.orders[side].reshape(len(ranks), -1) for side in (is_low, ~is_low))
        parent.children = node(low, parent.depth + 1), node(high, parent.depth + 1)
        leaves = [leaf for leaf in leaves if leaf is not parent] + list(parent.children)
    return root
