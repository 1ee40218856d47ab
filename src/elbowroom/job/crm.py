"""Scores as a CRM wants them: under the user's own key, with the figures behind them."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from elbowroom.data.dataset import Dataset
from elbowroom.data.export import are_whole
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.model.model import Model
from elbowroom.read.dates import date_of
from elbowroom.read.names import name_key


def _feature(part: Part, j: int, field: Field) -> tuple[str, pa.Array]:
    values = part.column(f"f{j}")
    if field.kind == "category":
        levels = [field.level(place) for place in range(len(field.levels) + 1)]
        return field.name, pa.array(levels).take(values.astype(np.intp))
    return f"{field.name}_days_ago" if field.kind == "date" else field.name, pa.array(values)


def full(
    scores: Iterator[pa.RecordBatch], model: Model, dataset: Dataset, today: date
) -> Iterator[pa.RecordBatch]:
    """`today` dates the scores of a table that has no dates."""
    whole = not dataset.text_ids and all(are_whole(part.ids()) for part in dataset.parts)
    last_day = dataset.learned.last_day
    for part, scored in zip(dataset.parts, scores, strict=True):
        key = {model.id or "id": scored["id"].cast(pa.int64()) if whole else scored["id"]}
        features = dict(_feature(part, j, field) for j, field in enumerate(dataset.fields))
        results = dict(zip(scored.schema.names[1:], scored.columns[1:], strict=True))
        about = {"value": part.worth(dataset.value)} if dataset.value else {}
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
