"""Where a job may work. The edge makes one, and hands it down to every step."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from elbowroom.parallel import workers
from elbowroom.parallel.spread import Spread

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]: ...


def silent(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    return iter(items)


@dataclass(frozen=True)
class Workspace:
    scratch: Path  # goes with the job
    cluster: Any = None  # a Dask client; without one, this machine's threads
    progress: Progress = silent

    def folder(self) -> Path:
        """Make a new folder within the scratch folder."""
        # mkdtemp makes a private folder, and this one may become a stage's output.
        folder = Path(tempfile.mkdtemp(dir=self.scratch)) / "files"
        folder.mkdir()
        return folder

    def spread(self, items: Sequence[T]) -> Spread[T]:
        return workers.spread(items, self.cluster) if self.cluster else Spread.of(items)
