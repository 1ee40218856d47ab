"""Searching the curve, and solving one k."""

from elbowroom.data.dataset import Dataset
from elbowroom.features.blocks import standardised
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.knee import suggest
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solution import Solution
from elbowroom.kmeans.solver import Solver
from elbowroom.model.curve import Best, Curve
from elbowroom.parallel.workspace import Workspace


def _best(found: Solution) -> Best:
    return Best(found.centres, found.sizes, found.sse, found.converged)


def search(
    dataset: Dataset, encoder: Encoder, settings: Settings, k_max: int, work: Workspace
) -> Curve:
    rows = standardised(dataset, encoder, work)
    found = work.progress(Solver(rows, settings).curve(k_max), "elbow", k_max)
    solutions = [_best(solution) for solution in found]
    return Curve(solutions, suggest([best.sse for best in solutions], rows.n))


def solve(
    dataset: Dataset, encoder: Encoder, curve: Curve, settings: Settings, k: int, work: Workspace
) -> Best:
    if k <= len(curve.solutions):
        return curve.solutions[k - 1]
    return _best(Solver(standardised(dataset, encoder, work), settings).solve(k))


def plain_starts(
    dataset: Dataset, encoder: Encoder, settings: Settings, k: int, work: Workspace
) -> list[Solution]:
    """Where each seeded start ends under Lloyd's iteration alone."""
    runs = Solver(standardised(dataset, encoder, work), settings).plain_runs(k)
    return list(work.progress(runs, "starts", settings.n_init))
