"""From a new file to the parameters of its first run."""

from dataclasses import dataclass

from msgspec.structs import replace

from elbowroom.config import Config, Data
from elbowroom.data.dataset import Dataset
from elbowroom.notices import Notice
from elbowroom.parallel.workspace import Workspace
from elbowroom.proposal import propose
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.trial import load_somehow
from elbowroom.read import open_source
from elbowroom.read.source import Source


@dataclass(frozen=True)
class Start:
    config: Config
    dataset: Dataset
    notices: list[Notice]

    def __str__(self) -> str:
        said = [self.dataset.books, *self.dataset.notices, *self.notices]
        return "\n".join(map(str, said))


def look(given: Data, work: Workspace) -> tuple[Source, Proposal]:
    """`given` holds the path, and any choices that the user has made."""
    source = open_source(given, [*filter(None, [given.id]), *given.features], work.folder())
    return source, propose(source, given)


def start(source: Source, config: Config, work: Workspace, settle_missing: bool = True) -> Start:
    """Load the whole file, and settle what only that can show."""
    config.data.check()
    trial = load_somehow(source, config.data, work, settle_missing)
    return Start(replace(config, data=trial.data), trial.dataset, trial.notices)
