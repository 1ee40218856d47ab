"""Invoice lines summed by customer, with the same SQL that `load` uses."""

from elbowroom.config import Lines
from elbowroom.data.books import Reason
from elbowroom.data.lines import counting, ledger, measures, sums
from elbowroom.errors import UserError
from elbowroom.model.model import Model
from elbowroom.read.dates import day_of
from elbowroom.sql import cells
from elbowroom.sql.customers import Steps

OWN_NAMES = ("day", "position", "skip", "visit", "money", cells.TABLE)  # keywords somewhere
PERIOD = "first_day", "last_day", "oldest"


def _cells(model: Model, lines: Lines, table: str) -> str:
    """The columns of a converted part."""
    assert model.id
    learned, nameless = model.learned, f"{cells.text(model.id)} IS NULL"
    # Of an id's spellings with and without spaces, the shortest stands for all, in its own type.
    id_ = cells.cell(model.id)
    length = f"length(CAST({id_} AS TEXT))"
    columns = {
        "id": f"first_value({id_}) OVER (PARTITION BY {cells.text(model.id)} ORDER BY {length})",
        "reason": f"CASE WHEN {nameless} THEN {Reason.NO_CUSTOMER} ELSE {Reason.KEPT} END",
        "position": "0",
        "in_currency": cells.is_in_currency(learned.currency_column, learned.currency),
    }
    columns |= {
        f"f{j}": cells.number(name, learned.fills[j]) for j, name in enumerate(lines.numbers)
    }
    if lines.date:
        columns["day"] = cells.day(lines.date)
    if lines.invoice:
        columns["invoice"] = cells.text(lines.invoice)
    if lines.category:
        columns["category"] = cells.key(cells.text(lines.category))
    if lines.skip:
        columns["skip"] = cells.having(
            lines.skip, [name for name in lines.skip if name != model.id]
        )
    if lines.refunds:
        columns["flagged"] = cells.having(lines.refunds, [])
    selected = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    return f"SELECT {selected} FROM {table} AS {cells.TABLE}"


def _period(model: Model, lines: Lines, as_of: int | None) -> str:
    """As `window.of` and `sums.days_of`."""
    learned = model.learned
    fixed = as_of or (day_of(lines.until) if lines.until else None)
    last = str(fixed) if fixed else f"greatest(latest, {learned.last_day})"
    first = f"greatest(earliest, {last} - {lines.days - 1})" if lines.days else "earliest"
    oldest = f"least({first}, {learned.first_day})" if learned.first_day else first
    days = f"{first} AS first_day, {last} AS last_day, {oldest} AS oldest"
    return f"SELECT earliest, latest, {days} FROM er_span"


def steps(model: Model, lines: Lines, table: str, as_of: int | None) -> Steps:
    """The last gives `id`, `readable`, and f0, f1 … for the features."""
    if lines.fill_down:
        raise UserError(
            "data.lines.fill_down needs the order of a file's rows, which a table has not. "
            "Fit to a file with the customer on every line."
        )
    learned, found = model.learned, {"er_cells": _cells(model, lines, table)}
    read = [f"f{j}" for j in range(len(learned.fills))]
    found["er_ledger"] = ledger.select(
        lines, learned, "er_cells", read, "CAST(round({}) AS BIGINT)"
    )
    verdicts = [Reason.KEPT] if model.missing == "drop" else [Reason.KEPT, Reason.EMPTY_CELLS]
    where = f"verdict IN ({', '.join(f'{verdict}' for verdict in verdicts)})"
    columns, source, days = ["*"], "er_ledger", None
    if lines.category:
        columns.append(
            f"{cells.place('category', [[c] for c in learned.categories or []])} AS slot"
        )
    if lines.date:
        found["er_span"] = cells.span("SELECT day FROM er_cells")
        found["er_period"] = _period(model, lines, as_of)
        columns.append(counting.dated(lines, learned, "earliest", "latest"))
        source, days = "er_ledger CROSS JOIN er_period", measures.Days(*PERIOD)
    found["er_counted"] = f"SELECT {', '.join(columns)} FROM {source} WHERE {where}"

    totals = sums.chosen(measures.every(learned.slots, days), model.encoder.names, "", "the model")
    features = ", ".join(f"CAST({total} AS DOUBLE) AS f{j}" for j, total in enumerate(totals))
    sound = f"verdict = {Reason.KEPT} AND in_currency"
    found["er_features"] = f"""SELECT id, min(CASE WHEN {sound} THEN 1 ELSE 0 END) = 1 AS readable,
            {features}
        FROM er_counted {"WHERE booked <= last_day" if days else ""}
        GROUP BY {", ".join(["id", *PERIOD] if days else ["id"])}"""
    return found
