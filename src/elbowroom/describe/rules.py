"""Rules that a salesperson can apply by hand."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.fields import Field, Term
from elbowroom.describe import tree
from elbowroom.describe.profiles import are_years
from elbowroom.describe.records import Rule
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import row_sums

FOLDS = 5
LEAST_GAIN = 0.01  # in impurity, for a further condition to be worth a reader's while

Bounds = dict[int, tuple[float, float]]  # by feature: above the first, at most the second


def _condition(term: Term, low: float, high: float) -> str:
    if term.level is not None:
        return f"{term.name} {'is' if high == math.inf else 'is not'} {term.level}"
    form = "f" if are_years(term.values) else ",f"
    above, up_to = (f"{Decimal(repr(v + 0.0)).normalize():{form}}{term.unit}" for v in (low, high))
    if high == math.inf:
        return f"{term.name} above {above}"
    if low == -math.inf:
        return f"{term.name} at most {up_to}"
    return f"{term.name} between {above} and {up_to}"


def terms(encoder: Encoder, fields: list[Field], values: Array) -> list[Term]:
    """List what rules can ask. Under `share` segments differ in mix, and so must the rules."""
    found, shared = [], encoder.shared
    total = row_sums(values[:, shared])
    for j in encoder.used:
        if j in shared:
            found.append(Term(f"{fields[j].name} share", 100 * (values[:, j] / total), "%"))
        else:
            found += fields[j].terms(values[:, j])
    return found


@dataclass(frozen=True)
class Leaf:
    label: int
    bounds: Bounds

    def covers(self, values: Array) -> Array:
        inside = np.ones(len(values), bool)
        for j, (low, high) in self.bounds.items():
            inside &= (values[:, j] > low) & (values[:, j] <= high)
        return inside


def _round(below: float, above: float, column: Array) -> float:
    """Give the roundest threshold between two values, or within a few customers of them."""
    slack = (np.quantile(column, 0.75) - np.quantile(column, 0.25)) / 50
    low, high, middle = below - slack, above + slack, (below + above) / 2
    if (column % 1 == 0).all() and high - low < 2:
        return below
    for digits in range(-math.floor(math.log10(max(abs(low), abs(high)))), 330):
        if low <= (rounded := round(middle, digits)) < high:
            return rounded
    return below


def learn(values: Array, weights: Array, labels: Array, k: int) -> list[Leaf]:
    """Give the leaves of a shallow tree, with round thresholds."""
    levels, ranks = zip(
        *(np.unique(column, return_inverse=True) for column in values.T), strict=True
    )
    limits = tree.Limits(
        depth=max(4, math.ceil(math.log2(k)) + 2),
        leaves=max(2, 2 * k),
        least_gain=LEAST_GAIN * min(1, 5 / k),
    )

    def leaves(node: tree.Node, bounds: Bounds) -> list[Leaf]:
        if not node.children:
            return [Leaf(node.label, bounds)]
        j, rank = node.feature, node.rank
        cut = _round(float(levels[j][rank]), float(levels[j][rank + 1]), values[:, j])
        low, high = bounds.get(j, (-math.inf, math.inf))
        below = leaves(node.children[0], bounds | {j: (low, min(high, cut))})
        above = leaves(node.children[1], bounds | {j: (max(low, cut), high)})
        alike = {rule.label for rule in below + above}
        return [Leaf(alike.pop(), bounds)] if len(alike) == 1 else below + above

    return leaves(tree.grow(np.array(ranks), weights, labels, limits), {})


def accuracy(terms: list[Term], weights: Array, labels: Array, k: int) -> float | None:
    """Give the share of customers placed rightly by rules that were learned without them."""
    values = np.array([term.values for term in terms]).T
    if len(values) < 2 * FOLDS:
        return None
    folds, right = np.arange(len(values)) % FOLDS, np.zeros(len(values), bool)
    for fold in range(FOLDS):
        unseen = folds == fold
        for rule in learn(values[~unseen], weights[~unseen], labels[~unseen], k):
            right |= unseen & rule.covers(values) & (labels == rule.label)
    return float(np.average(right, weights=weights))


def _conditions(terms: list[Term], bounds: Bounds) -> list[str]:
    """Once a category has one level, it goes without saying that it has no other."""
    met = {j for j, (_, high) in bounds.items() if terms[j].level and high == math.inf}
    settled = {terms[j].name for j in met}
    needed = [j for j in bounds if j in met or terms[j].name not in settled]
    return [_condition(terms[j], *bounds[j]) for j in needed]


def described(terms: list[Term], weights: Array, labels: Array, k: int) -> list[Rule]:
    values, found = np.array([term.values for term in terms]).T, []
    for leaf in learn(values, weights, labels, k):
        if (covered := leaf.covers(values)).any():
            conditions = _conditions(terms, leaf.bounds)
            covers = float(np.average(covered, weights=weights))
            right = float(np.average(labels[covered] == leaf.label, weights=weights[covered]))
            found.append(Rule(leaf.label, conditions, round(covers, 6), round(right, 6)))
    return found
