"""Rows that stand in several files. Exports overlap, and get downloaded twice."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data.parts import Part, locate_row
from elbowroom.errors import UserError
from elbowroom.read.dates import without_times
from elbowroom.read.kinds import kind_of
from elbowroom.read.source import Source

LOADER = r"(?i)^_|(^|[ _])(batch|etl|export|file(name)?|load|run|sync)(ed)?([ _]|$)"
FEWEST_ALIKE, MOST_ALIKE = 10, 0.8  # lines, and their share of those on their days

# A spreadsheet saves 2.50 as 2.5, and 09:05:00 as 9:05.
TEXT = """CASE WHEN contains({0}, '.') THEN rtrim(rtrim({0}, '0'), '.')
    ELSE coalesce({0}, '') END"""
CLOCK = """CASE WHEN contains({0}, ':') THEN ltrim(substr({0}, strpos({0}, ':') - 2, 5), ' T0:')
    ELSE '' END"""


def about_the_export(source: Source, date_index: int | None) -> set[int]:
    """Find the columns in which two exports of one row may differ.

    They number a file's rows, or are a loader's own, such as `batch_id`. Beside a line's date, so
    may those with other dates: of the export, of loading, or of a later shipment.
    """
    found, head = set[int](), source.head
    if not head or len(head.rows) == 1:
        return found
    for index, name in enumerate(source.columns[: source.own_columns]):
        cells = head.text(index)
        listed = cells.to_pylist()
        counts = any(listed == [str(n + start) for n in range(len(cells))] for start in (0, 1))
        if counts or re.search(LOADER, source.headers[index]):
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


def _refuse_doubtful(parts: list[Part], doubtful: list[Array]) -> None:
    """Refuse a file if most lines of some days nearly stand in another: that is no chance."""
    days, chosen = np.concatenate([part.column("day") for part in parts]), np.concatenate(doubtful)
    on_those_days = np.count_nonzero(np.isin(days, np.unique(days[chosen])))
    if chosen.sum() >= max(FEWEST_ALIKE, MOST_ALIKE * on_those_days):
        part, at = locate_row(parts, int(chosen.argmax()) + 1)
        raise UserError(
            f"{part.file}, row {part.column('row')[at]} and {chosen.sum() - 1:,} more: a later "
            "file has the same customers, dates and amounts, but differs in another column. If "
            "that column is about the export, remove it. If it tells shops or products apart, "
            "join their files in one."
        )


def exported_again(parts: list[Part], hashes: list[Array], are_dated: bool) -> list[Array]:
    """Say for each part which rows a later file gives too, from the rows' two hashes."""
    files = [part.file for part in parts]
    alike = in_a_later_file(files, [own[0] for own in hashes])
    if not any(rows.any() for rows in alike):
        return alike
    again = in_a_later_file(files, [own[1] for own in hashes])
    for _, indexes in groupby(range(len(parts)), files.__getitem__):
        own = list(indexes)
        doubtful = [alike[i] & ~again[i] for i in own]
        if are_dated and any(rows.any() for rows in doubtful):
            _refuse_doubtful([parts[i] for i in own], doubtful)
    return again
