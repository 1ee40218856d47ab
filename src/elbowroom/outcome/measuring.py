"""Cross-validation: segments are made without some cases, and then foretell their outcome."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import replace as with_changes

import numpy as np

from elbowroom.arrays import Array
from elbowroom.features.encoder import Encoder
from elbowroom.features.guide import Effect
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solver import Solver
from elbowroom.kmeans.table import Table
from elbowroom.outcome import guiding, ridge
from elbowroom.outcome.cases import Cases, is_yes_or_no
from elbowroom.outcome.records import Usefulness
from elbowroom.parallel import threads

FITTED = 3000  # cases on which a fold's centres are searched, with one start
DIGITS = 4

Groups = list[Array]  # for each fold, every case's group under what the other folds taught


def auc(outcomes: Array, scores: Array) -> float:
    """Give the chance that a yes scores above a no, with ties as a half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    yes, no = np.bincount(ranks, outcomes), np.bincount(ranks, 1 - outcomes)
    pairs = yes.sum() * no.sum()
    return float((yes * (no.cumsum() - no / 2)).sum() / pairs) if pairs else 0.5


def foretold(cases: Cases, groups: Groups, column: str) -> float | None:
    """Give the AUC for a yes or no, or else the R², where each group predicts its own mean."""
    outcomes, areas, errors = cases.columns[column], [], []
    if outcomes.min() == outcomes.max():
        return None
    mean = math.fsum(outcomes.tolist()) / len(outcomes)
    for held, own in zip(cases.folds(), groups, strict=True):
        counts = np.bincount(own[~held], minlength=own.max() + 1)
        sums = np.bincount(own[~held], outcomes[~held], len(counts))
        means = np.where(counts > 0, sums / np.maximum(counts, 1), mean)[own[held]]
        areas.append(auc(outcomes[held], means))
        errors += np.square(outcomes[held] - means).tolist()
    if is_yes_or_no(outcomes):
        return round(math.fsum(areas) / len(areas), DIGITS)
    return round(1 - math.fsum(errors) / math.fsum(np.square(outcomes - mean).tolist()), DIGITS)


@dataclass(frozen=True)
class Trial:
    """The run's way of making segments, to be repeated on each fold."""

    cases: Cases
    plain: Encoder  # which has seen no outcome
    guide_by: str | None  # the column
    settings: Settings

    def _of_fold(self, held: Array, ks: list[int]) -> list[Array]:
        encoder, taught = self.plain, self.cases.only(~held)
        if self.guide_by:
            found = guiding.effects(encoder, taught, self.guide_by)
            encoder = guiding.guided(encoder, found, taught.values, Effect([], []))
        rows = np.ascontiguousarray(encoder.apply(self.cases.values)[0][:, encoder.by_name])
        solver = Solver(Table.of(rows[~held][:FITTED]), with_changes(self.settings, n_init=1))
        distinct = len(solver.fine.rows)
        return [nearest(rows, solver.solve(min(k, distinct)).centres)[0] for k in ks]

    def segments(self, ks: list[int]) -> list[Groups]:
        """Give the groups for each k."""
        by_fold = threads.each(lambda held: self._of_fold(held, ks), list(self.cases.folds()))
        return [list(groups) for groups in zip(*by_fold, strict=True)]

    def _bands(self, held: Array, k: int) -> Array:
        spent = self.cases.columns["value"]
        return np.searchsorted(ridge.quantiles(spent[~held], np.arange(1, k) / k), spent)

    def _leaves(self, held: Array, k: int) -> Array:
        from sklearn.tree import DecisionTreeRegressor

        cases, used = self.cases, sorted(self.plain.used, key=self.plain.names.__getitem__)
        terms = [term.values for j in used for term in cases.fields[j].terms(cases.values[:, j])]
        ranks = np.array([np.unique(term, return_inverse=True)[1] for term in terms], np.float32).T
        tree = DecisionTreeRegressor(max_leaf_nodes=k, min_samples_leaf=0.01, random_state=0)
        return np.asarray(tree.fit(ranks[~held], cases.columns["outcome"][~held]).apply(ranks))

    def usefulness(self, k: int) -> Usefulness:
        cases, [ours] = self.cases, self.segments([k])
        simple: Callable[[Array, int], Array] = self._bands
        if "outcome" in cases.columns and k > 1:
            simple = self._leaves
        theirs = [simple(held, k) for held in cases.folds()] if k > 1 else ours

        def both(column: str) -> tuple[float | None, float | None]:
            return foretold(cases, ours, column), foretold(cases, theirs, column)

        if "outcome" not in cases.columns:
            if not cases.columns["value"].any():  # lines without amounts
                return Usefulness(both("came_back")[0])
            return Usefulness(*both("came_back"), *both("spent_next"))
        if is_yes_or_no(cases.columns["outcome"]):
            return Usefulness(*both("outcome"))
        return Usefulness(None, None, *both("outcome"))
