"""Invoice lines summed by customer, with the same SQL that `load` uses."""

from elbowroom.config import Lines
from elbowroom.data import period
from elbowroom.data.lines import counting, ledger, measures
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import UserError
from elbowroom.model.model import Model
from elbowroom.read.dates import day_of
from elbowroom.sql import cells
from elbowroom.sql.cells import Reader, Steps

OWN_NAMES = (
    "day",
    "days",
    "value",
    "position",
    "skip",
    "visit",
    "money",
    cells.TABLE,
)  # keywords somewhere
PERIOD = "first_day", "last_day", "oldest"


def _having(reader: Reader, values: dict[str, list[str]], id_: str) -> str:
    """Whether a row has one of the values; NULL where all those cells but the id are empty."""
    found = {column: reader.has_value(column, own) for column, own in values.items()}
    said = [f"{cell} IS NOT NULL" for column, cell in found.items() if column != id_] or ["FALSE"]
    return (
        f"CASE WHEN {' OR '.join(found.values())} THEN TRUE WHEN {' OR '.join(said)} THEN FALSE END"
    )


def _lines(model: Model, lines: Lines, reader: Reader) -> str:
    """Give the columns of a converted part."""
    assert model.id
    learned, who = model.learned, reader.id_key(model.id)
    # Of a customer's spellings the last stands for all, as in `load`, but in its own type.
    id_, spelling = (
        reader.raw(model.id),
        reader.dialect.by_bytes.format(reader.id_spelling(model.id)),
    )
    order = f"{spelling} DESC, length(CAST({id_} AS TEXT)), {id_}"
    readable = reader.is_in_currency()
    columns = {
        "id": f"first_value({id_}) OVER (PARTITION BY {who} ORDER BY {order})",
        "who": who,
        "reason": f"CASE WHEN {who} IS NULL THEN {Reason.NO_CUSTOMER} ELSE {Reason.KEPT} END",
        "position": "0",
        "readable": readable,
    }
    for j, name in enumerate(lines.numbers):
        columns[f"f{j}"] = reader.number(name, learned.fills[j])
    if lines.date:
        columns["day"] = reader.day(lines.date)
        columns["readable"] += f" AND {reader.is_date(lines.date, columns['day'])}"
    if lines.invoice:
        columns["invoice"] = reader.level(lines.invoice)
    if lines.category:
        columns["slot"] = reader.index(lines.category, [[c] for c in learned.categories or []])
    if lines.skip:
        columns["skip"] = _having(reader, lines.skip, model.id)
    if lines.refunds:
        columns["flagged"] = _having(reader, lines.refunds, model.id)
    return (
        f"SELECT {', '.join(f'{value} AS {name}' for name, value in columns.items())} FROM er_cells"
    )


def _period(model: Model, lines: Lines, as_of: int | None) -> str:
    """Write the steps that do as `window.of` and `sums.days_of`."""
    learned = model.learned
    fixed = as_of or (day_of(lines.until) if lines.until else None)
    last = str(fixed) if fixed else f"greatest(latest, {learned.last_day})"
    first = f"greatest(earliest, {last} - {lines.days - 1})" if lines.days else "earliest"
    oldest = f"least({first}, {learned.first_day})" if learned.first_day else first
    days = f"{first} AS first_day, {last} AS last_day, {oldest} AS oldest"
    return f"SELECT earliest, latest, {days} FROM er_span"


def steps(model: Model, lines: Lines, reader: Reader, table: str, as_of: int | None) -> Steps:
    """Give the steps of the query.

    The last gives `id`, `readable`, and f0, f1 … for the features.
    """
    if lines.fill_down:
        raise UserError(
            "data.lines.fill_down needs the order of a file's rows, which a table has not. "
            "Fit to a file with the customer on every line."
        )
    learned, columns = model.learned, _lines(model, lines, reader)
    found = reader.steps(table) | {"er_lines": columns}
    read = [f"f{j}" for j in range(len(learned.fills))]
    found["er_ledger"] = ledger.select(
        lines, learned, "er_lines", read, "CAST(round({}) AS BIGINT)"
    )
    # A line that `score` would refuse stays, so that its customer gets no segment.
    refused = "NOT readable" if model.missing == "drop" else "TRUE"
    where = f"verdict = {Reason.KEPT} OR (verdict = {Reason.EMPTY_CELLS} AND {refused})"
    columns, source, days = "*", "er_ledger", None
    if lines.date:
        by_day = "(SELECT day, count(*) AS n FROM er_lines GROUP BY day) AS by_day"
        found["er_span"] = period.span_sql(by_day)
        found["er_period"] = _period(model, lines, as_of)
        columns = f"*, {counting.dated(lines, learned, 'earliest', 'latest')}"
        source, days = "er_ledger CROSS JOIN er_period", measures.SqlWindow(*PERIOD)
    found["er_counted"] = f"SELECT {columns} FROM {source} WHERE {where}"

    sound = f"min(CASE WHEN verdict = {Reason.KEPT} AND readable THEN 1 ELSE 0 END) = 1"
    keys = ", ".join(["id", *PERIOD] if days else ["id"])
    features = measures.Features(model.encoder.names, learned.slots)
    found["er_features"] = features.as_of("er_counted", days, keys, {"id": "id", "readable": sound})
    return found
