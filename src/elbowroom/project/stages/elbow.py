"""Solve k = 1 … k_max, and suggest a k."""

from elbowroom.project import paths
from elbowroom.config import Config
from elbowroom.display import number, progress, table
from elbowroom.kmeans.knee import suggest
from elbowroom.kmeans.solver import Solver
from elbowroom.storage import write_csv, write_json
from elbowroom.features.blocks import standardised
from elbowroom.project.stages import inputs


def run(params: Config) -> None:
    with standardised(inputs.customers(), inputs.scaling(), "elbow") as rows:
        curve = list(
            progress(
                Solver(rows, params.settings).curve(params.elbow.k_max), "elbow", params.elbow.k_max
            )
        )
    sse = {k: round(solution.sse, 6) for k, solution in enumerate(curve, 1)}
    suggested = suggest([solution.sse for solution in curve], rows.n)

    # Without the iterations, which depend on the path: the same centres give the same bytes.
    keys = "centres", "sizes", "sse", "converged"
    write_json(
        paths.SOLUTIONS, [{key: getattr(solution, key) for key in keys} for solution in curve]
    )
    write_csv(paths.METRICS / "elbow.csv", ["k", "sse"], sse.items())
    write_json(
        paths.METRICS / "elbow.json",
        {"suggested_k": suggested, "sse": {f"k{k}": value for k, value in sse.items()}},
    )

    print(table(["k", "SSE"], [(k, number(value)) for k, value in sse.items()]))
    if len(curve) < params.elbow.k_max:
        print(f"The curve ends at k = {len(curve)}, the number of distinct rows.")
    print(f"The curve bends at k = {suggested}." if suggested else "The curve has no clear elbow.")
