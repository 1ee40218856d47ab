"""Rows that stand in several files. Exports overlap, and get downloaded twice."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data.parts import Part
from elbowroom.errors import UserError
from elbowroom.read.dates import without_times
from elbowroom.read.kinds import kind_of
from elbowroom.read.source import Source

FEWEST_ALIKE, MOST_ALIKE = 10, 0.8  # lines, and their share of those on their days

# A spreadsheet saves 2.50 as 2.5, and 09:05:00 as 9:05.
TEXT = """CASE WHEN contains({0}, '.') THEN rtrim(rtrim({0}, '0'), '.')
    ELSE coalesce({0}, '') END"""
CLOCK = """CASE WHEN contains({0}, ':') THEN ltrim(substr({0}, strpos({0}, ':') - 2, 5), ' T0:')
    ELSE '' END"""


def about_the_export(source: Source, date_index: int | None) -> set[int]:
    """Find the columns in which two exports of one row may differ.

    They number a file's rows, or are a loader's own, such as `_batch`. Beside a line's date, so
    may those with other dates: of the export, of loading, or of a later shipment.
    """
    found, head = set[int](), source.head
    if not head or len(head.rows) == 1:
        return found
    for index, name in enumerate(source.columns[: source.own_columns]):
        cells = head.text(index)
        listed = cells.to_pylist()
        counts = any(listed == [str(n + start) for n in range(len(cells))] for start in (0, 1))
        if counts or source.headers[index].startswith("_"):
            found.add(index)
        elif date_index is not None and kind_of(name, cells, describing=True) == "date":
            same_day = pc.equal(without_times(cells), without_times(head.text(date_index)))
            if same_day.true_count < len(cells):
                found.add(index)
    return found


def fingerprints(values: list[Any], dates: list[pa.Array], texts: list[pa.Array]) -> Array:
    """Hash each row from its cells as they were read, and its times of day.

    Below that stands a hash in which its other cells have a say too.
    """
    import duckdb

    cells = [(c, "{0}") for c in values] + [(c, CLOCK) for c in dates] + [(c, TEXT) for c in texts]
    table = pa.table({f"c{j}": column for j, (column, _) in enumerate(cells)})
    terms, read = [sql.format(f"c{j}") for j, (_, sql) in enumerate(cells)], len(values + dates)
    query = f"hash({', '.join(terms[:read])}) AS sale, hash({', '.join(['sale', *terms[read:]])})"
    with duckdb.cursor() as db:
        return np.array(db.from_arrow(table).select(query).to_arrow_table().columns)


def _repeated(keys: Array) -> Array:
    """Give the indexes of the keys that occur more than once."""
    ordered = np.sort(keys)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(repeated):
        return np.empty(0, np.intp)
    return np.flatnonzero(repeated.take(repeated.searchsorted(keys), mode="clip") == keys)


def _number_equal_rows(keys: Array) -> None:
    """Add to each key how many equal ones come before it."""
    rows = _repeated(keys)
    rows = rows[keys[rows].argsort()]
    earlier = np.arange(len(rows)) - keys[rows].searchsorted(keys[rows])
    keys[rows] += earlier.astype(np.uint64)


def in_a_later_file(files: Sequence[str], hashes: Sequence[Array]) -> list[Array]:
    """Say for each part which rows a later file gives too, from the parts' files and hashes.

    Equal rows of one file all count, so the second of them matches only another file's second.
    """
    keys, start = np.concatenate(hashes), 0
    for _, parts in groupby(zip(files, hashes, strict=True), key=lambda part: part[0]):
        own = keys[start : start + sum(len(rows) for _, rows in parts)]
        _number_equal_rows(own)
        start += len(own)
    again, backwards = np.zeros(len(keys), bool), _repeated(keys)[::-1]
    again[backwards] = True
    again[backwards[np.unique(keys[backwards], return_index=True)[1]]] = False
    return np.split(again, np.cumsum([len(part) for part in hashes[:-1]]))


def _fill_their_days(parts: list[Part], alike: list[Array]) -> bool:
    """Say whether a file's lines that another has too are most of those on their days."""
    days, chosen = np.concatenate([part.column("day") for part in parts]), np.concatenate(alike)
    on_those_days = np.count_nonzero(np.isin(days, np.unique(days[chosen])))
    return bool(chosen.sum() >= max(FEWEST_ALIKE, MOST_ALIKE * on_those_days))


def _refuse_twins(files: dict[str, list[int]], hashes: list[Array], file: str) -> None:
    def sales(name: str) -> Array:
        return np.sort(np.concatenate([hashes[i][0] for i in files[name]]))

    for other in files:
        if other != file and np.array_equal(sales(other), sales(file)):
            raise UserError(
                f"{file} and {other} hold the same customers, dates and amounts, but differ in "
                "other cells. If one repeats the other, remove it. If not, join them in one file."
            )


def exported_again(parts: list[Part], hashes: list[Array], are_dated: bool) -> list[Array]:
    """Say for each part which rows a later file gives too, from the rows' two hashes.

    No chance makes whole days of sales alike, so there the other cells have no say.
    """
    names = [part.file for part in parts]
    alike = in_a_later_file(names, [own[0] for own in hashes])
    if not any(rows.any() for rows in alike):
        return alike
    again = in_a_later_file(names, [own[1] for own in hashes])
    files = {name: list(own) for name, own in groupby(range(len(parts)), names.__getitem__)}
    for file, own in files.items():
        differ = are_dated and any((alike[i] != again[i]).any() for i in own)
        if differ and _fill_their_days([parts[i] for i in own], [alike[i] for i in own]):
            if all(alike[i].all() for i in own):
                _refuse_twins(files, hashes, file)
            for i in own:
                again[i] = alike[i]
    return again
