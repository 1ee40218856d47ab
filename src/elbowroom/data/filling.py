"""What `data.missing` does about empty cells."""

import numpy as np
from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.data import database
from elbowroom.data.dataset import Learned
from elbowroom.data.parts import Part, blank_column, feature_column, with_column
from elbowroom.data.plan import Plan
from elbowroom.errors import EmptyCell, UserError, counted, quoted
from elbowroom.notices import Notice, note
from elbowroom.parallel.workspace import Workspace

UNFILLABLE = "the cell is empty. Fill it, or set data.missing to drop."


def fills(
    db: database.Connection, source: str, plan: Plan, known: Learned | None, work: Workspace
) -> list[float | None]:
    """Say what an empty cell stands for in each number column of the view `customers`."""
    found = known.fills[: len(plan.numbers)] if known else []
    for j in work.progress(range(len(found), len(plan.numbers)), "medians"):
        field = plan.numbers[j]
        if plan.zeroed[j] or field.has_levels:  # whose empty cells are a level
            found.append(0.0)
        elif not plan.fillable[j]:
            found.append(None)
        elif (median := database.median(db, feature_column(j))) is not None:
            found.append(median)
        else:
            raise UserError(
                f"{source}: column {quoted(field.name)} is empty, and has no median. Remove it."
            )
    return found


def filled(part: Part, values: list[float | None], zeroed: list[bool]) -> tuple[Part, list[int]]:
    """Give the part without empty cells, and how many each column had.

    A zero is what the cell meant, but a median only stands in, and is marked.
    """
    table, counts, blanks = part.read(), [], []
    for j, value in enumerate(values):
        column = table[feature_column(j)].to_numpy()
        counts.append(int(np.count_nonzero(np.isnan(column))))
        if counts[j] and value is not None:
            table = with_column(table, feature_column(j), np.nan_to_num(column, nan=value))
            if not zeroed[j]:
                table = table.append_column(blank_column(j), [np.isnan(column)])
                blanks.append(j)
    return replace(part.rewritten(table), blanks=blanks) if any(counts) else part, counts


def notices(plan: Plan, counts: list[int]) -> list[Notice]:
    zeros = sum(count for count, zeroed in zip(counts, plan.zeroed, strict=True) if zeroed)
    ways = {"0": zeros, "the median": sum(counts) - zeros}
    return [note(f"Filled {counted(n, 'empty cell')} with {way}.") for way, n in ways.items() if n]


def refusal(part: Part, at: int, data: Data, plan: Plan) -> UserError:
    """Make the error for a row's first empty cell, where none is allowed."""
    [row] = part.read().slice(at, 1).to_pylist()
    empty = [
        f
        for j, f in enumerate(plan.numbers)
        if np.isnan(row[feature_column(j)]) and not plan.fillable[j]
    ]
    name, problem = data.lines.date if data.lines else None, UNFILLABLE
    if row["id"] is None:
        name = data.id
    elif empty:
        name, problem = empty[0].name, empty[0].if_empty
    return EmptyCell(part.file, row["row"], str(name), problem)
