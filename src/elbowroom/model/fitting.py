"""Searching the curve, and solving one k."""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.features.blocks import standardised
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.knee import suggest
from elbowroom.kmeans.lloyd import lloyd
from elbowroom.kmeans.settings import Settings
from elbowroom.kmeans.solution import Solution, by_position
from elbowroom.kmeans.solver import Solver
from elbowroom.model.records import Best, Kept, Solutions
from elbowroom.parallel.workspace import Workspace


def _solver(
    dataset: Dataset, encoder: Encoder, settings: Settings, work: Workspace
) -> tuple[Solver, list[int] | None]:
    """Give the solver and the order of its columns, which decides near ties.

    `lloyd` takes them as given.
    """
    order = encoder.by_name if settings.method == "thorough" else None
    return Solver(standardised(dataset, encoder, work, order), settings), order


def _best(found: Solution, order: list[int] | None) -> Best:
    centres, sizes = found.centres, found.sizes
    if order:
        centres = centres.take(np.argsort(order), axis=1)
        places = by_position(centres)
        centres, sizes = centres[places], sizes[places]
    return Best(centres, sizes, found.sse, found.converged)


def search(
    dataset: Dataset, encoder: Encoder, settings: Settings, k_max: int, work: Workspace
) -> Solutions:
    solver, order = _solver(dataset, encoder, settings, work)
    found = work.progress(solver.curve(k_max), "elbow", k_max)
    solutions = [_best(solution, order) for solution in found]
    return Solutions(solutions, suggest([best.sse for best in solutions], solver.table.n))


def solve(
    dataset: Dataset,
    encoder: Encoder,
    curve: Solutions,
    settings: Settings,
    k: int,
    work: Workspace,
) -> Best:
    if k <= len(curve.solutions):
        return curve.solutions[k - 1]
    solver, order = _solver(dataset, encoder, settings, work)
    return _best(solver.solve(k), order)


def kept(
    dataset: Dataset, encoder: Encoder, centres: Array, settings: Settings, work: Workspace
) -> Kept:
    """Measure centres that stay as they are, against a fresh fit on the same scale."""
    solver, order = _solver(dataset, encoder, settings, work)
    found = lloyd(solver.table, centres.take(order, axis=1) if order else centres, max_iter=0)
    fresh = solver.solve(min(len(centres), len(solver.fine.rows)))
    gain = max(0.0, 1 - fresh.sse / found.sse) if found.sse else 0.0
    return Kept(Best(centres, found.sizes, found.sse, True), solver.one.sse, round(gain, 6))


def plain_starts(
    dataset: Dataset, encoder: Encoder, settings: Settings, k: int, work: Workspace
) -> list[Solution]:
    """Find where each seeded start ends under Lloyd's iteration alone."""
    runs = Solver(standardised(dataset, encoder, work), settings).plain_runs(k)
    return list(work.progress(runs, "starts", settings.n_init))
