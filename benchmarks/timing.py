"""Clocks, tables and throwaway projects."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from benchmarks.data import ROOT


def race(repeats: int, **jobs: Callable[[], Any]) -> tuple[dict[str, float], dict[str, Any]]:
    """Each job's median time and last result. The jobs take turns, so noise hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    results = {}
    for _ in range(repeats):
        for name, job in jobs.items():
            time.sleep(0.25)  # a peer's threads spin for a while after their work
            began = time.perf_counter()
            results[name] = job()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(taken) for name, taken in times.items()}, results


def row(*cells: Any) -> None:
    shown = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def versus(label: str, repeats: int, ours: Callable[[], Any], plain: Callable[[], Any]) -> None:
    times, _ = race(repeats, ours=ours, plain=plain)
    row(label, times["ours"], times["plain"], f"{times['plain'] / times['ours']:.2f}×")


def shell(folder: Path, command: str) -> Callable[[], str]:
    def job() -> str:
        done = subprocess.run(command, cwd=folder, shell=True, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    return job


@contextmanager
def projects() -> Iterator[tuple[Path, Path]]:
    """Our project and the plain one, side by side, on the Wholesale table."""
    with tempfile.TemporaryDirectory() as name:
        ours, plain = Path(name) / "ours", Path(name) / "plain"
        shell(Path(name), "elbowroom init ours")()
        shutil.copytree(ours, plain)
        shutil.copytree(ROOT / "benchmarks/plain", plain, dirs_exist_ok=True)
        (plain / "stages.yaml").replace(plain / "dvc.yaml")
        shell(plain, "git add --all")()
        yield ours, plain


def configure(*folders: Path, **changes: Any) -> None:
    """Set parameters over the defaults; a dict updates its section."""
    params = yaml.safe_load((ROOT / "params.yaml").read_text())
    params["data"]["value"] = []
    for key, value in changes.items():
        params[key] = params[key] | value if isinstance(value, dict) else value
    for folder in folders:
        (folder / "params.yaml").write_text(yaml.safe_dump(params))
