"""The customers whose outcome is known, in an order that the file's has no say in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.errors import UserError
from elbowroom.kmeans.block import Block
from elbowroom.kmeans.sample import Sample, draw
from elbowroom.kmeans.table import Table
from elbowroom.parallel.workspace import Workspace

MOST = 30_000  # cases; a sample stands for more
MOST_CELLS = 2**23
FOLDS = 5
FEWEST = 100
FEWEST_OF_EACH = 20  # of yes and of no


def is_yes_or_no(outcomes: Array) -> bool:
    return bool(np.isin(outcomes, (0, 1)).all())


@dataclass(frozen=True)
class Cases:
    fields: list[Field]
    values: Array  # of the features
    columns: dict[str, Array]  # the outcomes, and for lines the past spending as `value`

    def __len__(self) -> int:
        return len(self.values)

    def only(self, rows: Array) -> "Cases":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Cases(self.fields, self.values[rows], columns)

    def folds(self) -> Iterator[Array]:
        """Say for each fold which cases it holds out."""
        return (np.arange(len(self)) % FOLDS == fold for fold in range(FOLDS))


def one_row_each(sample: Sample, size: int, customers: int) -> Array:
    """Repeat the distinct rows of a sample of `size`, so that each row stands for as many."""
    copies = np.round(sample.weights * min(1.0, size / customers)).clip(min=1)
    return sample.rows.repeat(copies.astype(int), axis=0)


def _known(order: list[int], names: list[str], part: Part) -> Block:
    rows = np.column_stack([part.values()[:, order], *map(part.column, names)])
    return Block(np.ascontiguousarray(rows[~np.isnan(rows).any(axis=1)]))


def gather(dataset: Dataset, work: Workspace) -> Cases:
    names = ["came_back", "spent_next", "value"] if dataset.held_back else ["outcome"]
    parts, width = dataset.before_outcome.parts, len(dataset.fields)
    order = dataset.by_name
    rows = np.empty((0, width + len(names)))
    if any(not np.isnan(part.column(names[0]).astype(float)).all() for part in parts):
        table = Table.of_blocks(work.spread(parts).through(partial(_known, order, names)))
        size = min(MOST, MOST_CELLS // width)
        rows = np.random.RandomState(0).permutation(one_row_each(draw(table, size), size, table.n))
    values = rows[:, :width][:, np.argsort(order)]
    return Cases(dataset.fields, values, dict(zip(names, rows[:, width:].T, strict=True)))


def shortage(outcomes: Array) -> UserError | None:
    """Give the error for outcomes that are too few or too unclear to learn from."""
    remedy = "Add customers, or remove data.outcome."
    if len(outcomes) < FEWEST:
        known = f"data.outcome is known for {len(outcomes)} customers"
        return UserError(f"{known}, and {FEWEST} are needed. {remedy}")
    distinct, counts = np.unique(outcomes, return_counts=True)
    others = len(outcomes) - counts.max()
    if not others:
        alike = "data.outcome is the same for all whose cell is filled, and an empty one is unknown"
        return UserError(f"{alike}. Write a no for those who lack the outcome.")
    if len(distinct) == 2 and distinct.all():
        codes = f"data.outcome holds only {distinct[0]:g} and {distinct[1]:g}"
        return UserError(f"{codes}. Name the one that is a yes: {{COLUMN: [{distinct[1]:g}]}}.")
    if others < FEWEST_OF_EACH:
        alike = f"data.outcome is the same for all but {others} customers"
        return UserError(f"{alike}, and {FEWEST_OF_EACH} who differ are needed. {remedy}")
    return None
