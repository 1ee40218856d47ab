"""What the steps of one load share."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from elbowroom.config import Data
from elbowroom.data.dataset import Learned
from elbowroom.data.plan import Plan
from elbowroom.parallel.workspace import Workspace


@dataclass(frozen=True)
class Load:
    source: str
    data: Data
    plan: Plan
    known: Learned | None  # a training run's decisions, to be repeated
    as_of: date | None
    folder: Path
    work: Workspace
