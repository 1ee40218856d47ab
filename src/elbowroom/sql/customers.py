"""A table with a row for each customer, as the step `features`."""

from elbowroom.model.model import Model
from elbowroom.sql import cells

Steps = dict[str, str]  # the SELECTs of a WITH clause, by name


def steps(model: Model, table: str, as_of: int | None) -> Steps:
    """The last gives `id`, `readable`, and f0, f1 … for the features."""
    fields, fills, learned = model.fields, model.learned.fills, model.learned
    found, source, last_day = {}, f"{table} AS {cells.TABLE}", str(as_of)
    dated = [field.name for field in fields if field.kind == "date"]
    if dated and as_of is None:
        days = " UNION ALL ".join(
            f"SELECT {cells.day(name)} AS day FROM {source}" for name in dated
        )
        found["er_span"], source = cells.span(days), f"{source} CROSS JOIN er_span"
        last_day = f"CASE WHEN latest > {learned.last_day} THEN latest ELSE {learned.last_day} END"

    read, values, filled = [], [], []
    for j, (field, fill) in enumerate(zip(fields, fills, strict=True)):
        value = f"c{j}"
        if field.kind == "category":
            cell, value = cells.key(cells.text(field.name)), cells.level(value, field)
        elif field.kind == "date":
            cell = f"{last_day} - {cells.day(field.name)}"
            value = f"CAST(CASE WHEN {value} < 0 THEN 0 ELSE {value} END AS DOUBLE)"
            value = value if fill is None else f"coalesce({value}, {fill!r})"
        else:
            cell = cells.number(field.name, fill)
        read.append(f"{cell} AS c{j}")
        values.append(f"{value} AS f{j}")
        filled.append(f"{cells.cell(field.name)} IS NOT NULL")

    id_ = "row_number() OVER (ORDER BY (SELECT 0))"
    readable = [cells.is_in_currency(learned.currency_column, learned.currency)]
    if model.id:
        id_ = cells.cell(model.id)
        readable.append(f"{cells.text(model.id)} IS NOT NULL")
        readable.append(f"count(*) OVER (PARTITION BY {cells.text(model.id)}) = 1")
    if model.missing in ("median", "drop"):  # a row without any figure is no customer
        readable.append(f"({' OR '.join(filled)})")
    checks = " AND ".join(check for check in readable if check != "TRUE") or "TRUE"
    found["er_cells"] = f"SELECT {id_} AS id, {checks} AS readable, {', '.join(read)} FROM {source}"
    return found | {"er_features": f"SELECT id, readable, {', '.join(values)} FROM er_cells"}
