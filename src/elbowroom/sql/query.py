"""From the features to the nearest centre, in the user's dialect."""

import re
from datetime import date

import sqlglot
from sqlglot import exp

from elbowroom.errors import UserError, quoted
from elbowroom.features.encoder import Encoder
from elbowroom.model.model import Model
from elbowroom.read.dates import day_of
from elbowroom.sql import cells, customers, lines

DIALECTS = ("duckdb", "postgres", "sqlite", "bigquery", "snowflake")
# These would otherwise work out a step anew for each use of its columns.
INLINING = ("postgres", "sqlite")
REUSED = ("er_cells", "er_features", "er_scaled", "er_distances")
PLACEHOLDER = "er_table"


def _scaled(encoder: Encoder) -> str:
    total = " + ".join(f"f{j}" for j in encoder.shared)
    shaped = [x for j, each in enumerate(encoder.features) for x in each.sql(f"f{j}", total)]
    ruler = encoder.ruler
    columns = [
        f"({shaped[column]} - ({mean!r})) / {deviation!r} AS x{i}"
        for i, (column, mean, deviation) in enumerate(
            zip(ruler.columns, ruler.mean, ruler.deviation, strict=True)
        )
    ]
    # A feature that has no say is still refused where it is empty.
    used = encoder.used
    idle = [f"f{j} IS NOT NULL" for j in range(len(encoder.features)) if j not in used]
    readable = " AND ".join(["readable", *idle])
    return f"SELECT id, {readable} AS readable, {', '.join(columns)} FROM er_features"


def _distances(model: Model) -> str:
    columns = []
    for place, centre in enumerate(model.centres):
        squares = " + ".join(
            f"(x{i} - ({at!r})) * (x{i} - ({at!r}))" for i, at in enumerate(centre)
        )
        columns.append(f"CASE WHEN readable THEN {squares} END AS d{place}")
    return f"SELECT id, {', '.join(columns)} FROM er_scaled"


def _nearest(model: Model, results: list[str]) -> str:
    """A tie goes to the earlier centre, as in `score`."""
    distances = [f"d{place}" for place in range(model.k)]
    least = f"least({', '.join([*distances, 'd0'][: max(model.k, 2)])})"
    cases = " ".join(
        f"WHEN {d} THEN {result}" for d, result in zip(distances, results, strict=True)
    )
    return f"CASE {least} {cases} END"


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


def select(model: Model, table: str, dialect: str, as_of: date | None = None) -> str:
    """Gives the id column, `segment` and `name` for the rows of the table."""
    dialect = {"postgresql": "postgres"}.get(dialect.lower(), dialect.lower())
    if dialect not in DIALECTS:
        raise UserError(
            f"{quoted(dialect)} is no known dialect. Use one of: {', '.join(DIALECTS)}."
        )
    model.check_as_of(as_of)
    day = day_of(as_of) if as_of else None
    if model.lines:
        steps = lines.steps(model, model.lines, PLACEHOLDER, day)
    else:
        steps = customers.steps(model, PLACEHOLDER, day)
    steps |= {"er_scaled": _scaled(model.encoder), "er_distances": _distances(model)}
    key = model.id or "id"
    segment, name = (f"segment_{n}" if n == key.lower() else n for n in ("segment", "name"))
    query = sqlglot.parse_one(
        f"""WITH {", ".join(f"{step} AS ({text})" for step, text in steps.items())}
            SELECT id AS {cells.name(key)},
                {_nearest(model, list(map(str, model.numbers)))} AS {segment},
                {_nearest(model, list(map(cells.literal, model.names)))} AS {name}
            FROM er_distances""",
        dialect="duckdb",
    )
    for found in list(query.find_all(exp.Table)):
        if found.name == PLACEHOLDER:
            found.replace(_table(table, dialect).as_(cells.TABLE, table=True))
    for cast in list(query.find_all(exp.Cast)) if dialect == "sqlite" else []:
        if cast.is_type("date"):  # else a time with an offset moves to its day in UTC
            cast.set("this", exp.func("substr", cast.this, 1, len("2026-12-31")))
    for step in query.find_all(exp.CTE):
        if dialect in INLINING and step.alias in REUSED:
            step.set("materialized", True)
    for identifier in query.find_all(exp.Identifier):  # some of our own names are keywords
        if identifier.name in lines.OWN_NAMES:
            identifier.set("quoted", True)
    return query.sql(dialect, pretty=True)
