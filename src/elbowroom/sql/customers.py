"""A table with a row for each customer, as the step `er_features`."""

from collections.abc import Callable
from functools import partial

from elbowroom.data import period
from elbowroom.data.fields import Category
from elbowroom.model.model import Model
from elbowroom.read.dates import is_real_sql
from elbowroom.sql.cells import Reader, Steps, double, joined


class _FeatureCells:
    """Reads each kind of feature, and keeps what the checks of a whole row need."""

    def __init__(self, reader: Reader, last_day: str) -> None:
        self.reader, self.last_day = reader, last_day
        self.days: list[str] = []
        self.readable = [reader.is_in_currency()]
        self.filled: list[Callable[[], str]] = []  # read only if data.missing asks for them

    def number(self, column: str, fill: float | None) -> str:
        self.filled.append(partial(self.reader.is_filled, column, names=False))
        return self.reader.number(column, fill)

    def days_before_last(self, column: str, fill: float | None) -> str:
        day = self.reader.day(column)
        self.days.append(day)
        self.readable.append(self.reader.is_date(column, day))
        self.filled.append(lambda: f"coalesce({is_real_sql(day)}, FALSE)")
        before = f"CAST(greatest({self.last_day} - {day}, 0) AS DOUBLE)"
        empty = "NULL" if fill is None else double(fill)
        return f"CASE WHEN {is_real_sql(day)} THEN {before} ELSE {empty} END"

    def index_of_level(self, field: Category) -> str:
        self.filled.append(partial(self.reader.is_filled, field.name, names=True))
        return self.reader.index_of_level(field)


def steps(model: Model, reader: Reader, table: str, as_of: int | None) -> Steps:
    """Give the steps of the query.

    The last gives `id`, `readable`, and f0, f1 … for the features.
    """
    trained = model.learned.last_day
    cells = _FeatureCells(reader, str(as_of or f"greatest(coalesce(latest, {trained}), {trained})"))
    fills = zip(model.fields, model.learned.fills, strict=True)
    values = [field.query(cells, fill) for field, fill in fills]
    days, readable = cells.days, cells.readable
    if model.missing in ("median", "drop"):  # a row without any figure is no customer
        readable.append(f"({joined('OR', [is_filled() for is_filled in cells.filled])})")

    if model.id:
        id_, who = reader.raw(model.id), reader.id_key(model.id)
        readable.append(f"{who} IS NOT NULL")
    else:
        id_ = who = reader.add(reader.dialect.row_number)
    found, source = reader.steps(table), "er_cells"
    counted = joined("AND", readable)
    if days and not as_of:
        dated = " UNION ALL ".join(
            f"SELECT {day} AS day FROM er_cells WHERE {counted}" for day in days
        )
        by_day = f"(SELECT day, count(*) AS n FROM ({dated}) AS dated GROUP BY day) AS by_day"
        found["er_span"], source = period.span_sql(by_day), "er_cells CROSS JOIN er_span"
    names = ", ".join(f"f{j}" for j in range(len(values)))
    features = ", ".join(f"{value} AS f{j}" for j, value in enumerate(values))
    # Of a customer's spellings the first stands for all, in its own type.
    spelled = f"first_value({id_}) OVER (PARTITION BY {who} ORDER BY {id_})"
    found["er_rows"] = (
        f"SELECT {spelled} AS id, {who} AS who, {counted} AS readable, {features} FROM {source}"
    )
    # A customer's identical rows count once. Rows that differ are refused.
    found["er_features"] = f"""SELECT id, {names},
            readable AND count(*) OVER (PARTITION BY who, readable) = 1 AS readable
        FROM er_rows GROUP BY id, who, readable, {names}"""
    return found
