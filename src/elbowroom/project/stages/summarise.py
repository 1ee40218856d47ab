"""Each segment's size and means, and each customer's segment."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from elbowroom.project import paths
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.data.export import export
from elbowroom.data.parts import Part
from elbowroom.display import number, percent, table
from elbowroom.parallel import threads
from elbowroom.errors import counted
from elbowroom.storage import write_csv, write_json
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.evidence.rounding import rounded_means
from elbowroom.evidence.sums import Sums, add_up, squared_deviations
from elbowroom.project.stages import inputs

SMALLEST_IN_GIT = 5  # the means of fewer customers come too near their rows
SHOWN_FEATURES = 8
SHARE_DECIMALS = 6
HEADER = ["segment", "name", "size", "share"]

Means = list[list[float | None]]  # a row for each segment


def _assignments(part: Part, model: Model) -> pa.RecordBatch:
    places, aside = labels.load(paths.LABELS, part)
    columns = {"id": part.ids(), "segment": np.array(model.numbers)[places]}
    if model.baseline:
        columns["name"] = pa.array(model.names).take(places)
    if model.scaling.everyone:
        columns["set_aside"] = aside
    return pa.record_batch(columns)


def _means_for_git(customers: Dataset, sums: Sums) -> Means:
    means = rounded_means(sums, squared_deviations(customers, sums))
    for place, size in enumerate(sums.sizes):
        if size < SMALLEST_IN_GIT:
            means[place] = [None for _ in customers.features]
    return means


def _write_segments(path: Path, customers: Dataset, model: Model, means: Means) -> None:
    rows = []
    for place in model.order:
        size = model.sizes[place]
        share = round(size / customers.rows, SHARE_DECIMALS)
        rows.append([model.numbers[place], model.names[place], size, share, *means[place]])
    write_csv(path, HEADER + [f"mean_{name}" for name in customers.features], rows)


def _show_segments(customers: Dataset, model: Model, means: Means) -> None:
    rows = []
    for place in model.order:
        size = model.sizes[place]
        figures = [percent(size / customers.rows), *map(number, means[place][:SHOWN_FEATURES])]
        rows.append([model.numbers[place], model.names[place], size, *figures])
    print(table(HEADER + customers.features[:SHOWN_FEATURES], rows))
    if len(customers.features) > SHOWN_FEATURES:
        print(f"The other features' means are in {paths.SEGMENTS.as_posix()}.")


def run(params: Config) -> None:
    customers, model = inputs.customers(), Model.open(paths.MODEL)
    sums = add_up(customers, len(model.centres))
    export(
        paths.ASSIGNMENTS, threads.stream(lambda part: _assignments(part, model), customers.parts)
    )

    exact = [sums.means(place) for place in range(len(sums.sizes))]
    in_git = exact if params.data.is_public else _means_for_git(customers, sums)
    _write_segments(paths.SEGMENTS, customers, model, exact)
    _write_segments(paths.METRICS / "segments.csv", customers, model, in_git)
    aside = sum(sums.aside)
    summary = {
        "rows": customers.rows,
        "rows_dropped": customers.books.rows_left_out,
        "rows_set_aside": aside,
        "largest": max(sums.sizes),
        "smallest": min(sums.sizes),
    }
    write_json(paths.METRICS / "summary.json", summary)

    _show_segments(customers, model, exact)
    if aside:
        print(f"Set aside from the fit, but assigned and marked: {counted(aside, 'customer')}.")
    if not params.data.is_public:
        print(f"metrics/ has rounded means; the exact ones are in {paths.SEGMENTS.as_posix()}.")
        if min(sums.sizes) < SMALLEST_IN_GIT:
            print(f"metrics/ leaves out the means of segments under {SMALLEST_IN_GIT} customers.")
