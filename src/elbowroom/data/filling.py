"""What `data.missing` does about empty cells."""

import numpy as np

from elbowroom.config import Data
from elbowroom.data import database
from elbowroom.data.dataset import Learned
from elbowroom.data.parts import Part, with_column
from elbowroom.data.plan import Plan
from elbowroom.errors import EmptyCell, UserError, counted, quoted
from elbowroom.notices import Notice, note
from elbowroom.parallel.workspace import Workspace


def fills(
    db: database.Connection, source: str, plan: Plan, known: Learned | None, work: Workspace
) -> list[float | None]:
    """For each number column of `customers`, what an empty cell stands for."""
    found = known.fills[: len(plan.numbers)] if known else []
    for j in work.progress(range(len(found), len(plan.numbers)), "medians"):
        field = plan.numbers[j]
        if plan.zeroed[j] or field.kind == "category":  # whose empty cells are a level
            found.append(0.0)
        elif not plan.fillable[j]:
            found.append(None)
        elif (median := database.median(db, f"f{j}")) is not None:
            found.append(median)
        else:
            raise UserError(
                f"{source}: column {quoted(field.name)} is empty, and has no median. Remove it."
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


def notices(plan: Plan, counts: list[int]) -> list[Notice]:
    zeros = sum(count for count, zeroed in zip(counts, plan.zeroed, strict=True) if zeroed)
    ways = {"0": zeros, "the median": sum(counts) - zeros}
    return [note(f"Filled {counted(n, 'empty cell')} with {way}.") for way, n in ways.items() if n]


def refusal(part: Part, at: int, data: Data, plan: Plan) -> UserError:
    """About the first cell of a row that must not be empty."""
    [row] = part.read().slice(at, 1).to_pylist()
    empty = [
        f for j, f in enumerate(plan.numbers) if np.isnan(row[f"f{j}"]) and not plan.fillable[j]
    ]
    name, choices = data.lines.date if data.lines else None, "drop"
    if row["id"] is None:
        name = data.id
    elif empty:
        name = empty[0].name
        choices = "drop or median" if empty[0].kind == "date" else "drop, zero or median"
    what = "empty, or no real date" if empty and empty[0].kind == "date" else "empty"
    problem = f"the cell is {what}. Fill it, or set data.missing to {choices}."
    return EmptyCell(part.file, row["row"], str(name), problem)
