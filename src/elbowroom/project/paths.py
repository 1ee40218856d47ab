"""Where a project keeps its files. dvc.yaml names the same places."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elbowroom import environment
from elbowroom.parallel.workspace import Workspace
from elbowroom.storage import temporary


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.params = root / "params.yaml"
        self.pipeline = root / "dvc.yaml"
        self.metrics = root / "metrics"
        self.raw = root / "data/raw"
        self.baseline = root / "data/baseline"

        self.interim = root / "data/interim"
        self.dataset = self.interim / "customers"
        self.encoder = self.interim / "scaling.json"
        self.curve = self.interim / "solutions.json"
        self.advice = self.interim / "advice.json"
        self.labels = self.interim / "labels"
        self.fit = self.interim / "fit.json"
        self.summary = self.interim / "summary.json"
        self.evidence = self.interim / "evidence.json"

        processed = root / "data/processed"
        self.dropped = processed / "dropped.csv"
        self.model = processed / "model.json"
        self.assignments = processed / "assignments.csv"
        self.segments = processed / "segments.csv"
        self.outlook = processed / "next.csv"
        self.report = processed / "report.html"

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    @contextmanager
    def workspace(self, job: str) -> Iterator[Workspace]:
        """Make the workspace in the project, as /tmp is often small and not shared by workers."""
        with temporary(self.interim.absolute() / job) as folder:
            folder.mkdir()
            yield environment.workspace(folder)
