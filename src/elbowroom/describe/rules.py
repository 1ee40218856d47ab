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
from elbowroom.parallel import threads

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
    slack = np.ptp(np.quantile(column, [0.25, 0.75])) / 50
    low, high, middle = below - slack, above + slack, (below + above) / 2
    if (column % 1 == 0).all() and high - low < 2:
        return below
    for digits in range(-math.floor(math.log10(max(abs(low), abs(high)))), 330):
        if low <= (rounded := round(middle, digits)) < high:
            return rounded
    return below


def _conditions(terms: list[Term], bounds: Bounds) -> list[str]:
    """Once a category has one level, it goes without saying that it has no other."""
    met = {j for j, (_, high) in bounds.items() if terms[j].level and high == math.inf}
    settled = {terms[j].name for j in met}
    needed = [j for j in bounds if j in met or terms[j].name not in settled]
    return [_condition(terms[j], *bounds[j]) for j in needed]


class Rules:
    """Finds rules for some customers, whose segments are `labels`."""

    def __init__(self, terms: list[Term], weights: Array, labels: Array, k: int) -> None:
        self.terms, self.weights, self.labels = terms, weights, labels
        self.values = np.array([term.values for term in terms]).T
        self.levels = [np.unique(term.values) for term in terms]
        self.ranks = np.array(list(map(np.searchsorted, self.levels, self.values.T)))
        self.limits = tree.Limits(
            depth=max(4, math.ceil(math.log2(k)) + 2),
            leaves=max(2, 2 * k),
            least_gain=LEAST_GAIN * min(1, 5 / k),
        )

    def _leaves(self, node: tree.Node, bounds: Bounds) -> list[Leaf]:
        """Give the leaves under a node, with round thresholds."""
        if not node.children:
            return [Leaf(node.label, bounds)]
        j, rank = node.feature, node.rank
        cut = _round(
            float(self.levels[j][rank]), float(self.levels[j][rank + 1]), self.values[:, j]
        )
        low, high = bounds.get(j, (-math.inf, math.inf))
        below = self._leaves(node.children[0], bounds | {j: (low, min(high, cut))})
        above = self._leaves(node.children[1], bounds | {j: (max(low, cut), high)})
        alike = {rule.label for rule in below + above}
        return [Leaf(alike.pop(), bounds)] if len(alike) == 1 else below + above

    def _learned(self, rows: Array) -> list[Leaf]:
        root = tree.grow(self.ranks[:, rows], self.weights[rows], self.labels[rows], self.limits)
        return self._leaves(root, {})

    def accuracy(self) -> float | None:
        """Give the share of customers placed rightly by rules that were learned without them."""
        if len(self.values) < 2 * FOLDS:
            return None
        folds = [np.arange(len(self.values)) % FOLDS == fold for fold in range(FOLDS)]
        learned = threads.each(self._learned, [~unseen for unseen in folds])
        right = np.zeros(len(self.values), bool)
        for unseen, leaves in zip(folds, learned, strict=True):
            for leaf in leaves:
                right |= unseen & leaf.covers(self.values) & (self.labels == leaf.label)
        return round(float(np.average(right, weights=self.weights)), 4)

    def described(self) -> list[Rule]:
        found = []
        for leaf in self._learned(np.arange(len(self.values))):
            if (covered := leaf.covers(self.values)).any():
                covers = np.average(covered, weights=self.weights)
                right = np.average(
                    self.labels[covered] == leaf.label, weights=self.weights[covered]
                )
                conditions = _conditions(self.terms, leaf.bounds)
                found.append(
                    Rule(leaf.label, conditions, round(float(covers), 6), round(float(right), 6))
                )
        return found
