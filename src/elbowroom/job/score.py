"""Assigning other customers with a saved model."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.data.dataset import Dataset
from elbowroom.data.loading import load, open_table
from elbowroom.data.parts import Part
from elbowroom.features.blocks import sample_of
from elbowroom.model import drift
from elbowroom.model.assign import BORDERLINE, assign
from elbowroom.model.model import Model
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.source import Source


def open_like(
    model: Model, data: Data, work: Workspace, valued: bool = False
) -> tuple[Source, Data]:
    """The file that `data` names, and the parameters under which the model's own was read."""
    data = replace(
        data,
        id=model.id,
        features=model.encoder.names,
        describe=[],
        value=model.learned.value if valued else [],
        missing=model.missing,
        lines=model.lines,
    )
    return open_table(data, work, sparing=True), data


def read_like(
    model: Model, data: Data, work: Workspace, as_of: date | None = None, valued: bool = False
) -> Dataset:
    model.check_as_of(as_of)
    return load(
        *open_like(model, data, work, valued), work.folder(), work, known=model.learned, as_of=as_of
    )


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


def scores(model: Model, dataset: Dataset, work: Workspace) -> Iterator[pa.RecordBatch]:
    batches = threads.stream(lambda part: _scored(part, model), dataset.parts)
    return work.progress(batches, "scoring", len(dataset.parts))


def drift_of(model: Model, dataset: Dataset, work: Workspace) -> str | None:
    """How the customers differ from the training data, if they do."""
    sample = sample_of(dataset, drift.SAMPLE, work)
    distance = assign(sample.rows, model.encoder, model.centres).distance
    findings = drift.findings(model.profile, dataset.fields, sample, distance, dataset.rows)
    if not findings:
        return None
    return "\n".join(
        [
            "Drift: these customers no longer look like the training data.",
            *(f"  {finding}" for finding in findings),
            "Check the file's units and period. If the change is real, refit on current data.",
        ]
    )
