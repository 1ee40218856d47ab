"""From a new file to the parameters of its first run."""

from dataclasses import dataclass

from msgspec.structs import replace

from elbowroom.config import Config, Data, Standardise
from elbowroom.data.dataset import Dataset
from elbowroom.data.joining import joined
from elbowroom.evidence.advice import Advice
from elbowroom.features import wording
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn
from elbowroom.job.advise import advise
from elbowroom.model import fitting
from elbowroom.model.curve import Curve
from elbowroom.notices import Notice
from elbowroom.parallel.workspace import Workspace
from elbowroom.proposal import propose
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.trial import load_somehow
from elbowroom.read import open_source
from elbowroom.read.source import Source

FIRST = Config(standardise=Standardise(transform="auto"))


@dataclass(frozen=True)
class Start:
    """All of a first run that does not depend on k."""

    config: Config
    dataset: Dataset
    encoder: Encoder
    curve: Curve
    advice: Advice
    notices: list[Notice]

    def __str__(self) -> str:
        said = [self.dataset.books, *self.dataset.notices, *self.notices, ""]
        said += [*wording.sentences(self.encoder, self.dataset.fields), self.advice]
        return "\n".join(map(str, said))


def look(given: Data, work: Workspace, by_row: bool = False) -> tuple[Source, Proposal]:
    """`given` holds the path, and any choices that the user has made. See `propose`."""
    source = open_source(given, [*filter(None, [given.id]), *given.features], work.folder())
    source = joined(source, given, iter(work.folder, None), None)
    return source, propose(source, given, by_row)


def start(source: Source, config: Config, work: Workspace, settle_missing: bool = True) -> Start:
    """Settle what only the whole file can show: the empty cells, the period, and k."""
    config.data.check()
    trial = load_somehow(source, config, work, settle_missing)
    dataset, config = trial.dataset, replace(config, data=trial.data)
    if (lines := config.data.lines) and lines.days is None:
        # So that a longer file at the next refresh is still comparable.
        lines = replace(lines, days=dataset.learned.days)
        config = replace(config, data=replace(config.data, lines=lines))
    encoder = learn(dataset, config.standardise, work)
    curve = fitting.search(dataset, encoder, config.settings, config.elbow.k_max, work)
    advice = advise(dataset, encoder, curve, work)
    config = replace(config, k=advice.recommended_k)
    return Start(config, dataset, encoder, curve, advice, trial.notices)
