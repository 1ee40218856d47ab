"""Taking a snapshot of a query, which is DVC's job."""

import sys
from importlib.util import find_spec
from pathlib import Path

from elbowroom.errors import UserError
from elbowroom.project import repository
from elbowroom.project.paths import Project

CONNECTION = "warehouse"
SNAPSHOT = "customers.csv"
DRIVERS = {
    "postgresql": "psycopg[binary]",
    "duckdb": "duckdb-engine",
    "bigquery": "sqlalchemy-bigquery",
    "snowflake": "snowflake-sqlalchemy",
    "mysql": "mysqlclient",
}


def _check(url: str) -> str | None:
    """Gives the password, so that no message repeats it."""
    if not find_spec("sqlalchemy"):
        raise UserError("DVC reads databases through SQLAlchemy. Run: pip install sqlalchemy")
    from sqlalchemy import create_engine, make_url
    from sqlalchemy.exc import ArgumentError, NoSuchModuleError

    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise UserError(
            "--db is no database URL. Use one like postgresql://user@host/name."
        ) from None
    try:
        create_engine(parsed)  # loads the driver, and connects to nothing
    except (ImportError, NoSuchModuleError) as error:
        package = DRIVERS.get(parsed.drivername) or getattr(error, "name", None)
        remedy = f'Run: pip install "{package}"' if package else "Install its SQLAlchemy dialect."
        raise UserError(f"There is no driver for {parsed.drivername}. {remedy}") from None
    return parsed.password


def snapshot(project: Project, url: str, query: str) -> Path:
    """The URL goes to .dvc/config.local, which git ignores."""
    password, path = _check(url), project.raw / SNAPSHOT
    path.parent.mkdir(parents=True, exist_ok=True)
    with repository.config(project, "local") as local:
        local["db"] = {CONNECTION: {"url": url}}
    command = ["import-db", "--conn", CONNECTION, "--sql", query, "--out", project.relative(path)]
    done = repository.attempt(project, sys.executable, "-m", "dvc", *command)
    if done.returncode:
        reason = " ".join(done.stderr.rpartition("ERROR:")[2].split("(Background")[0].split())[:300]
        reason = reason.replace(password, "***") if password else reason
        raise UserError(
            f"DVC could not run the query: {reason}\n"
            "Check that the database is reachable, then the address, the login and the query."
        )
    return path
