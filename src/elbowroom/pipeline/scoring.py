"""Assigning other customers with a saved model."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Config, Data
from elbowroom.data.dataset import Dataset, Request
from elbowroom.data.export import are_whole
from elbowroom.data.loading import load, open_table
from elbowroom.data.parts import Part, feature_column
from elbowroom.features.blocks import sample_of
from elbowroom.features.guide import score as guide_score
from elbowroom.model import drift
from elbowroom.model.assign import BORDERLINE, assign
from elbowroom.model.model import Model
from elbowroom.model.records import Outcomes
from elbowroom.overrides import Overrides
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.dates import date_of
from elbowroom.read.names import name_key
from elbowroom.read.source import Source


def open_like(
    model: Model, data: Data, work: Workspace, valued: bool = False
) -> tuple[Source, Data]:
    """Give the file that `data` names, and the parameters under which the model's own was read."""
    data = replace(
        data,
        id=model.id,
        features=model.encoder.names,
        describe=[],
        outcome=None,
        value=model.learned.value if valued else [],
        missing=model.missing,
        lines=model.lines,
    )
    return open_table(data, work, sparing=True), data


def read_like(
    model: Model, data: Data, work: Workspace, as_of: date | None = None, valued: bool = False
) -> Dataset:
    model.check_as_of(as_of)
    request = Request(known=model.learned, scoring=True, as_of=as_of)
    return load(*open_like(model, data, work, valued), request, work)


def _scored(part: Part, model: Model) -> pa.RecordBatch:
    assigned = assign(part.values(), model.encoder, model.centres, part)
    numbers = np.array(model.numbers)
    runners_up = numbers[assigned.runners_up] if model.k > 1 else pa.nulls(part.rows, pa.int64())
    return pa.record_batch(
        {
            "id": part.ids(),
            "segment": numbers[assigned.labels],
            "name": pa.array(model.names).take(assigned.labels),
            "distance": assigned.distance.round(6),
            "runner_up": runners_up,
            "borderline": assigned.closeness >= BORDERLINE,
        }
    )


def drift_of(model: Model, dataset: Dataset, work: Workspace) -> list[drift.Finding]:
    """List the ways in which the customers differ from the training data."""
    sample = sample_of(dataset, drift.SAMPLE, work)
    distance = assign(sample.rows, model.encoder, model.centres).distance
    return drift.findings(model.profile, dataset.fields, sample, distance, dataset.rows)


def _drift_warning(findings: list[drift.Finding]) -> str | None:
    if not findings:
        return None
    return "\n".join(
        [
            "Drift: these customers no longer look like the training data.",
            *(f"  {finding.text}" for finding in findings),
            "Check the file's units and period. If the change is real, refit on current data.",
        ]
    )


def _expected(model: Model, outcomes: Outcomes, part: Part) -> Array:
    """Give each customer's likely outcome: by the guide's score, or else that of the segment."""
    values = part.values()
    if guide := model.encoder.guide:
        return guide.expected.of(guide_score(guide.effects, values)).round(6)
    clusters = assign(values, model.encoder, model.centres).labels
    means = np.array([own and own.value for own in outcomes.means], float)
    return means.take(clusters).round(6)


def _full(
    scores: Iterator[pa.RecordBatch], model: Model, dataset: Dataset, today: date
) -> Iterator[pa.RecordBatch]:
    """Give the columns of `score --full`. `today` dates the scores of a table that has no dates."""
    whole = not dataset.text_ids and all(are_whole(part.ids()) for part in dataset.parts)
    last_day = dataset.learned.last_day
    for part, scored in zip(dataset.parts, scores, strict=True):
        key = {model.id or "id": scored["id"].cast(pa.int64()) if whole else scored["id"]}
        features = dict(
            field.exported(part.column(feature_column(j))) for j, field in enumerate(dataset.fields)
        )
        results = dict(zip(scored.schema.names[1:], scored.columns[1:], strict=True))
        about = {"value": part.worth(dataset.value)} if dataset.value else {}
        if model.outcomes:
            about["expected"] = pa.array(
                _expected(model, model.outcomes, part), pa.float64(), from_pandas=True
            )
        about["date"] = pa.repeat(today if last_day is None else date_of(last_day), part.rows)
        about["model"] = pa.repeat(model.version, part.rows)
        # The user's names stay as they are, and ours give way.
        taken = set(map(name_key, [*key, *features]))
        results, about = (
            {
                f"elbowroom_{name}" if name_key(name) in taken else name: column
                for name, column in ours.items()
            }
            for ours in (results, about)
        )
        yield pa.record_batch(key | results | features | about)


@dataclass(frozen=True)
class Scored:
    dataset: Dataset
    batches: Iterator[pa.RecordBatch]  # to be read while the workspace lasts
    drift: str | None


def score(model: Model, data: Data, as_of: date | None, full: bool, work: Workspace) -> Scored:
    """Assign the customers of the file that `data` names, for the command and for a notebook."""
    data.check_reading()
    dataset = read_like(model, data, work, as_of, valued=full)
    batches = threads.stream(lambda part: _scored(part, model), dataset.parts)
    batches = work.progress(batches, "scoring", len(dataset.parts))
    if full:
        batches = _full(batches, model, dataset, date.today())
    return Scored(dataset, batches, _drift_warning(drift_of(model, dataset, work)))


def for_file(trained: Data, path: str, is_same_file: bool, reading: Overrides) -> Data:
    """Give the parameters for another file. An encoding and a sheet describe one file only."""
    data = trained if is_same_file else replace(trained, encoding=None, sheet=None)
    return reading.applied(Config(data=replace(data, path=path))).data
