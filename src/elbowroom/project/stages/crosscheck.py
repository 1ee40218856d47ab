"""Check our Lloyd against scikit-learn's, and list its results beside ours."""

from elbowroom.config import Config
from elbowroom.evidence.crosscheck import crosscheck
from elbowroom.features.blocks import standardised
from elbowroom.features.encoder import Encoder
from elbowroom.model.curve import Curve
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset, open_record
from elbowroom.storage import write_csv, write_json


def run(config: Config, project: Project, work: Workspace) -> None:
    rows = standardised(open_dataset(project), open_record(project.encoder, Encoder), work)
    found = crosscheck(rows, open_record(project.curve, Curve), config.settings, work)
    runs, agreeing, apart = found.verdicts.total(), found.verdicts["agree"], found.verdicts["apart"]
    columns = ["k", "sse", "kmeans_pp_sse", "minibatch_sse"]
    write_csv(project.metrics / "crosscheck.csv", columns, found.errors)
    metrics = {"runs": runs, "runs_agreeing": agreeing, "runs_apart": apart}
    write_json(project.metrics / "crosscheck.json", metrics)

    where = f", on a sample of {found.sampled:,} rows" if found.sampled else ""
    print(f"scikit-learn's Lloyd agrees with ours on {agreeing} of {runs} runs{where}.")
    if apart:
        print(f"Counted apart, for a tie or an empty cluster, where the rules differ: {apart}.")
    if differing := found.verdicts["differ"]:
        print(f"Warning: {differing} runs differ for no known reason. Please report this.")
