"""A table with a row for each customer, as the step `er_features`."""

from elbowroom.data import period
from elbowroom.model.model import Model
from elbowroom.read.dates import is_real_sql
from elbowroom.sql.cells import Reader, Steps, double, joined


def steps(model: Model, reader: Reader, table: str, as_of: int | None) -> Steps:
    """The last gives `id`, `readable`, and f0, f1 … for the features."""
    trained, readable = model.learned.last_day, [reader.is_in_currency()]
    last_day = str(as_of) if as_of else f"greatest(coalesce(latest, {trained}), {trained})"
    values, days = [], []
    for field, fill in zip(model.fields, model.learned.fills, strict=True):
        if field.kind == "category":
            values.append(reader.place_of_level(field))
        elif field.kind == "date":
            days.append(day := reader.day(field.name))
            readable.append(reader.is_date(field.name, day))
            before = f"CAST(greatest({last_day} - {day}, 0) AS DOUBLE)"
            empty = "NULL" if fill is None else double(fill)
            values.append(f"CASE WHEN {is_real_sql(day)} THEN {before} ELSE {empty} END")
        else:
            values.append(reader.number(field.name, fill))
    if model.missing in ("median", "drop"):  # a row without any figure is no customer
        readable.append(f"({joined('OR', _filled(model, reader, days))})")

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


def _filled(model: Model, reader: Reader, days: list[str]) -> list[str]:
    others = [field for field in model.fields if field.kind != "date"]
    cells = [reader.is_filled(field.name, names=field.kind == "category") for field in others]
    return cells + [f"coalesce({is_real_sql(day)}, FALSE)" for day in days]
