"""Making sure that the amounts in a column are of one thing."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.errors import BadCell, UserError, listed, quoted
from elbowroom.read import currency
from elbowroom.read.cells import mask
from elbowroom.read.names import locate
from elbowroom.read.numbers import Parsed
from elbowroom.read.source import Batch, Source

PERCENT = "%"
BARE = ""


@dataclass(frozen=True)
class Sighting:
    """Where a unit first stands in a batch."""

    column: str
    unit: str
    file: str
    row: int
    own_column: bool = False  # the column names the currency of the whole row


def currency_columns(source: Source, data: Data) -> list[int]:
    """Give the column that data.currency names, or else each one that holds currencies."""
    if data.currency in currency.CODES:
        return []
    if data.currency:
        asked = {data.currency: "data.currency (a column, or a code such as EUR)"}
        return list(locate(source.name, source.columns, asked).values())
    head, indices = source.head, range(source.own_columns)
    return [j for j in indices if head and currency.names_currencies(head.column(j))]


def sightings(
    batch: Batch, name: str, units: pa.Array, counted: Array, own_column: bool = False
) -> list[Sighting]:
    units = units if counted.all() else pc.if_else(pa.array(counted), units, None)
    found = []
    for unit in pc.unique(units).drop_null().to_pylist():
        if own_column or unit in (PERCENT, BARE) or currency.code_of(unit):
            row = int(batch.rows[pc.index(units, unit).as_py()])
            found.append(Sighting(name, unit, batch.file, row, own_column))
    return found


def beside_numbers(batch: Batch, name: str, parsed: Parsed, counted: Array) -> list[Sighting]:
    figures = counted & (np.abs(parsed.values) > 0)
    if parsed.units is not None:
        return sightings(batch, name, parsed.units, figures & mask(parsed.units.is_valid()))
    return [Sighting(name, BARE, batch.file, int(row)) for row in batch.rows[figures][:1]]


def _mixed(seen: list[Sighting], odd: Sighting, data: Data) -> UserError:
    units = listed(sorted({currency.code_of(each.unit) or each.unit for each in seen}))
    remedy = "Convert them to one unit."
    if odd.own_column:
        usual = currency.code_of(seen[0].unit) or "EUR"
        remedy = f"If you use a converted column, set data.currency to its code, such as {usual}."
        if data.lines:
            skip = f"{{{odd.column}: [{odd.unit}]}}"
            remedy += f" Else add one, or leave currencies out with data.lines.skip: {skip}."
        else:
            remedy += " Else convert the amounts, or keep the rows of one currency."
    problem = f"amounts in {units} cannot be added or compared. {remedy}"
    return BadCell(odd.file, odd.row, odd.column, problem)


def _refuse_mixed_rates(seen: list[Sighting]) -> None:
    others = [each for each in seen if each.unit != PERCENT]
    if others and len(others) < len(seen):
        problem = "this value stands among values in %. Use one unit."
        raise BadCell(others[0].file, others[0].row, others[0].column, problem)


def one_currency(seen: list[Sighting], data: Data) -> str | None:
    """Give the amounts' currency, if the file says it. Each column must keep to one unit."""
    by_column: dict[str, list[Sighting]] = {}
    for each in seen:
        by_column.setdefault(each.column, []).append(each)
    found = []
    for column in by_column.values():
        _refuse_mixed_rates(column)
        money = [each for each in column if each.unit not in (PERCENT, BARE)]
        for each in money:
            if not currency.same(money[0].unit, each.unit):
                raise _mixed(money, each, data)
        found += [each.unit.upper() if each.own_column else each.unit for each in money[:1]]
    if data.currency in currency.CODES:
        return data.currency
    return found[0] if found and all(currency.same(found[0], unit) for unit in found) else None


def refuse_another(source: str, found: str | None, trained: str | None) -> None:
    if found and trained and not currency.same(found, trained):
        raise UserError(
            f"{source} has amounts in {quoted(found)}, but the model was fitted to "
            f"{quoted(trained)}. Convert them."
        )
