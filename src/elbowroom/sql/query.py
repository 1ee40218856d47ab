"""From the features to the nearest centre, in the user's dialect."""

import re
from datetime import date

import sqlglot
from sqlglot import exp

from elbowroom.errors import UserError
from elbowroom.features.encoder import Encoder
from elbowroom.model.model import Model
from elbowroom.read.cells import literal
from elbowroom.read.dates import day_of
from elbowroom.sql import cells, customers, dialects, lines
from elbowroom.sql.cells import Reader, Steps, double, joined
from elbowroom.sql.dialects import Dialect

PLACEHOLDER = "er_table"
OWN_COLUMNS = 4  # that a step has beside the model's


def _scaled(encoder: Encoder, dialect: Dialect) -> str:
    total = f"({joined('+', [f'f{j}' for j in encoder.shared])})" if encoder.shared else ""
    shaped = [x for j, each in enumerate(encoder.features) for x in each.sql(f"f{j}", total)]
    if guide := encoder.guide:
        score = joined("+", [effect.sql(f"f{j}") for j, effect in guide.effects.items()])
        shaped.append(f"least(greatest({score}, {double(guide.caps[0])}), {double(guide.caps[1])})")
    scaler = encoder.scaler
    columns = [
        f"({shaped[column]} - {double(mean)}) / {double(deviation)} AS x{i}"
        for i, (column, mean, deviation) in enumerate(
            zip(scaler.columns, scaler.mean, scaler.deviation, strict=True)
        )
    ]
    # A feature that has no say is still refused where it is empty.
    used = encoder.used
    idle = [f"f{j} IS NOT NULL" for j in range(len(encoder.features)) if j not in used]
    return f"""SELECT id, {dialect.row_number} AS customer,
        {joined("AND", ["readable", *idle])} AS readable, {", ".join(columns)} FROM er_features"""


def _centres(model: Model) -> str:
    """Give a row for each segment."""
    names = ["place", "segment", "name", *(f"m{i}" for i in range(len(model.centres[0])))]
    rows = [
        [str(place), str(model.numbers[place]), literal(model.names[place]), *map(double, centre)]
        for place, centre in enumerate(model.centres)
    ]
    rows[0] = [f"{value} AS {name}" for value, name in zip(rows[0], names, strict=True)]
    return " UNION ALL ".join(f"SELECT {', '.join(row)}" for row in rows)


def _nearest(model: Model, dialect: Dialect) -> Steps:
    """A tie goes to the earlier centre, as in `score`."""
    squares = [f"(x{i} - m{i}) * (x{i} - m{i})" for i in range(len(model.centres[0]))]
    return {
        "er_scaled": _scaled(model.encoder, dialect),
        "er_centres": _centres(model),
        "er_distances": f"""SELECT id, customer, place, segment, name,
                CASE WHEN readable THEN {joined("+", squares)} END AS distance
            FROM er_scaled CROSS JOIN er_centres""",
        "er_ranked": """SELECT id, segment, name, distance,
                row_number() OVER (PARTITION BY customer ORDER BY distance, place) AS nearness
            FROM er_distances""",
    }


def _refuse_above(limit: int | None, size: int, what: str, dialect: Dialect) -> None:
    if limit and size > limit:
        raise UserError(
            f"The query would have {size:,} {what}, and {dialect.name} takes {limit:,}. Fit fewer "
            "features or segments, or load the output of `elbowroom score` into the database."
        )


def _table(name: str, dialect: str) -> exp.Table:
    """Plain parts stay bare, so that the database folds their case as it would for the user."""
    try:
        table = sqlglot.parse_one(name, dialect=dialect, into=exp.Table)
        if (
            not table.alias
            and not re.search(r"--|/\*|;", name)
            and isinstance(table.this, exp.Identifier)
        ):
            return table
    except sqlglot.errors.SqlglotError:
        pass
    return exp.Table(this=exp.to_identifier(name, quoted=True))


def _written(step: str, dialect: Dialect, table: str) -> str:
    """Give one SELECT in the dialect."""
    parsed = sqlglot.parse_one(step, dialect="duckdb")
    for found in list(parsed.find_all(exp.Table)):
        if found.name == PLACEHOLDER:
            found.replace(_table(table, dialect.name).as_(cells.TABLE, table=True))
    for identifier in parsed.find_all(exp.Identifier):  # some of our own names are keywords
        if identifier.name in lines.OWN_NAMES:
            identifier.set("quoted", True)
    return parsed.sql(dialect.name, copy=False)


def select(model: Model, table: str, dialect_name: str, as_of: date | None = None) -> str:
    """Write the query that gives the id column, `segment` and `name` for the rows of the table."""
    dialect = dialects.named(dialect_name)
    model.check_as_of(as_of)
    reader, day = Reader(model, dialect), day_of(as_of) if as_of else None
    if model.lines:
        steps = lines.steps(model, model.lines, reader, PLACEHOLDER, day)
    else:
        steps = customers.steps(model, reader, PLACEHOLDER, day)
    width = max(reader.width, len(model.centres[0]) + OWN_COLUMNS)
    _refuse_above(dialect.most_columns, width, "columns", dialect)

    key = reader.header(model.id) if model.id else "id"
    aliases = {own: f"segment_{own}" if own == key.lower() else own for own in ("segment", "name")}
    results = [f"CASE WHEN distance IS NOT NULL THEN {c} END AS {a}" for c, a in aliases.items()]
    last = f"SELECT id AS {cells.name(key)}, {', '.join(results)} FROM er_ranked WHERE nearness = 1"
    verb = "AS MATERIALIZED" if dialect.inlines else "AS"
    named = [
        f"{name} {verb} ({_written(step, dialect, table)})"
        for name, step in (steps | _nearest(model, dialect)).items()
    ]
    query = "WITH " + ",\n".join(named) + "\n" + _written(last, dialect, table)
    _refuse_above(dialect.most_characters, len(query), "characters", dialect)
    return query
