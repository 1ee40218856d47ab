"""Growth in time and memory on one machine, and mini-batch K-means as the peer."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
from sklearn.cluster import MiniBatchKMeans

import elbowroom
from benchmarks import data
from benchmarks.timing import configure, heading, projects, race, row
from elbowroom.pipeline.steps import STAGES

MILLION = 10**6


def write(path: Path, millions: int) -> None:
    with path.open("wb") as file:
        for part in range(millions):
            table = data.customers(MILLION, part=part)
            table.insert(0, "id", np.arange(part * MILLION, (part + 1) * MILLION))
            pa.csv.write_csv(pa.table(table), file, pa.csv.WriteOptions(include_header=part == 0))


def watched(folder: Path, command: str) -> tuple[float, float]:
    """Seconds, and the peak GB of memory in any one process, mapped files aside."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command.split(), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            uses = [each.memory_info() for each in [process, *process.children(recursive=True)]]
            peak = max(peak, *(use.rss - use.shared for use in uses))
        time.sleep(0.1)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - began, peak / 1e9


def growth() -> None:
    jobs = {name: f"dvc repro --single-item {name}" for name in STAGES}
    jobs["score"] = "elbowroom score ../input.csv -o out.csv"
    found = []
    for millions in 5, 50:
        with projects() as (ours, _):
            write(ours.parent / "input.csv", millions)
            given = {"path": "../input.csv", "id": "id", "describe": []}
            configure(ours, data=given, standardise={"transform": "auto"})
            found.append({name: watched(ours, command) for name, command in jobs.items()})
            stages = [found[-1][name] for name in STAGES]
            found[-1]["all nine stages"] = sum(s for s, _ in stages), max(gb for _, gb in stages)
    heading("work", "5M rows, s", "50M rows, s", "5M rows, GB", "50M rows, GB")
    for name, small in found[0].items():
        row(name, small[0], found[1][name][0], small[1], found[1][name][1])


def minibatch() -> None:
    X = data.scaled(data.spending(10 * MILLION))

    def in_chunks(k: int, size: int) -> float:
        """One pass to fit, and one to assign every row, as ours does too."""
        model = MiniBatchKMeans(k, random_state=0, compute_labels=False)
        for start in range(0, len(X), size):
            model.partial_fit(X[start : start + size])
        return -sum(model.score(X[start : start + MILLION]) for start in range(0, len(X), MILLION))

    heading("10M × 6", "ours, s", "mini-batch, s", "its SSE over ours")
    for k in 5, 10:
        for size in 1024, 10_000, 100_000:
            times, sse = race(
                3,
                ours=lambda k=k: elbowroom.KMeans(k).fit(X).inertia_,
                peer=lambda k=k, size=size: in_chunks(k, size),
            )
            row(
                f"k = {k}, chunks of {size:,}",
                times["ours"],
                times["peer"],
                f"{sse['peer'] / sse['ours']:.5f}",
            )


def run() -> None:
    minibatch()
    growth()
