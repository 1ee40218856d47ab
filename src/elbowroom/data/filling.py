"""What `data.missing` does about empty cells."""

import numpy as np

from elbowroom.config import Data
from elbowroom.data import database
from elbowroom.data.convert import number_columns
from elbowroom.data.dataset import Learned
from elbowroom.data.parts import Part, with_column
from elbowroom.errors import EmptyCell, UserError, counted, quoted
from elbowroom.notices import Notice, note
from elbowroom.parallel.workspace import Workspace
from elbowroom.read import header


def _zeroed(data: Data) -> list[bool]:
    keys = set(map(header.key, data.blank_is_zero))
    if lines := data.lines:
        keys |= {header.key(name) for name in (lines.refunded, lines.discount) if name}
    return [data.missing == "zero" or header.key(name) in keys for name in number_columns(data)]


def fillable(data: Data, known: Learned | None) -> list[bool]:
    """Whether each number column may have empty cells."""
    if known:
        return [fill is not None for fill in known.fills]
    return [zeroed or data.missing == "median" for zeroed in _zeroed(data)]


def fills(db: database.Connection, source: str, data: Data, work: Workspace) -> list[float | None]:
    """For each number column of `customers`, what an empty cell stands for."""
    found: list[float | None] = []
    names, zeroed = number_columns(data), _zeroed(data)
    for j, name in work.progress(enumerate(names), "medians", len(names)):
        if zeroed[j] or data.missing != "median":
            found.append(0.0 if zeroed[j] else None)
        elif median := database.medians(db, f"f{j}"):
            found.append(median[0])
        else:
            raise UserError(
                f"{source}: column {quoted(name)} is empty, so it has no median. Leave it out."
            )
    return found


def filled(part: Part, values: list[float | None]) -> tuple[Part, list[int]]:
    """The part without empty cells, and how many each column had."""
    table, counts = part.read(), []
    for j, value in enumerate(values):
        column = table[f"f{j}"].to_numpy()
        counts.append(int(np.count_nonzero(np.isnan(column))))
        if counts[j] and value is not None:
            table = with_column(table, f"f{j}", np.nan_to_num(column, nan=value))
    return part.rewritten(table) if any(counts) else part, counts


def notices(data: Data, counts: list[int]) -> list[Notice]:
    zeros = sum(count for count, zeroed in zip(counts, _zeroed(data), strict=True) if zeroed)
    ways = {"0": zeros, "the median": sum(counts) - zeros}
    return [note(f"Filled {counted(n, 'empty cell')} with {way}.") for way, n in ways.items() if n]


def refusal(part: Part, at: int, data: Data, may_be_empty: list[bool]) -> UserError:
    """About the first cell of a row that must not be empty."""
    [row] = part.read().slice(at, 1).to_pylist()
    name, choices = data.id if row["id"] is None else data.lines and data.lines.date, "drop"
    for j, column in enumerate(number_columns(data)):
        if row["id"] is not None and np.isnan(row[f"f{j}"]) and not may_be_empty[j]:
            name, choices = column, "drop, zero or median"
            break
    problem = f"the cell is empty. Fill it, or set data.missing to {choices}."
    return EmptyCell(str(part.error(at, str(name), problem)))
