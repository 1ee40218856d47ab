"""Exact work on a whole table at once, in DuckDB, which spills to disk."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from elbowroom.errors import UserError
from elbowroom.parallel import threads
from elbowroom.read.cells import id_key_sql, trimmed_sql

MEMORY = "768MB"
MOST_THREADS = 8  # each needs its share of the memory


class Connection:
    """A connection that opens at the first query, since importing DuckDB is much of a small job."""

    def __init__(self, scratch: Path, tables: dict[str, list[Path]]) -> None:
        self.scratch, self.tables = scratch, tables

    @cached_property
    def _db(self) -> Any:
        import duckdb

        config: dict[str, Any] = {
            "memory_limit": MEMORY,
            "threads": min(threads.count(), MOST_THREADS),
            "temp_directory": str(self.scratch / "spill"),
            "autoinstall_known_extensions": False,
        }
        db = duckdb.connect(config=config)
        db.execute("SET enable_progress_bar = false")
        for name, files in self.tables.items():
            patterns = [glob.escape(str(file)) for file in files]
            db.read_parquet(patterns, hive_partitioning=False).create_view(name)
        return db

    def rows(self, query: str, *values: Any) -> list[Any]:
        return list(self._db.execute(query, values).fetchall())

    def value(self, query: str, *values: Any) -> Any:
        return self.rows(query, *values)[0][0]

    def batches(self, query: str, rows: int) -> Any:
        return self._db.sql(query).to_arrow_reader(rows)

    def register(self, name: str, table: Any) -> None:
        self._db.register(name, table)

    def explain(self, error: Exception) -> UserError | None:
        import duckdb

        reason = str(error).partition("\n")[0]
        if isinstance(error, duckdb.IOException) or "temp_directory" in str(error):
            return UserError(
                f"Cannot work in {self.scratch.parent}: {reason}. Free some disk space."
            )
        if isinstance(error, duckdb.OutOfMemoryException):
            return UserError(f"{reason}. Close other programs, or set ELBOWROOM_THREADS=1.")
        return None

    def close(self) -> None:
        if "_db" in vars(self):
            self._db.close()


@contextmanager
def connect(scratch: Path, **tables: list[Path]) -> Iterator[Connection]:
    """Give a connection with a view for each list of Parquet files."""
    db = Connection(scratch, tables)
    try:
        yield db
    except UserError:
        raise
    except Exception as error:
        if explained := db.explain(error):
            raise explained from None
        raise
    finally:
        db.close()


def id_key(column: str) -> str:
    """Give the SQL for what an id is compared by."""
    return id_key_sql(f"nfc_normalize({trimmed_sql(column)})")


def nth_largest(db: Connection, column: str, n: int) -> float:
    """Give the value of `customers` that has n others before it, from the top."""
    query = f"SELECT {column} FROM customers QUALIFY row_number() OVER (ORDER BY {column} DESC) = ?"
    return float(db.value(query, n + 1))


def median(db: Connection, column: str) -> float | None:
    """Give a median of the view `customers`.

    It sorts, as DuckDB's own median cannot spill to disk.
    """
    found: float | None = db.value(
        f"""WITH cells AS NOT MATERIALIZED (
                SELECT {column} AS v FROM customers WHERE NOT isnan({column})),
            size AS (SELECT count(*) AS n FROM cells),
            ranked AS (SELECT v, row_number() OVER (ORDER BY v) AS r FROM cells)
            SELECT (min(v) + max(v)) / 2 FROM ranked, size
            WHERE r IN ((n + 1) // 2, (n + 2) // 2)"""
    )
    return found
