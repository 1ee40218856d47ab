"""The results as tables: a row for each segment, and for each customer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import astuple

from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.evidence.evidence import Estimate, Outlook
from elbowroom.evidence.figures import Summary
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.parallel import threads

SMALLEST_IN_GIT = 5  # the means of fewer customers come too near their rows

Cell = str | int | float | None


def _typical(
    fields: list[Field], summary: Summary, means: list[float | None], place: int
) -> list[Cell]:
    """A category has no mean, so its commonest level stands there."""
    cells: list[Cell] = list(means)
    for j, counts in summary.figures.counts.items():
        if fields[j].yes is None:
            cells[j] = fields[j].level(int(np.argmax(counts[place])))
    return cells


def segments(
    model: Model, fields: list[Field], summary: Summary, for_git: bool = False
) -> tuple[list[str], list[list[Cell]]]:
    header = ["segment", "name", "size", "share", *(f"mean_{f.name}" for f in fields), "label"]
    rounded = summary.means_for_git if for_git else None
    rows: list[list[Cell]] = []
    for place in model.order:
        number, size = model.numbers[place], model.sizes[place]
        cells = _typical(fields, summary, (rounded or summary.figures.means)[place], place)
        label = summary.labels[place]
        if rounded and size < SMALLEST_IN_GIT:
            cells, label = [None for _ in fields], f"Small group {number}"
        share = round(size / sum(model.sizes), 6)
        rows.append([number, model.names[place], size, share, *cells, label])
    return header, rows


def _interval(estimate: Estimate | None) -> list[Cell]:
    return [round(x, 6) for x in astuple(estimate)] if estimate else [None, None, None]


def outlook(model: Model, found: Outlook | None) -> tuple[list[str], list[list[Cell]]]:
    header = ["segment", "name", "as_of", "days", "customers"]
    header += [f"{name}{end}" for name in ("came_back", "spent") for end in ("", "_low", "_high")]
    rows: list[list[Cell]] = []
    for place in model.order:
        if found and (own := found.segments[place]):
            figures = [*_interval(own.came_back), *_interval(own.spent)]
            start: list[Cell] = [model.numbers[place], model.names[place], str(found.as_of)]
            rows.append([*start, found.days, own.customers, *figures])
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
