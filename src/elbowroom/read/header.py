"""Finding the header under a title."""

import re
from itertools import pairwise

import pyarrow as pa

from elbowroom.read.cells import empty
from elbowroom.read.names import name_key
from elbowroom.read.numbers import is_number

HEAD_ROWS = 200  # the header is sought this far down
TITLE_ROWS = 20  # and a better one this far
FULL = 0.6  # of the usual row's cells: a row with fewer is a title


def shape(cell: str) -> str:
    """Give a cell without its particulars: C017 and D4 are both a9."""
    return re.sub(r"\d([\d.,]*\d)?", "9", re.sub(r"[^\W\d]+", "a", cell.strip()))


def _names_in(row: list[str], below: list[str]) -> int:
    """Count the different cells that could name a column: no figures, and unlike the next row."""
    blank = empty(pa.array(row, pa.string())).to_pylist()
    below = below + [""] * len(row)

    def could_name(j: int) -> bool:
        alike = "9" in shape(row[j]) and shape(row[j]) == shape(below[j])
        return not (blank[j] or alike or is_number(row[j]))

    return len({row[j] for j in range(len(row)) if could_name(j)})


def _by_shape(rows: list[list[str]]) -> int:
    """Find the first row as full as the data, unless a better header stands under it."""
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
    """Give the header's index among the first rows, and how many wanted names it has."""
    keys = {re.sub(r"#\d+$", "", name_key(name)) for name in wanted} | set(map(name_key, wanted))
    keys.discard("")
    hits = [len(keys.intersection(map(name_key, row))) for row in rows] if keys else []
    if not any(hits):
        return _by_shape(rows), 0
    best = [i for i, count in enumerate(hits) if count == max(hits)]
    # A title may repeat a column's name; the header is the fuller row.
    return max(best, key=lambda i: sum(map(_is_filled, rows[i]))), max(hits)
