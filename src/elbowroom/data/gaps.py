"""Removing rows from parts, and what `data.missing` does about empty cells."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data.customers import Part, write_part
from elbowroom.params import Data


def _keep(part: Part, table: pa.Table, kept: Array) -> Part:
    if kept.all():
        return part
    # A new file, so that a task which Dask runs twice finds its input unchanged.
    smaller = replace(part, path=part.path.with_stem(part.path.stem + "-"), rows=int(kept.sum()))
    write_part(smaller.path, table.filter(kept))
    return smaller


def _empty(column: pa.ChunkedArray) -> Array:
    mask: Array = column.is_null(nan_is_null=True).to_numpy()
    return mask


def without(part: Part, places: list[int]) -> Part:
    kept = np.ones(part.rows, bool)
    kept[places] = False
    return _keep(part, part.read(), kept) if places else part


def with_customer(part: Part) -> Part:
    table = part.read()
    return _keep(part, table, ~_empty(table["id"]))


def mend(part: Part, data: Data, fill: list[float] | None) -> tuple[Part, int]:
    """The part without empty cells, and how many were filled."""
    table, filled = part.read(), 0
    numbers = data.lines.amount if data.lines else data.features
    needed = {"id": data.id} | {f"f{j}": name for j, name in enumerate(numbers)}
    needed |= {"day": data.lines.date} if data.lines and data.lines.date else {}
    empty = np.array([_empty(table[column]) for column in needed])
    if data.missing == "drop":
        return _keep(part, table, ~np.logical_or.reduce(empty)), 0
    for j, value in enumerate(fill or []):
        values = np.where(empty[1 + j], value, table[f"f{j}"].to_numpy())
        table = table.set_column(table.column_names.index(f"f{j}"), f"f{j}", [values])
        filled += int(empty[1 + j].sum())
        empty[1 + j] = False
    if empty.any():
        at, j = np.argwhere(empty.T)[0].tolist()
        choices = "drop, zero or median" if 1 <= j <= part.width else "drop"
        problem = f"the cell is empty. Fill it, or set data.missing to {choices}."
        raise part.error(at, str(list(needed.values())[j]), problem)
    if filled:
        part = replace(part, path=part.path.with_stem(part.path.stem + "+"))
        write_part(part.path, table)
    return part, filled
