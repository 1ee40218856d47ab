"""Every customer's features at the end of each month or quarter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data import database
from elbowroom.data.database import Connection
from elbowroom.data.lines import categories, counting, measures, sums, window
from elbowroom.data.parts import Part, feature_column
from elbowroom.data.plan import Load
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
    """Sum the lines to one small row for each occasion, since they are read many times."""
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
        features = measures.Features(names, job.known.slots, job.source)
        for last in job.work.progress(ends, "history", len(ends)):
            found = window.ending(last, lines, span)
            days, person = sums.days_of(found, job.known), {"person": "person"}
            summed = features.as_of("occasions", days, "person", person)
            query = f"FROM people JOIN ({summed}) USING (person) ORDER BY person"
            for batch in db.batches(query, PART_ROWS):
                values = [batch[feature_column(j)].to_numpy() for j in range(len(names))]
                yield Snapshot(found, batch["id"], np.array(values).T, batch["value"].to_numpy())
