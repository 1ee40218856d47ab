"""`elbowroom moves`: who moved, came and went since the baseline."""

import argparse
from itertools import chain
from pathlib import Path

import pyarrow as pa

from elbowroom.project import params
from elbowroom.project import paths
from elbowroom.project.repository import check_out, current_results
from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.export import export
from elbowroom.display import table
from elbowroom.errors import UserError, counted, quoted
from elbowroom.storage import scratch
from elbowroom.read.source import PART_ROWS
from elbowroom.project import baseline
from elbowroom.history.comparison import list_today, same_ids
from elbowroom.history.changes import title


def run(arguments: argparse.Namespace) -> None:
    out, pinned = arguments.out, baseline.current()
    check_out(out, Path(params.read().data.path))
    if not pinned:
        raise UserError("There is no baseline to compare with. Make one with `elbowroom pin`.")
    old = pinned.model()
    with current_results() as (_, model), scratch("moves") as spill:
        if not (old.id and model.id):
            raise UserError(
                f"{'This run' if old.id else 'The baseline'} has no data.id, and row numbers "
                "are not identities. Set data.id, run `dvc repro`, and pin again."
            )
        today = (
            Dataset.open(paths.CUSTOMERS).spread().map(list_today, paths.LABELS.absolute(), spill)
        )
        with database.connect(spill, earlier=[pinned.customers], today=today) as db:
            db.rows(
                f"""CREATE VIEW moves AS
                    SELECT coalesce(today.id, earlier.id) AS id, earlier.segment AS "before",
                           ({model.numbers})[today.segment + 1] AS "after"
                    FROM earlier FULL JOIN today
                    ON {database.SAME_ID.format("earlier.id")} = trim(today.id)"""
            )
            counts = {
                (a, b): n
                for a, b, n in db.rows('SELECT "before", "after", count(*) FROM moves GROUP BY ALL')
            }
            query = 'SELECT * FROM moves WHERE "before" IS DISTINCT FROM "after" ORDER BY id'
            reader = db.batches(query, PART_ROWS)
            export(out, chain([pa.RecordBatch.from_pylist([], reader.schema)], reader))

    def label(number: int | None, absent: str) -> str:
        return absent if number is None else title(number, pinned.name(number))

    rows, columns = [*sorted(old.numbers), None], [*sorted(model.numbers), None]
    body = [[label(a, "came"), *(f"{counts.get((a, b), 0):,}" for b in columns)] for a in rows]
    print(table(["from \\ to", *(label(b, "went") for b in columns)], body))
    if not same_ids(old.id, model.id):
        print(
            f"Warning: this holds only if {quoted(model.id)} has the same ids as the "
            f"baseline's {quoted(old.id)}."
        )
    listed = sum(count for (before, after), count in counts.items() if before != after)
    print(f"Listed {counted(listed, 'customer')} in {out}.")
