"""The results as tables: a row for each segment, and for each customer."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import astuple

from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Category, Field
from elbowroom.data.parts import Part
from elbowroom.describe.means import SMALLEST_IN_GIT, step_for
from elbowroom.describe.records import Outlook, Summary
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.model.records import Estimate, Z
from elbowroom.parallel import threads

FINEST = 1000  # steps in a value that a whole segment shares, and that so has no error

CsvCell = str | int | float | None


def _typical(
    fields: list[Field], summary: Summary, means: list[float | None], cluster: int
) -> list[CsvCell]:
    """A category has no mean, so its commonest level stands there."""
    cells: list[CsvCell] = list(means)
    for j, field in enumerate(fields):
        if isinstance(field, Category) and field.yes is None:
            cells[j] = field.level(int(np.argmax(summary.figures.counts[j][cluster])))
    return cells


def _outcome(found: Estimate | None, rounded: bool) -> float | None:
    """Give a segment's rate or mean. In git it is rounded to its standard error, like the means."""
    if found is None:
        return None
    error = max((found.high - found.low) / (2 * Z), abs(found.value) / FINEST)
    if not (rounded and error):
        return round(found.value, 6)
    step = step_for(Fraction(error) ** 2)
    return float(round(Fraction(found.value) / step) * step)


def segments(
    model: Model, fields: list[Field], summary: Summary, for_git: bool = False
) -> tuple[list[str], list[list[CsvCell]]]:
    header = ["segment", "name", "size", "share", *(f"mean_{f.name}" for f in fields), "label"]
    header += ["outcome"] if model.outcomes else []
    rounded = summary.means_for_git if for_git else None
    rows: list[list[CsvCell]] = []
    for cluster in model.order:
        number, size = model.numbers[cluster], model.sizes[cluster]
        cells = _typical(fields, summary, (rounded or summary.figures.means)[cluster], cluster)
        label = summary.labels[cluster]
        if rounded and size < SMALLEST_IN_GIT:
            cells, label = [None for _ in fields], f"Small group {number}"
        share = round(size / sum(model.sizes), 6)
        rows.append([number, model.names[cluster], size, share, *cells, label])
        if model.outcomes:
            rows[-1].append(_outcome(model.outcomes.means[cluster], bool(rounded)))
    return header, rows


def _interval(estimate: Estimate | None) -> list[CsvCell]:
    return [round(x, 6) for x in astuple(estimate)] if estimate else [None, None, None]


def outlook(model: Model, found: Outlook | None) -> tuple[list[str], list[list[CsvCell]]]:
    header = ["segment", "name", "as_of", "days", "customers"]
    header += [f"{name}{end}" for name in ("came_back", "spent") for end in ("", "_low", "_high")]
    rows: list[list[CsvCell]] = []
    for cluster in model.order:
        if found and (own := found.segments[cluster]):
            figures = [*_interval(own.came_back), *_interval(own.spent)]
            start: list[CsvCell] = [model.numbers[cluster], model.names[cluster], str(found.as_of)]
            rows.append([*start, found.days, own.customers, *figures])
    return header, rows


def assignments(dataset: Dataset, model: Model, labels_folder: Path) -> Iterator[pa.RecordBatch]:
    def batch(part: Part) -> pa.RecordBatch:
        clusters, aside = labels.load(labels_folder, part)
        columns = {"id": part.ids(), "segment": np.array(model.numbers)[clusters]}
        if model.baseline:
            columns["name"] = pa.array(model.names).take(clusters)
        if model.encoder.everyone:
            columns["set_aside"] = aside
        return pa.record_batch(columns)

    return threads.stream(batch, dataset.parts)
