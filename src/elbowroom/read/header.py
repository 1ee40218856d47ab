"""Finding the header under a title, and columns by their names."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

import pyarrow as pa

from elbowroom.errors import UserError, quoted
from elbowroom.read.cells import empty
from elbowroom.read.numbers import is_number

__all__ = ["HEAD_ROWS", "find", "is_number", "key", "locate", "names", "shape"]

HEAD_ROWS = 200  # the header is sought this far down
TITLE_ROWS = 20  # and a better one this far
FULL = 0.6  # of the usual row's cells: a row with fewer is a title
LISTED = 15


def key(name: str) -> str:
    """A name without what people change in passing: letter case, spacing, Unicode form."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def by_place(place: int) -> str:
    """What to call a column without a name."""
    return f"#{place + 1}"


def shape(cell: str) -> str:
    """A cell without its particulars: C017 and D4 are both a9."""
    return re.sub(r"\d([\d.,]*\d)?", "9", re.sub(r"[^\W\d]+", "a", cell.strip()))


def names(row: list[str]) -> list[str]:
    """A header's names. Two columns of one name become Name#1 and Name#2."""
    cells = [" ".join(cell.split()) for cell in row]
    counts, seen = Counter(map(key, cells)), Counter[str]()
    result = []
    for cell in cells:
        seen[key(cell)] += 1
        result.append(f"{cell}#{seen[key(cell)]}" if cell and counts[key(cell)] > 1 else cell)
    return result


def _names_in(row: list[str], below: list[str]) -> int:
    """How many different cells could name a column: no figures, and nothing like the next row."""
    blank = empty(pa.array(row, pa.string())).to_pylist()
    below = below + [""] * len(row)

    def could_name(j: int) -> bool:
        alike = "9" in shape(row[j]) and shape(row[j]) == shape(below[j])
        return not (blank[j] or alike or is_number(row[j]))

    return len({row[j] for j in range(len(row)) if could_name(j)})


def _by_shape(rows: list[list[str]]) -> int:
    """The first row about as full as the data, unless a better header stands right under it."""
    filled = {i: count for i, row in enumerate(rows) if (count := sum(map(_is_filled, row)))}
    if not filled:
        return 0
    usual = sorted(filled.values())[len(filled) * 3 // 4]
    wide = [i for i, count in filled.items() if count >= max(FULL * usual, min(usual, 2))]
    under = {this: rows[below] for this, below in pairwise(wide)}
    for this, below in pairwise(wide):
        here, there = (_names_in(rows[i], under.get(i, [])) for i in (this, below))
        if not here < there == filled[below] or below > TITLE_ROWS:
            return this
    return wide[0]


def _is_filled(cell: str) -> bool:
    return bool(cell.strip())


def find(rows: list[list[str]], wanted: list[str]) -> tuple[int, int]:
    """The header's place among the first rows, and how many wanted names it has."""
    keys = {re.sub(r"#\d+$", "", key(name)) for name in wanted} | set(map(key, wanted))
    keys.discard("")
    hits = [len(keys.intersection(map(key, row))) for row in rows] if keys else []
    if not any(hits):
        return _by_shape(rows), 0
    best = [i for i, count in enumerate(hits) if count == max(hits)]
    # A title may repeat a column's name; the header is the fuller row.
    return max(best, key=lambda i: sum(map(_is_filled, rows[i]))), max(hits)


def _absent(source: str, columns: list[str], name: str, parameter: str) -> UserError:
    if key(f"{name}#2") in map(key, columns):
        return UserError(
            f"{source} has two columns named {quoted(name)}. Rename one, or write "
            f"{quoted(name + '#1')} or {quoted(name + '#2')} in {parameter}."
        )
    present = [quoted(column) for column in columns if column]
    shown = ", ".join(present[:LISTED]) or "none"
    if len(present) > LISTED:
        shown += ", …"
    hint = (
        "" if "".join(present + [name]).isascii() else " If they look garbled, set data.encoding."
    )
    return UserError(
        f"{source} has no column {quoted(name)}. Correct the file or {parameter}. "
        f"Its columns are: {shown}.{hint}"
    )


def locate(source: str, columns: list[str], wanted: dict[str, str]) -> dict[str, int]:
    """Each wanted column's place. `wanted` maps a name to the parameter that asks for it."""
    places = {key(column or by_place(i)): i for i, column in enumerate(columns)}
    for name, parameter in wanted.items():
        if key(name) not in places:
            raise _absent(source, columns, name, parameter)
    return {name: places[key(name)] for name in wanted}
