"""Solve k = 1 … k_max."""

from elbowroom.config import Config
from elbowroom.features.encoder import Encoder
from elbowroom.model import fitting
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset, open_record
from elbowroom.storage import write_csv, write_json


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, encoder = open_dataset(project), open_record(project.encoder, Encoder)
    curve = fitting.search(dataset, encoder, config.settings, config.elbow.k_max, work)
    sse = {k: round(best.sse, 6) for k, best in enumerate(curve.solutions, 1)}
    write_json(project.curve, curve)
    write_csv(project.metrics / "elbow.csv", ["k", "sse"], sse.items())
    by_k = {f"k{k}": value for k, value in sse.items()}
    write_json(project.metrics / "elbow.json", {"suggested_k": curve.suggested_k, "sse": by_k})

    print(f"Searched k = 1 to {len(sse)}; the curve is in metrics/elbow.csv.")
    if len(sse) < config.elbow.k_max:
        print(f"The curve ends at k = {len(sse)}, the number of distinct rows.")
    if curve.suggested_k:
        print(f"The curve bends at k = {curve.suggested_k}.")
