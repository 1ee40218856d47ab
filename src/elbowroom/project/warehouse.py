"""Taking a snapshot of a query, which is DVC's job."""

import os
import re
import sys
from datetime import date
from getpass import getpass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from elbowroom.errors import UserError
from elbowroom.project import repository, requirements
from elbowroom.project.paths import Project

CONNECTION = "warehouse"
SNAPSHOT = "customers.csv"
IN_A_FILE = ("sqlite", "duckdb")
POSTGRES_DRIVERS = ("psycopg", "psycopg2", "pg8000")
TRIED_ROWS = 1000
KEPT_BY_PANDAS = (str, float, bool, date, bytes)  # it rounds others to floats, beside a NULL
DRIVERS = {
    "postgresql+psycopg": "psycopg[binary]",
    "duckdb": "duckdb-engine",
    "bigquery": "sqlalchemy-bigquery",
    "snowflake": "snowflake-sqlalchemy",
    "mysql": "mysqlclient",
}


def _engine(url: str) -> Any:
    """Make an engine, which loads the driver and connects to nothing."""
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
    if parsed.drivername == "postgresql":  # whose default driver differs between versions
        driver = next(filter(find_spec, POSTGRES_DRIVERS), POSTGRES_DRIVERS[0])
        parsed = parsed.set(drivername=f"postgresql+{driver}")
    if parsed.get_backend_name() in IN_A_FILE and Path(parsed.database or "").is_file():
        # DVC runs the query from the project's folder.
        parsed = parsed.set(database=str(Path(parsed.database or "").resolve()))
    try:
        return create_engine(parsed)
    except (ImportError, NoSuchModuleError) as error:
        package = DRIVERS.get(parsed.drivername) or getattr(error, "name", None)
        remedy = f'Run: pip install "{package}"' if package else "Install its SQLAlchemy dialect."
        raise UserError(f"There is no driver for {parsed.drivername}. {remedy}") from None


def url_of(given: str | None) -> str:
    """Take the URL from --db, or from places that a shell's history does not keep."""
    url = given or os.environ.get("ELBOWROOM_DB")
    if not url and sys.stdin and sys.stdin.isatty():
        url = getpass("The database's URL (not shown): ")
    if not url:
        raise UserError("--sql needs a database. Set ELBOWROOM_DB to its URL, or give --db.")
    return re.sub("^postgres://", "postgresql://", url.strip())  # as hosting services write it


def _exact(engine: Any, query: str) -> str:
    """Cast the query's whole numbers and decimals to text, so that DVC rounds no id."""
    from sqlalchemy import Text, cast, column

    query = query.strip().rstrip(";")
    with engine.connect() as connection:
        # DVC hands the query to the driver, and some drivers take % for a parameter.
        is_percent_style = engine.dialect.paramstyle in ("format", "pyformat")
        doubles = is_percent_style and connection.exec_driver_sql("SELECT '%%'").scalar() == "%"
        query = query.replace("%", "%%") if doubles else query
        result = connection.execution_options(stream_results=True).exec_driver_sql(query)
        names, rows = list(result.keys()), result.fetchmany(TRIED_ROWS)
    kept = [any(isinstance(row[j], KEPT_BY_PANDAS) for row in rows) for j in range(len(names))]
    if all(kept) or len(set(names)) < len(names):
        return query
    columns = []
    for name, is_kept in zip(names, kept, strict=True):
        own = str(column(name, Text).compile(engine))
        text = str(cast(column(name), Text).compile(engine))
        columns.append(own if is_kept else f"{text} AS {own}")
    selected = ", ".join(columns) if doubles else ", ".join(columns).replace("%%", "%")
    return f"SELECT {selected} FROM (\n{query}\n) AS snapshot"


def _packages(engine: Any) -> list[str]:
    """Give those that `dvc update` needs: SQLAlchemy, the dialect and the driver."""
    modules = ["sqlalchemy", type(engine.dialect).__module__, engine.dialect.loaded_dbapi.__name__]
    modules += [f"{modules[-1]}_binary"]
    owners = metadata.packages_distributions()
    return sorted({name for module in modules for name in owners.get(module.split(".")[0], [])})


def _failure(reason: str, password: str | None) -> UserError:
    reason = " ".join(reason.split("(Background")[0].split())
    reason = reason.replace(password, "***") if password else reason
    return UserError(
        f"The query failed: {reason[:300]}\n"
        "Check the query, the address and the login, and that the database is reachable."
    )


def snapshot(project: Project, url: str, query: str) -> Path:
    """The URL goes to .dvc/config.local, which git ignores and only its owner can read."""
    engine, path = _engine(url), project.raw / SNAPSHOT
    from sqlalchemy.exc import SQLAlchemyError

    try:
        query = _exact(engine, query)
    except SQLAlchemyError as error:
        raise _failure(str(error), engine.url.password) from None
    finally:
        engine.dispose()
    path.parent.mkdir(parents=True, exist_ok=True)
    (project.root / ".dvc/config.local").touch(0o600)
    with repository.config(project, "local") as local:
        local["db"] = {CONNECTION: {"url": engine.url.render_as_string(hide_password=False)}}
    command = ["import-db", "--conn", CONNECTION, "--sql", query, "--out", project.relative(path)]
    done = repository.attempt(project, sys.executable, "-m", "dvc", *command)
    if done.returncode:
        raise _failure(done.stderr.rpartition("ERROR:")[2], engine.url.password)
    requirements.add(project.root, _packages(engine))
    return path
