"""Take the solution for k, number its segments, and save the model."""

from pathlib import Path
from typing import Any

import numpy as np

from elbowroom.project import paths
from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.parts import Part
from elbowroom.display import percent, progress
from elbowroom.kmeans.solution import size_ranks
from elbowroom.kmeans.solver import Solver
from elbowroom.errors import counted
from elbowroom.storage import atomic, scratch, write_csv, write_json
from elbowroom.project import baseline
from elbowroom.model import drift
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.features.blocks import sample_of, standardised
from elbowroom.history.comparison import Comparison
from elbowroom.history.matching import renumber
from elbowroom.model.model import Model
from elbowroom.features.encoder import Scaling
from elbowroom.history.changes import changes_in_words
from elbowroom.project.stages import inputs


def _label(part: Part, scaling: Scaling, centres: Array, folder: Path) -> Array:
    assigned = assign(part.values(), scaling, centres, part)
    labels.save(folder, part, assigned.labels, assigned.aside)
    return np.bincount(assigned.labels, minlength=len(centres))


def run(params: Config) -> None:
    k, data, pinned = params.k, params.data, baseline.current()
    old = pinned.model() if pinned else None
    customers, scaling, curve = inputs.customers(), inputs.scaling(), inputs.solutions()
    with standardised(customers, scaling, "fit") as rows:
        solver = Solver(rows, params.settings)
        starts = list(progress(solver.plain_runs(k), "starts", params.n_init))
        best = curve[k - 1] if k <= len(curve) else solver.solve(k)
    del rows, solver  # their bounds are the stage's largest use of memory

    with atomic(paths.LABELS) as folder:
        folder.mkdir()
        sizes = customers.spread().total(_label, scaling, best.centres, folder.absolute())
    ranks = size_ranks(sizes, best.centres)
    numbers: list[int] = ranks.tolist()
    changes: dict[str, Any] | None = None
    if pinned and old:
        with scratch("fit") as spill:
            comparison = Comparison(old, customers, data, paths.LABELS.absolute(), k, spill)
            numbers, changes = renumber(pinned, comparison, ranks)
    sample = sample_of(customers, drift.SAMPLE)
    Model(
        id=data.id,
        missing=data.missing,
        lines=data.lines,
        learned=customers.learned,
        scaling=scaling,
        centres=best.centres.tolist(),
        numbers=numbers,
        names=[pinned.name(number) if pinned else "" for number in numbers],
        sizes=sizes.tolist(),
        baseline=pinned.pin if pinned else None,
        profile=drift.profile(
            sample, assign(sample.rows, scaling, best.centres).distance, customers.rows
        ),
    ).save(paths.MODEL)
    write_json(paths.CHANGES, changes)

    ends, explained = [round(start.sse, 6) for start in starts], 1 - best.sse / curve[0].sse
    metrics = {
        "segments": k,
        "sse": round(best.sse, 6),
        "explained": round(explained, 6),
        "converged": best.converged,
        "starts": {"best_sse": min(ends), "worst_sse": max(ends)},
    }
    if changes:
        counts = {key: len(changes[key]) for key in ("new", "vanished")}
        metrics["baseline"] = {"changed_share": changes["changed"]} | counts
    write_json(paths.METRICS / "fit.json", metrics)
    write_csv(
        paths.METRICS / "starts.csv",
        ["start", "sse", "iterations"],
        [(i, ends[i], start.iterations) for i, start in enumerate(starts)],
    )

    print(
        f"{counted(k, 'segment')}: SSE {best.sse:,.3f}, {percent(max(explained, 0))} of the "
        "variance explained."
    )
    if not best.converged:
        print("The run stopped at search.max_iter before it converged. Raise that limit.")
    for sentence in changes_in_words(changes) if changes else []:
        print(sentence)
