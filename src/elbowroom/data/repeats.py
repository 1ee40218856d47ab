"""Ids that stand more than once in a table of customers."""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data import database
from elbowroom.data.parts import Part, locate_row
from elbowroom.errors import UserError, counted, quoted

KEY = database.id_key("id")
# Only the ids whose hash repeats are grouped, which spares a large table's memory.
SUSPECTS = f"""SELECT *, {KEY} AS who FROM customers WHERE hash({KEY}) IN (
    SELECT hash({KEY}) FROM customers GROUP BY 1 HAVING count(*) > 1)"""


def _refusal(
    source: str, parts: list[Part], column: str, clashes: list[tuple[str, list[int]]]
) -> UserError:
    places = []
    name, positions = clashes[0]
    for part, at in (locate_row(parts, position) for position in positions):
        where = "" if part.file == source else f" of {part.file}"
        places.append(f"row {part.column('row')[at]}{where}")
    return UserError(
        f"{source}, {' and '.join(places)}, column {quoted(column)}: the id {quoted(name)} is "
        f"repeated with other figures ({counted(len(clashes), 'id')} in all). Keep one row for "
        "each customer or, if the rows are invoice lines, set data.lines."
    )


def identical_rows(db: database.Connection, source: str, parts: list[Part], column: str) -> Array:
    """The positions of rows that repeat a customer's earlier row. Any other repeat is an error.

    The view `customers` holds the rows that count, and `parts` all the rows that were read.
    """
    db.rows(f"CREATE TEMP TABLE suspects AS {SUSPECTS}")
    if not db.value("SELECT count(*) FROM suspects"):
        return np.empty(0, int)
    db.rows(
        """CREATE TEMP TABLE firsts AS SELECT * EXCLUDE (row, id, position), min(id) AS id,
               min(position) AS position FROM suspects GROUP BY ALL"""
    )
    clashes = db.rows(
        """SELECT min(id), min(position, 2) AS positions FROM firsts
           GROUP BY who HAVING count(*) > 1 ORDER BY positions"""
    )
    if clashes:
        raise _refusal(source, parts, column, clashes)
    again = db.rows("SELECT position FROM suspects ANTI JOIN firsts USING (position)")
    return np.array(again, int).ravel()
