"""Finding the header under a title, and columns by their names."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from elbowroom.errors import UserError, quoted

HEAD_ROWS = 200  # the header is sought this far down
_NUMBER = re.compile(r"\W{0,4}\d[\d\s.,'’]*\W{0,4}")
_GAP = re.compile(r"(?i)\s*(#\w.*|n/?a|nan|null|none|-+)\s*$")


def key(name: str) -> str:
    """A name without what people change in passing: letter case, spacing, Unicode form."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def names(row: list[str]) -> list[str]:
    """A header's names. Two columns of one name become Name#1 and Name#2."""
    cells = [" ".join(cell.split()) for cell in row]
    counts, seen = Counter(map(key, cells)), Counter[str]()
    result = []
    for cell in cells:
        seen[key(cell)] += 1
        result.append(f"{cell}#{seen[key(cell)]}" if cell and counts[key(cell)] > 1 else cell)
    return result


def _by_shape(rows: list[list[str]]) -> int:
    """The first row about as full as the data, unless a better header stands right under it."""
    filled = {i: cells for i, row in enumerate(rows) if (cells := [c for c in row if c.strip()])}
    if not filled:
        return 0
    usual = sorted(map(len, filled.values()))[len(filled) * 3 // 4]
    wide = [i for i, cells in filled.items() if len(cells) >= max(0.6 * usual, min(usual, 2))]

    def names_in(i: int) -> int:
        return len({cell for cell in filled[i] if not is_number(cell) and not _GAP.match(cell)})

    for this, below in pairwise(wide):
        if not names_in(this) < names_in(below) == len(filled[below]) or below > 20:
            return this
    return wide[0]


def find(rows: list[list[str]], wanted: list[str]) -> tuple[int, int]:
    """The header's place among the first rows, and how many wanted names it has."""
    keys = {re.sub(r"#\d+$", "", key(name)) for name in wanted} | set(map(key, wanted))
    hits = [len(keys.intersection(map(key, row))) for row in rows] if keys else []
    if not any(hits):
        return _by_shape(rows), 0
    best = [i for i, count in enumerate(hits) if count == max(hits)]
    # A title may repeat a column's name; the header is the fuller row.
    return max(best, key=lambda i: sum(map(bool, rows[i]))), max(hits)


def locate(source: str, columns: list[str], wanted: dict[str, str]) -> dict[str, int]:
    """Each wanted column's place. `wanted` maps a name to the parameter that asks for it."""
    places = {key(column): i for i, column in enumerate(columns) if column}
    for name, parameter in wanted.items():
        if key(name) in places:
            continue
        if key(f"{name}#2") in places:
            raise UserError(
                f"{source} has two columns named {quoted(name)}. Rename one, or write "
                f"{quoted(name + '#1')} or {quoted(name + '#2')} in {parameter}."
            )
        present = [quoted(column) for column in columns if column]
        listed = ", ".join(present[:15] + ["…"] * (len(present) > 15))
        hint = "" if (listed + name).isascii() else " If the names look garbled, set data.encoding."
        raise UserError(
            f"{source} has no column {quoted(name)}. Correct the file or {parameter}. "
            f"Its columns are: {listed or 'none'}.{hint}"
        )
    return {name: places[key(name)] for name in wanted}
