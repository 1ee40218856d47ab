"""Every customer's features at the end of each month or quarter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data import database
from elbowroom.data.context import Load
from elbowroom.data.database import Connection
from elbowroom.data.lines import categories, counting, measures, sums, window
from elbowroom.data.parts import Part
from elbowroom.errors import UserError
from elbowroom.read.source import PART_ROWS


@dataclass(frozen=True)
class Snapshot:
    """Some of the customers, as of one day."""

    window: window.Window
    ids: pa.Array
    features: Array
    value: Array


def _compact(db: Connection, by_category: bool) -> None:
    """One row for each occasion, with numbers for its names: it is summed many times."""
    db.rows(
        """CREATE TEMP TABLE people AS SELECT who AS key, max(id) AS id,
               (row_number() OVER (ORDER BY min(position)))::INT AS person
           FROM counted GROUP BY 1"""
    )
    db.rows(
        f"""CREATE TEMP TABLE occasions AS
            SELECT person, hash(occasion) AS occasion, visit, seen, booked,
                   {"slot" if by_category else "0"}::UTINYINT AS slot, sum(units)::BIGINT AS units
            FROM counted JOIN people ON who = key
                 {sums.WITH_SLOTS if by_category else ""}
            GROUP BY ALL"""
    )


def snapshots(parts: list[Part], job: Load, every: window.Every) -> Iterator[Snapshot]:
    lines, names = job.data.lines, job.data.features
    assert lines and job.known
    with database.connect(job.work.scratch, lines=[part.path for part in parts]) as db:
        span = counting.count(db, parts, lines, job).span
        assert span
        if not (ends := window.ends(span, every)):
            whole = window.Window(span.first, span.last)
            raise UserError(
                f"{job.source} has lines from {whole}, where no {every} ends. Add more."
            )
        by_category = any(measures.category_of(name, job.known.slots) for name in names)
        if by_category:
            categories.choose(db, [], None, job.known)
        _compact(db, by_category)
        for last in job.work.progress(ends, "history", len(ends)):
            found = window.ending(last, lines, span)
            days = sums.days_of(found, job.known)
            totals = sums.chosen(
                measures.every(job.known.slots, days), names, job.source, "the model"
            )
            columns = ", ".join(f"({total})::DOUBLE" for total in [measures.spent(days), *totals])
            query = f"""SELECT id, sums.* EXCLUDE (person) FROM people JOIN (
                    SELECT person, {columns} FROM occasions WHERE booked <= {last} GROUP BY person
                ) AS sums USING (person) ORDER BY person"""
            for batch in db.batches(query, PART_ROWS):
                value, *features = (column.to_numpy() for column in batch.columns[1:])
                yield Snapshot(found, batch["id"], np.array(features).T, value)
