"""`elbowroom moves`: who moved, came and went since the baseline, and who is at risk."""

import argparse
from itertools import chain
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from elbowroom import environment
from elbowroom.baseline import movements
from elbowroom.baseline.changes import Baseline, Movements, title
from elbowroom.baseline.comparison import same_ids
from elbowroom.config import Data
from elbowroom.data.dataset import Dataset, Request
from elbowroom.data.export import export
from elbowroom.data.loading import load
from elbowroom.display import number, table
from elbowroom.errors import UserError, counted, quoted
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline.modelling import compare
from elbowroom.pipeline.scoring import open_like
from elbowroom.project import baseline, params
from elbowroom.project.commands.options import check_out
from elbowroom.project.paths import Project
from elbowroom.project.repository import current_results
from elbowroom.project.stages import Saved
from elbowroom.read.source import PART_ROWS

MOVED = 'SELECT * FROM moves WHERE "before" IS DISTINCT FROM "after" ORDER BY id'


def _with_names(batch: pa.RecordBatch, pinned: Baseline, valued: bool) -> pa.RecordBatch:
    for place, side in enumerate(["before", "after"], 3):
        names = [None if n is None else pinned.name(n) for n in batch[side].to_pylist()]
        batch = batch.add_column(place, f"name_{side}", pa.array(names, pa.string()))
    return batch if valued else batch.drop_columns(["value_before", "value_after"])


def _shown(found: Movements, pinned: Baseline, numbers: list[int]) -> str:
    def label(segment: int | None, absent: str) -> str:
        return absent if segment is None else title(segment, pinned.name(segment))

    rows, columns = [*sorted(pinned.model.numbers), None], [*sorted(numbers), None]
    body = [[label(a, "came"), *(f"{found.between(a, b):,}" for b in columns)] for a in rows]
    said = [table(["from \\ to", *(label(b, "went") for b in columns)], body, left=1)]
    said += found.sentences() if found.in_both else []
    if found.at_risk and found.at_risk.largest:
        losses = [
            [loss.id, label(loss.before, ""), label(loss.after, "went")]
            + [number(loss.value_before), number(loss.value_after or 0)]
            for loss in found.at_risk.largest
        ]
        said.append(table(["at risk", "from", "to", "value before", "after"], losses, left=3))
    return "\n".join(said)


def _with_recent(days: int, model: Model, data: Data, work: Workspace) -> Dataset:
    """Read the lines again, for the spending of the last `days` and of as many before."""
    last_day = model.learned.last_day
    if not (model.lines and model.lines.amount and last_day):
        raise UserError("--days needs invoice lines with dates and amounts. Leave it out.")
    request = Request(known=model.learned, scoring=True, since=last_day - days)
    dataset = load(*open_like(model, data, work), request, work)
    if dataset.recent_days != days:
        raise UserError(f"--days must be from 1 to half of the days that {data.path} covers.")
    return dataset


def run(arguments: argparse.Namespace) -> None:
    project, out = Project(Path()), arguments.out
    data, pinned = params.read(project.params).data, baseline.current(project)
    check_out(project, out, *map(Path, data.inputs))
    if arguments.days is not None and not arguments.at_risk:
        raise UserError("--days belongs to --at-risk. Add that option.")
    if not pinned:
        raise UserError("There is no baseline to compare with. Make one with `elbowroom pin`.")
    old = pinned.model
    with current_results(project) as (_, model), project.workspace("moves") as work:
        if not (old.id and model.id):
            raise UserError(
                f"{'This run' if old.id else 'The baseline'} has no data.id, and row numbers "
                "are not identities. Set data.id, run `dvc repro`, and pin again."
            )
        dataset = Saved(project).dataset
        if arguments.days is not None:
            dataset = _with_recent(arguments.days, model, data, work)
        comparison = compare(pinned, dataset, data, model.k, project.labels, work)
        with movements.connect(comparison, model.numbers) as db:
            found = movements.add_up(db, dataset.recent_days)
            if arguments.at_risk and not found.at_risk:
                remedy = "Pin again." if dataset.value else "Set data.value, and pin again."
                raise UserError(f"--at-risk needs the same value in both runs. {remedy}")
            query = movements.AT_RISK if arguments.at_risk else MOVED
            listed = db.value(f"SELECT count(*) FROM ({query})")
            reader = db.batches(query, PART_ROWS)
            batches = chain([pa.RecordBatch.from_pylist([], reader.schema)], reader)
            export(out, (_with_names(batch, pinned, bool(dataset.value)) for batch in batches))
    shown = replace(found, at_risk=None) if environment.is_ci() else found
    print(_shown(shown, pinned, model.numbers), *comparison.unlike_values, sep="\n")
    if not found.in_both:
        print("Warning: the two runs share no id. Check that the ids are spelled as before.")
    elif not same_ids(old.id, model.id):
        print(
            f"Warning: this holds only if {quoted(model.id)} has the same ids as the "
            f"baseline's {quoted(old.id)}."
        )
    print(f"Listed {counted(listed, 'customer')} in {out}.")
