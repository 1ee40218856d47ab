"""Exact work on a whole table at once, in DuckDB, which spills to disk."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from elbowroom.engine import threads
from elbowroom.errors import UserError

MEMORY = "768MB"
MOST_THREADS = 8  # each needs its share of the memory


@contextmanager
def connect(scratch: Path, **tables: list[Path]) -> Iterator[Any]:
    """A connection with a view for each list of Parquet files."""
    import duckdb

    config: dict[str, Any] = {
        "memory_limit": MEMORY,
        "threads": min(threads.count(), MOST_THREADS),
        "temp_directory": str(scratch / "spill"),
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            for name, files in tables.items():
                db.read_parquet(
                    [glob.escape(str(file)) for file in files], hive_partitioning=False
                ).create_view(name)
            yield db
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        reason = str(error).splitlines()[0]
        raise UserError(
            f"Cannot work in {scratch.parent}: {reason}. Free some disk space."
        ) from None


def first_repeat(db: Any) -> tuple[str, int] | None:
    """The earliest id of `customers` that stands more than once, and how many ids do."""
    found = db.execute(
        """SELECT trim(id), count(*) OVER () FROM customers
           WHERE hash(trim(id)) IN (
               SELECT hash(trim(id)) FROM customers GROUP BY 1 HAVING count(*) > 1)
           GROUP BY 1 HAVING count(*) > 1 ORDER BY min(row), 1 LIMIT 1"""
    ).fetchall()
    return found[0] if found else None


def nth_largest(db: Any, column: str, n: int) -> float:
    """The value of `customers` that has n others before it, from the top."""
    query = f"SELECT {column} FROM customers QUALIFY row_number() OVER (ORDER BY {column} DESC) = ?"
    return float(db.execute(query, [n + 1]).fetchall()[0][0])


def medians(db: Any, column: str, group: str = "0") -> dict[int, float]:
    """Each group's median in `customers`, by sorting: DuckDB's own median cannot spill."""
    rows = db.execute(
        f"""WITH cells AS NOT MATERIALIZED (
                SELECT {group} AS g, {column} AS v FROM customers WHERE NOT isnan({column})),
            sizes AS (SELECT g, count(*) AS n FROM cells GROUP BY g),
            ranked AS (SELECT g, v, row_number() OVER (PARTITION BY g ORDER BY v) AS r FROM cells)
            SELECT g, (min(v) + max(v)) / 2 FROM ranked JOIN sizes USING (g)
            WHERE r IN ((n + 1) // 2, (n + 2) // 2) GROUP BY g"""
    ).fetchall()
    return dict(rows)
