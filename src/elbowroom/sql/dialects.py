"""What SQLGlot does not translate. Each template is DuckDB's SQL around the cell `{0}`."""

from dataclasses import dataclass

from elbowroom.errors import UserError, quoted

_NUMBER = "^-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE](-[0-9]+|[+]?[0-9][0-9]?))?$"


@dataclass(frozen=True)
class Dialect:
    name: str
    is_number: str = f"regexp_matches({{0}}, '{_NUMBER}')"
    row_number: str = "row_number() OVER ()"
    type_of: str = "typeof({0})"
    composed: str | None = None  # text in Unicode's composed form
    by_bytes: str = "{0}"  # text that sorts as it does in `load`
    in_zone: str | None = "CAST({0} AS TIMESTAMPTZ) AT TIME ZONE {1}"
    inlines: bool = False  # it would work a step out anew for each use of its columns
    most_columns: int | None = None
    most_characters: int | None = None  # in a view


DIALECTS = [
    Dialect("duckdb", composed="nfc_normalize({0})"),
    Dialect(
        "postgres",
        type_of="pg_typeof({0})",
        composed="normalize({0})",
        by_bytes='{0} COLLATE "C"',
        inlines=True,
        most_columns=1600,
    ),
    Dialect(
        "sqlite",
        is_number="CAST({0} AS DOUBLE) = {0}",
        in_zone=None,
        inlines=True,
        most_columns=2000,
    ),
    Dialect("bigquery", composed="normalize({0})", most_characters=256_000),
    Dialect("snowflake", type_of="system$typeof({0})", row_number="row_number() OVER (ORDER BY 0)"),
]


def named(name: str) -> Dialect:
    key = name.lower().replace("postgresql", "postgres")
    for dialect in DIALECTS:
        if dialect.name == key:
            return dialect
    known = ", ".join(dialect.name for dialect in DIALECTS)
    raise UserError(f"{quoted(name)} is no known dialect. Use one of: {known}.")
