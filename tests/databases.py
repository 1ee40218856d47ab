"""Running a query over a table in real databases."""

import os
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

POSTGRES = os.environ.get("TEST_POSTGRES")
needs_postgres = pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL: see .ci/postgres")
DIALECTS = ["duckdb", "sqlite", pytest.param("postgres", marks=needs_postgres)]
TYPES = {"i": "bigint", "f": "double precision", "M": "timestamp", "b": "boolean"}


def to_postgres(db, name, table, kind="TEMP TABLE"):
    from psycopg.sql import SQL, Identifier

    columns = [
        SQL("{} " + TYPES.get(t.kind, "text")).format(Identifier(n))
        for n, t in table.dtypes.items()
    ]
    db.execute(SQL(f"CREATE {kind} {{}} ({{}})").format(Identifier(name), SQL(", ").join(columns)))
    with db.cursor().copy(SQL("COPY {} FROM STDIN (FORMAT csv)").format(Identifier(name))) as copy:
        copy.write(table.to_csv(header=False, index=False))


def run(dialect, query, table):
    """The table is called `customers`."""
    if dialect == "duckdb":
        with duckdb.connect() as db:
            db.register("customers", table)
            return db.sql(query).df()
    if dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as db:
            table.to_sql("customers", db, index=False)
            return pd.read_sql(query, db)
    import psycopg

    with psycopg.connect(POSTGRES) as db:
        to_postgres(db, "customers", table)
        cursor = db.execute(query)
        return pd.DataFrame(
            cursor.fetchall(), columns=[column.name for column in cursor.description]
        )


def agrees(result, table, dialect, scored=None, **options):
    """Those whom `score` leaves out have no segment."""
    found = run(dialect, result.to_sql("customers", dialect, **options), table).dropna(
        subset="segment"
    )
    scored = result.score(table, **options) if scored is None else scored
    ids = pd.to_numeric(found.iloc[:, 0]) if scored.id.dtype.kind == "i" else found.iloc[:, 0]
    ours = found.set_index(ids).loc[scored.id]
    assert len(found) == len(scored)
    assert (ours.segment.to_numpy() == scored.segment).all() and (
        ours.name.to_numpy() == scored.name
    ).all()
