"""`elbowroom moves`: who moved, came and went since the baseline."""

import argparse
from itertools import chain
from pathlib import Path

import pyarrow as pa

from elbowroom.data import database
from elbowroom.data.export import export
from elbowroom.display import table
from elbowroom.errors import UserError, counted, quoted
from elbowroom.history.changes import title
from elbowroom.history.comparison import list_today, same_ids
from elbowroom.project import baseline, params
from elbowroom.project.commands.options import check_out
from elbowroom.project.paths import Project
from elbowroom.project.repository import current_results
from elbowroom.project.results import open_dataset
from elbowroom.read.source import PART_ROWS


def run(arguments: argparse.Namespace) -> None:
    project = Project(Path())
    out, pinned = arguments.out, baseline.current(project)
    check_out(project, out, Path(params.read(project.params).data.path))
    if not pinned:
        raise UserError("There is no baseline to compare with. Make one with `elbowroom pin`.")
    old = pinned.model
    with current_results(project) as (_, model), project.workspace("moves") as work:
        if not (old.id and model.id):
            raise UserError(
                f"{'This run' if old.id else 'The baseline'} has no data.id, and row numbers "
                "are not identities. Set data.id, run `dvc repro`, and pin again."
            )
        today = work.spread(open_dataset(project).parts).map(
            list_today, project.labels.absolute(), work.folder()
        )
        with database.connect(work.scratch, earlier=[pinned.customers], today=today) as db:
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
