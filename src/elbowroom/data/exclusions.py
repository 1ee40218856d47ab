"""Judging the rows of all parts together, and listing those that are left out."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data import layout, overlap
from elbowroom.data.convert import Converted
from elbowroom.data.parts import Part, feature_column, stacked
from elbowroom.data.reconciliation import Reason

MOST_CELLS = 2**21  # that are searched for totals; a larger table is searched in fewer columns
MOST_COLUMNS = 24
WORDS = pa.array([reason.words for reason in Reason])


def _probed(converted: list[Converted]) -> Array:
    """Give the columns with the largest figures, which are the likeliest to be added up."""
    rows = sum(item.part.rows for item in converted)
    peaks = np.max([item.peaks for item in converted], axis=0)
    ranked = np.argsort(-peaks, kind="stable")[: np.count_nonzero(~np.isnan(peaks))]
    chosen = ranked[: np.clip(MOST_CELLS // rows, 1, MOST_COLUMNS)]
    return stacked([item.part for item in converted], [feature_column(j) for j in chosen]).T


def _once_across_files(
    converted: list[Converted], found: list[Array], are_dated: bool
) -> list[Array]:
    hashes = [item.fingerprints for item in converted if item.fingerprints is not None]
    if not hashes:
        return found
    again = overlap.exported_again([item.part for item in converted], hashes, are_dated)
    return [
        np.where(rows, Reason.IN_ANOTHER_FILE, why).astype(np.uint8) if rows.any() else why
        for rows, why in zip(again, found, strict=True)
    ]


def _of_one_file(converted: list[Converted], lines: bool) -> list[Array]:
    """Give the parts' reasons with the rows that sum up others."""
    found = [item.reasons for item in converted]
    marked = np.concatenate([item.marked for item in converted])
    # Prices repeat, so among lines a sum alone proves nothing.
    if np.isnan(converted[0].peaks).all() or (lines and not marked.any()):
        return found
    summaries = layout.summaries(_probed(converted), marked, need_marks=lines)
    by_part = np.split(summaries, np.cumsum([len(own) for own in found[:-1]]))
    return [np.where(new, new, own) for own, new in zip(found, by_part, strict=True)]


def reasons(converted: list[Converted], typed: bool, lines: Lines | None) -> list[Array]:
    """Say for each part why each row is left out. A bad cell in a row that stays is an error."""
    found = [item.reasons for item in converted]
    if not typed:
        files = groupby(converted, lambda item: item.part.file)
        found = [why for _, parts in files for why in _of_one_file(list(parts), bool(lines))]
    for item, why in zip(converted, found, strict=True):
        for at in sorted(item.complaints):
            if why[at] == Reason.UNREADABLE:
                raise item.complaints[at]
    return _once_across_files(converted, found, bool(lines and lines.date))


def listing(parts: list[Part], left_out: list[Array], source: str) -> Iterator[pa.RecordBatch]:
    """List `row` and `reason` for each row that is left out, and `file` if there are several."""
    several = any(part.file != source for part in parts)
    for number, (part, why) in enumerate(zip(parts, left_out, strict=True)):
        indices = np.flatnonzero(why)
        if len(indices) or not number:  # the first batch gives the header
            columns = {"row": part.column("row")[indices], "reason": WORDS.take(why[indices])}
            if several:
                columns["file"] = pa.repeat(part.file, len(indices))
            yield pa.record_batch(columns)
