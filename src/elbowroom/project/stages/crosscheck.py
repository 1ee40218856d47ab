"""Check our Lloyd against scikit-learn's, and list its results beside ours."""

from collections import Counter

from elbowroom.project import paths
from elbowroom.evidence import crosscheck
from elbowroom.config import Config
from elbowroom.display import progress
from elbowroom.kmeans.solver import Solver
from elbowroom.storage import write_csv, write_json
from elbowroom.features.blocks import standardised
from elbowroom.project.stages import inputs


def run(params: Config) -> None:
    curve, settings = inputs.solutions(), params.settings
    with standardised(inputs.customers(), inputs.scaling(), "crosscheck") as rows:
        sample = Solver(rows, settings).sample(crosscheck.SAMPLE)
    # On a sample all three are fitted to it and scored on it, like for like.
    solver, verdicts, lines = Solver(sample.table, settings), Counter[str](), []
    with crosscheck.one_thread():
        for k, solution in progress(enumerate(curve, 1), "crosscheck", len(curve)):
            ours = solution if sample.whole else solver.solve(k)
            verdicts.update(crosscheck.compare_runs(sample, k, settings))
            theirs = [
                float(f"{sample.table.sse(centres):.7g}")
                for centres in crosscheck.fits(sample, k, settings)
            ]
            lines.append([k, float(f"{sample.table.sse(ours.centres):.7g}"), *theirs])

    runs, agreeing, apart = verdicts.total(), verdicts["agree"], verdicts["apart"]
    write_csv(
        paths.METRICS / "crosscheck.csv", ["k", "sse", "kmeans_pp_sse", "minibatch_sse"], lines
    )
    write_json(
        paths.METRICS / "crosscheck.json",
        {"runs": runs, "runs_agreeing": agreeing, "runs_apart": apart},
    )
    where = "" if sample.whole else f", on a sample of {len(sample.rows):,} rows"
    print(f"scikit-learn's Lloyd agrees with ours on {agreeing} of {runs} runs{where}.")
    if apart:
        print(f"Counted apart, for a tie or an empty cluster, where the rules differ: {apart}.")
    if verdicts["differ"]:
        print(f"Warning: {verdicts['differ']} runs differ for no known reason. Please report this.")
