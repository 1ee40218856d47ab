"""Taking a snapshot of a query, which is DVC's job."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from elbowroom.errors import UserError
from elbowroom.project import repository
from elbowroom.project.paths import Project

CONNECTION = "warehouse"
SNAPSHOT = "customers.csv"
IN_A_FILE = ("sqlite", "duckdb")
DRIVERS = {
    "postgresql": "psycopg[binary]",
    "duckdb": "duckdb-engine",
    "bigquery": "sqlalchemy-bigquery",
    "snowflake": "snowflake-sqlalchemy",
    "mysql": "mysqlclient",
}


def _engine(url: str) -> Any:
    """It loads the driver, and connects to nothing."""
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
    if parsed.get_backend_name() in IN_A_FILE and Path(parsed.database or "").is_file():
        # DVC runs the query from the project's folder.
        parsed = parsed.set(database=str(Path(parsed.database or "").resolve()))
    try:
        return create_engine(parsed)
    except (ImportError, NoSuchModuleError) as error:
        package = DRIVERS.get(parsed.drivername) or getattr(error, "name", None)
        remedy = f'Run: pip install "{package}"' if package else "Install its SQLAlchemy dialect."
        raise UserError(f"There is no driver for {parsed.drivername}. {remedy}") from None


def snapshot(project: Project, url: str, query: str) -> Path:
    """The URL goes to .dvc/config.local, which git ignores."""
    url = re.sub("^postgres://", "postgresql://", url)  # as hosting services write it
    engine, path = _engine(url), project.raw / SNAPSHOT
    password = engine.url.password
    if engine.dialect.paramstyle in ("format", "pyformat"):
        query = query.replace("%", "%%")  # DVC hands it to the driver, which takes % for a blank
    path.parent.mkdir(parents=True, exist_ok=True)
    with repository.config(project, "local") as local:
        local["db"] = {CONNECTION: {"url": engine.url.render_as_string(hide_password=False)}}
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
