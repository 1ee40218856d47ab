"""Reading a table's cells in SQL, by the rules in `read/` and what the model has learned."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, zip_longest

from sqlglot import exp

from elbowroom.config import ANY_VALUE
from elbowroom.data.fields import EMPTY, NO, YES, Category
from elbowroom.model.model import Model
from elbowroom.read import cells, currency, dates, numbers
from elbowroom.read.cells import literal
from elbowroom.read.kinds import Notation
from elbowroom.read.names import name_key
from elbowroom.sql.dialects import Dialect

Steps = dict[str, str]  # the SELECTs of a WITH clause, by name

TABLE = "input"  # the alias of the user's table; SQLite takes an unknown bare name for a text
SCALES = range(1, 11)  # decimals with which a NUMERIC column may spell a code
NESTED = 12  # calls within each other; SQLite's parser takes few
MOST_LETTERS = 144  # that are composed one by one, where a database cannot do it
GROUP = 50  # terms in one pair of brackets; a longer chain is too deep for a database
SAME = "{0}"


def name(text: str) -> str:
    return exp.to_identifier(text, quoted=True).sql("duckdb")


def joined(operator: str, terms: list[str]) -> str:
    groups = [f" {operator} ".join(terms[j : j + GROUP]) for j in range(0, len(terms), GROUP)]
    return groups[0] if len(groups) == 1 else joined(operator, [f"({group})" for group in groups])


def double(value: float) -> str:
    """DuckDB would take a number without an exponent for a decimal, and round it."""
    return repr(value) if "e" in repr(value) else f"{value!r}e0"


@dataclass(frozen=True)
class _Cell:
    first: str  # from the user's table
    then: list[str]  # a template for each further step, around the value before


class Reader:
    """Gathers the cells that a query needs. Each method names a column of `er_cells`."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.model, self.learned, self.dialect = model, model.learned, dialect
        self._cells: dict[str, _Cell] = {}
        self._names = (f"c{number}" for number in count())

    @property
    def width(self) -> int:
        return len(self._cells)

    def _notation(self, column: str) -> Notation:
        return self.learned.notations.get(column, Notation())

    def header(self, column: str) -> str:
        """Give the name in the user's table.

        Snowflake stores a plain lower-case name in upper case.
        """
        header = self._notation(column).header or column
        is_folded = self.dialect.name == "snowflake" and re.fullmatch(r"[a-z_][a-z0-9_$]*", header)
        return header.upper() if is_folded else header

    def _source(self, column: str) -> str:
        return f"{TABLE}.{name(self.header(column))}"

    def add(self, first: str, *then: str) -> str:
        self._cells[own := next(self._names)] = _Cell(first, list(then))
        return own

    def raw(self, column: str) -> str:
        return self.add(self._source(column))

    def _text(self, column: str, *then: str, names: bool = False) -> str:
        """Read a cell as trimmed text, with NULL where it is empty."""
        text = cells.trimmed_sql(f"CAST({self._source(column)} AS TEXT)")
        return self.add(
            text, f"CASE WHEN NOT {cells.empty_sql(SAME, names)} THEN {SAME} END", *then
        )

    def level(self, column: str, *then: str) -> str:
        return self._text(column, cells.without_decimals_sql(SAME), *then, names=True)

    def id_spelling(self, column: str, *then: str) -> str:
        whole = cells.without_decimals_sql(SAME)
        return self._text(column, whole, *then, names=not self.model.lines)

    def id_key(self, column: str) -> str:
        if composed := self.dialect.composed:
            return self.id_spelling(column, composed, cells.id_key_sql(SAME))
        # A letter with two accents goes before the letter with the first of them.
        parted = {unicodedata.normalize("NFD", letter): letter for letter in self.learned.letters}
        steps: list[str] = []
        for number, form in enumerate(sorted(parted, key=len, reverse=True)[:MOST_LETTERS]):
            inner = steps.pop() if number % NESTED else SAME
            steps.append(f"replace({inner}, {literal(form)}, {literal(parted[form])})")
        return self.id_spelling(column, *steps, cells.id_key_sql(SAME))

    def number(self, column: str, fill: float | None) -> str:
        """Read a cell as a number.

        It is NULL where the cell is no number, or is empty and has no `fill`.
        """
        text = f"CAST({self._source(column)} AS TEXT)"
        if self._notation(column).decimal == ",":
            # A column of a number type has a decimal point, whatever the file had.
            kind = f"lower(CAST({self.dialect.type_of.format(self._source(column))} AS TEXT))"
            is_text = f"{kind} LIKE '%char%' OR {kind} IN ('text', 'string')"
            swapped = f"replace(replace({text}, '.', ''), ',', '.')"
            text = f"CASE WHEN {is_text} THEN {swapped} ELSE {text} END"
        bare, signed = numbers.plain_sql(currency.code_of(self.learned.currency or ""))
        empty = "NULL" if fill is None else double(fill)
        return self.add(
            cells.trimmed_sql(text),
            f"CASE WHEN NOT {cells.empty_sql(SAME)} THEN {bare} END",
            signed,
            f"""CASE WHEN {SAME} IS NULL THEN {empty} WHEN {SAME} = '-' THEN 0
                WHEN {self.dialect.is_number} THEN CAST({SAME} AS DOUBLE) END""",
        )

    def is_filled(self, column: str, names: bool) -> str:
        return self._text(column, f"{SAME} IS NOT NULL", names=names)

    def day(self, column: str) -> str:
        """Read a cell as days since 1970, or NULL.

        A database would guess at 1/2/26, so that is NULL too.
        """
        notation, cell = self._notation(column), SAME
        if notation.zone and self.dialect.in_zone:
            local = self.dialect.in_zone.format(SAME, literal(notation.zone))
            has_offset = f"{SAME} LIKE '%:%+%' OR {SAME} LIKE '%:%-%' OR {SAME} LIKE '%:%Z'"
            cell = f"CASE WHEN {has_offset} THEN CAST({local} AS TEXT) ELSE {SAME} END"
        parted = f"replace(replace(substr({cell}, 1, 10), '/', '-'), '.', '-')"
        return self._text(column, parted, *dates.day_sql(notation.order))

    def is_date(self, column: str, day: str) -> str:
        """Whether the cell that `day` has read is a date, or empty."""
        return f"({day} IS NOT NULL OR NOT {self.is_filled(column, names=False)})"

    def _forms(self, levels: list[str]) -> str:
        """List the levels' spellings, which the database puts in lower case like the cells."""
        keys, forms = set(map(name_key, levels)), set[str]()
        for text in [*levels, *(s for s in self.learned.spellings if name_key(s) in keys)]:
            bare = re.sub(r"[\s_]", "", text)
            cased = [bare, bare.lower(), bare.upper(), bare.title(), bare.capitalize()]
            cased += [
                name_key(bare),
                bare.replace("i", "İ").upper(),
                bare.replace("I", "ı").lower(),
            ]
            for form in [bare.lower()] if bare.isascii() else cased:
                forms |= {unicodedata.normalize(kind, form) for kind in ("NFC", "NFD")}
            if re.fullmatch(r"-?[0-9]+\.[0-9]+", bare):
                padded = (f"{Decimal(bare):.{scale}f}" for scale in SCALES)
                forms |= {form for form in padded if Decimal(form) == Decimal(bare)}
        # SQLite stores true and false as 1 and 0.
        forms |= {digit for word, digit in (("true", "1"), ("false", "0")) if word in keys}
        spelled = (literal(f) if f.isascii() else f"lower({literal(f)})" for f in sorted(forms))
        return f"({', '.join(spelled)})"

    def _keyed(self, column: str, then: str) -> str:
        """Do as `name_key`, as far as a database can."""
        key = SAME
        for gap in " _\u00a0\t":
            key = f"replace({key}, '{gap}', '')"
        return self.level(column, f"lower({key})", then)

    def index(self, column: str, levels: list[list[str]]) -> str:
        """Give the index of the level with one of these spellings, or one past the last."""
        cell = f"coalesce({SAME}, {literal(EMPTY)})"
        cases = [f"WHEN {cell} IN {self._forms(own)} THEN {j}" for j, own in enumerate(levels)]
        return self._keyed(
            column, f"CASE {' '.join(cases)} ELSE {len(levels)} END" if cases else "0"
        )

    def index_of_level(self, field: Category) -> str:
        spellings = [[level] for level in field.levels]
        for j, level in enumerate(field.levels):
            if field.yes is not None and level != EMPTY:
                spellings[j] = [*YES, "1"] if j == field.yes else [*NO, "0"]
        return self.index(field.name, spellings)

    def has_value(self, column: str, values: list[str]) -> str:
        """Write SQL that is NULL where the cell is empty."""
        found = "TRUE" if ANY_VALUE in values else f"{SAME} IN {self._forms(values)}"
        return self._keyed(column, f"CASE WHEN {SAME} IS NOT NULL THEN {found} END")

    def is_in_currency(self) -> str:
        column, trained = self.learned.currency_column, self.learned.currency
        if not (column and trained):
            return "TRUE"
        same = self._forms([sign for sign in currency.SPELLINGS if currency.same(sign, trained)])
        return self._keyed(column, f"coalesce({SAME} IN {same}, TRUE)")

    def steps(self, table: str) -> Steps:
        """Give the steps of the query that read the cells, of which the last is `er_cells`."""
        columns = ", ".join(f"{cell.first} AS {own}" for own, cell in self._cells.items())
        selects = [f"SELECT {columns} FROM {table} AS {TABLE}"]
        for templates in zip_longest(*(cell.then for cell in self._cells.values())):
            pairs = zip(self._cells, templates, strict=True)
            changed = (
                f"{_around(own, template)} AS {own}" if template else own for own, template in pairs
            )
            selects.append(f"SELECT {', '.join(changed)} FROM er_read_{len(selects)}")
        *earlier, last = selects
        return {f"er_read_{n}": select for n, select in enumerate(earlier, 1)} | {"er_cells": last}


def _around(column: str, template: str) -> str:
    """A template may hold users' text, in which nothing is replaced."""
    return re.sub(r"('[^']*')|\{0\}", lambda found: found[1] or column, template)
