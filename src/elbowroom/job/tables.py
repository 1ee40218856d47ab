"""The results as tables: a row for each segment, and for each customer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.evidence.summary import Means
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.parallel import threads

Cell = str | int | float | None


def segments(model: Model, means: Means) -> tuple[list[str], list[list[Cell]]]:
    header = ["segment", "name", "size", "share", *(f"mean_{name}" for name in model.encoder.names)]
    rows: list[list[Cell]] = []
    for place in model.order:
        size = model.sizes[place]
        share = round(size / sum(model.sizes), 6)
        rows.append([model.numbers[place], model.names[place], size, share, *means[place]])
    return header, rows


def assignments(dataset: Dataset, model: Model, labelled: Path) -> Iterator[pa.RecordBatch]:
    def batch(part: Part) -> pa.RecordBatch:
        places, aside = labels.load(labelled, part)
        columns = {"id": part.ids(), "segment": np.array(model.numbers)[places]}
        if model.baseline:
            columns["name"] = pa.array(model.names).take(places)
        if model.encoder.everyone:
            columns["set_aside"] = aside
        return pa.record_batch(columns)

    return threads.stream(batch, dataset.parts)
