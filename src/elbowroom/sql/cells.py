"""Reading a table's cells in SQL, as `read/` and `data/` read a file's."""

import re
from decimal import Decimal

from sqlglot import exp

from elbowroom.config import ANY_VALUE
from elbowroom.data import period
from elbowroom.data.fields import EMPTY, NO, YES, Field
from elbowroom.read.figures import LARGEST
from elbowroom.read.names import name_key

TABLE = "input"  # the alias of the user's table; SQLite takes an unknown bare name for a text
SPACES = "' ' || chr(9) || chr(10) || chr(13) || chr(160)"
SCALES = range(1, 11)  # decimals with which a NUMERIC column may spell a code
BLANKS = "('', '-', 'NULL', 'null', '\\N', 'NaN', 'nan', 'N/A', 'n/a', '#N/A')"


def name(text: str) -> str:
    return exp.to_identifier(text, quoted=True).sql("duckdb")


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")


def cell(column: str) -> str:
    return f"{TABLE}.{name(column)}"


def text(column: str) -> str:
    """NULL where it is empty."""
    trimmed = f"trim(CAST({cell(column)} AS TEXT), {SPACES})"
    return f"CASE WHEN {trimmed} NOT IN {BLANKS} THEN {trimmed} END"


def number(column: str, fill: float | None) -> str:
    """NULL where `score` would refuse the cell."""
    value = cell(column)
    found = f"WHEN {value} BETWEEN -{LARGEST} AND {LARGEST} THEN CAST({value} AS DOUBLE)"
    if fill is not None:
        found += f" WHEN coalesce(lower(CAST({value} AS TEXT)), 'nan') = 'nan' THEN {fill!r}"
    return f"CASE {found} END"


def day(column: str) -> str:
    return f"DATE_DIFF('day', DATE '1970-01-01', CAST({cell(column)} AS DATE))"


def key(spelled: str) -> str:
    """As `name_key`, as far as a database goes."""
    return f"lower(replace(replace({spelled}, ' ', ''), '_', ''))"


def keys(spellings: list[str]) -> str:
    """Also as a database gives them that knows the small letters of ASCII only."""
    found = set()
    for spelling in spellings:
        bare = spelling.replace(" ", "").replace("_", "")
        found |= {name_key(spelling), bare.lower()}
        found |= {form.encode().lower().decode() for form in (bare, bare.upper(), bare.title())}
        if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", bare):
            padded = (f"{Decimal(bare):.{scale}f}" for scale in SCALES)
            found |= {form for form in padded if Decimal(form) == Decimal(bare)}
    return f"({', '.join(map(literal, sorted(found)))})"


def place(keyed: str, levels: list[list[str]]) -> str:
    """Of the level with one of these spellings, or else the place after the last."""
    cases = " ".join(f"WHEN {keyed} IN {keys(each)} THEN {j}" for j, each in enumerate(levels))
    return f"CASE {cases} ELSE {len(levels)} END" if levels else "0"


def level(keyed: str, field: Field) -> str:
    spellings = [[each] for each in field.levels]
    if field.yes is not None:
        for j, each in enumerate(field.levels):
            if each != EMPTY:
                spellings[j] = [*YES, "1"] if j == field.yes else [*NO, "0"]
    return place(f"coalesce({keyed}, {literal(EMPTY)})", spellings)


def having(values: dict[str, list[str]], silent: list[str]) -> str:
    """Whether a row has one of the values; NULL where all the `silent` columns are empty."""
    found = [
        f"{text(column)} IS NOT NULL" if ANY_VALUE in own else f"{key(text(column))} IN {keys(own)}"
        for column, own in values.items()
    ]
    said = " OR ".join(f"{text(column)} IS NOT NULL" for column in silent) or "FALSE"
    return f"CASE WHEN {' OR '.join(found)} THEN TRUE WHEN {said} THEN FALSE END"


def span(days: str) -> str:
    """As `period.of`: `earliest` and `latest` of a query's `day`, without dates that stray."""
    earlier = "ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
    return f"""SELECT min(day) AS earliest, coalesce(min(CASE
            WHEN gap > {period.LEAST_GAP} AND gap > {period.WIDER} * coalesce(widest, 0)
                AND total >= {period.LEAST_LINES} AND (beyond = 1 OR beyond <= {period.FEW} * total)
            THEN day - gap END), max(day)) AS latest
        FROM (SELECT day, gap, beyond, total, max(gap) OVER ({earlier}) AS widest
            FROM (SELECT day, day - lag(day) OVER (ORDER BY day) AS gap,
                    sum(count(*)) OVER (ORDER BY day DESC) AS beyond, sum(count(*)) OVER () AS total
                FROM ({days}) AS dated WHERE day BETWEEN {period.EARLIEST} AND {period.LATEST}
                GROUP BY day) AS days) AS gaps"""


def is_in_currency(column: str | None, code: str | None) -> str:
    if not (column and code):
        return "TRUE"
    return f"coalesce(upper({text(column)}), {literal(code)}) = {literal(code)}"
