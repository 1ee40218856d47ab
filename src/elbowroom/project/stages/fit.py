"""Take the solution for k, number its segments, and save the model."""

from typing import Any

from msgspec.structs import replace

from elbowroom import environment
from elbowroom.config import Config
from elbowroom.display import percent
from elbowroom.errors import counted
from elbowroom.features.encoder import Encoder
from elbowroom.job.fit import fit
from elbowroom.model import fitting, stored
from elbowroom.model.curve import Curve
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset, open_record
from elbowroom.report.run import Fit
from elbowroom.storage import atomic, write_csv, write_json


def _metrics(fitted: Fit, ends: list[float]) -> dict[str, Any]:
    metrics = {
        "segments": len(fitted.best.centres),
        "sse": round(fitted.best.sse, 6),
        "explained": round(fitted.explained, 6),
        "converged": fitted.best.converged,
        "starts": {"best_sse": min(ends), "worst_sse": max(ends)},
    }
    if changes := fitted.changes:
        counts = {"new": len(changes.new), "vanished": len(changes.vanished)}
        metrics["baseline"] = {"changed_share": changes.changed, **counts}
    return metrics


def run(config: Config, project: Project, work: Workspace) -> None:
    pinned, dataset = baseline.current(project), open_dataset(project)
    encoder, curve = open_record(project.encoder, Encoder), open_record(project.curve, Curve)
    starts = fitting.plain_starts(dataset, encoder, config.settings, config.k, work)
    best = fitting.solve(dataset, encoder, curve, config.settings, config.k, work)
    with atomic(project.labels) as labels:
        labels.mkdir()
        model, fitted = fit(dataset, encoder, curve, best, config.data, pinned, labels, work)
    stored.save(project.model, model)
    write_json(project.fit, fitted)
    ends = [round(start.sse, 6) for start in starts]
    write_json(project.metrics / "fit.json", _metrics(fitted, ends))
    rows = [(i, ends[i], start.iterations) for i, start in enumerate(starts)]
    write_csv(project.metrics / "starts.csv", ["start", "sse", "iterations"], rows)

    explained = f"{percent(max(fitted.explained, 0))} of the variance explained"
    print(f"{counted(model.k, 'segment')}: SSE {best.sse:,.3f}, {explained}.")
    if not best.converged:
        print("The run stopped at search.max_iter before it converged. Raise that limit.")
    if changes := fitted.changes:
        if changes.movements and environment.is_ci():  # the value lost may be one customer's
            changes = replace(changes, movements=replace(changes.movements, at_risk=None))
        print(*changes.sentences(), sep="\n")
