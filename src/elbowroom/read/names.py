"""Columns by their names."""

import re
import unicodedata
from collections import Counter

from elbowroom.errors import UserError, quoted

LISTED = 15


def name_key(name: str) -> str:
    """Give a name without what people change in passing: letter case, spacing, Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    # Turkish pairs İ with i and I with ı, so all four are one letter.
    return re.sub(r"[\s_]|(?<=i)\u0307", "", folded).replace("ı", "i")


def by_index(index: int) -> str:
    """Name a column that has no name."""
    return f"#{index + 1}"


def distinct(row: list[str]) -> list[str]:
    """Give a header's names. Two columns of one name become Name#1 and Name#2."""
    cells = [" ".join(cell.split()) for cell in row]
    counts, seen = Counter(map(name_key, cells)), Counter[str]()
    result = []
    for cell in cells:
        seen[name_key(cell)] += 1
        result.append(
            f"{cell}#{seen[name_key(cell)]}" if cell and counts[name_key(cell)] > 1 else cell
        )
    return result


def _absent(source: str, columns: list[str], name: str, parameter: str) -> UserError:
    if name_key(f"{name}#2") in map(name_key, columns):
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
    """Find each wanted column's index. `wanted` maps a name to the parameter that asks for it."""
    indices = {name_key(column or by_index(i)): i for i, column in enumerate(columns)}
    for name, parameter in wanted.items():
        if name_key(name) not in indices:
            raise _absent(source, columns, name, parameter)
    return {name: indices[name_key(name)] for name in wanted}
