"""From a new file to the parameters of its first run."""

from dataclasses import dataclass

from msgspec.structs import replace

from elbowroom.config import Config, Data, Standardise
from elbowroom.data.dataset import Dataset
from elbowroom.data.joining import joined
from elbowroom.errors import UserError, counted
from elbowroom.evidence.advice import Advice
from elbowroom.features import wording
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn, require_rows
from elbowroom.infer import propose
from elbowroom.infer.proposal import OpenQuestion, Proposal, Question
from elbowroom.infer.survey import Survey, survey
from elbowroom.infer.trial import load_with_missing_policy
from elbowroom.job.advise import advise
from elbowroom.model import fitting
from elbowroom.model.curve import Curve
from elbowroom.notices import Notice
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.read import open_source
from elbowroom.read.source import Source

UNREADABLE = "the file cannot be read in this way"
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


@dataclass(frozen=True)
class NewFile:
    """A file that has been opened and surveyed, with its side tables."""

    source: Source
    survey: Survey
    base: Config  # the defaults, with the file's path

    def propose(self, given: Overrides) -> tuple[Config, Proposal]:
        asked = given.applied(self.base)
        proposal = propose(self.survey, given, asked.data)
        return given.applied(replace(asked, data=proposal.data)), proposal

    def _result(self, given: Overrides, work: Workspace) -> str | UserError:
        """The customers and the total under one choice, with the likeliest for later questions."""
        try:
            config, _ = self.propose(given)
            settle = "data.missing" not in given
            books = load_with_missing_policy(self.source, config, work, settle).dataset.books
        except UserError as error:
            return error
        total = "" if books.counted.amount is None else f", {books.counted.amount:,.2f}"
        return counted(books.customers, "customer") + total

    def settled(self, given: Overrides, work: Workspace) -> tuple[Config, Proposal]:
        """The parameters, or else an `OpenQuestion`."""
        config, proposal = self.propose(given)
        if not (question := proposal.question):
            return config, proposal
        results = [self._result(given | choice, work) for choice in question.choices]
        if isinstance(results[0], UserError) and not any(isinstance(r, str) for r in results):
            raise results[0]
        distinct: dict[str, Overrides] = {}
        for result, choice in zip(results, question.choices, strict=True):
            distinct.setdefault(result if isinstance(result, str) else UNREADABLE, choice)
        if len(results) > len(distinct) == 1:  # the choices make no difference
            return self.settled(given | question.choices[0], work)
        doubt = question.doubt
        if self.propose(given | question.choices[0])[1].question:
            doubt += " The figures assume the first choice of the next question."
        raise OpenQuestion(Question(doubt, question.text, list(distinct.values())), list(distinct))


def open_file(data: Data, given: Overrides, work: Workspace) -> NewFile:
    """`data` holds the path and the side tables."""
    base = replace(FIRST, data=data)
    data = given.applied(base).data
    data.check_reading()
    source = open_source(data, [*filter(None, [data.id]), *data.features], work.folder())
    source = joined(source, data, iter(work.folder, None), None)
    return NewFile(source, survey(source), base)


def start(source: Source, config: Config, given: Overrides, work: Workspace) -> Start:
    """Settle what only the whole file can show: the empty cells, the period, and k."""
    trial = load_with_missing_policy(source, config, work, settle="data.missing" not in given)
    dataset, config = trial.dataset, replace(config, data=trial.data)
    if (lines := config.data.lines) and "data.lines.days" not in given:
        # So that a longer file at the next refresh is still comparable.
        lines = replace(lines, days=dataset.learned.days)
        config = replace(config, data=replace(config.data, lines=lines))
    encoder = learn(dataset, config.standardise, work)
    curve = fitting.search(dataset, encoder, config.settings, config.elbow.k_max, work)
    advice = advise(dataset, encoder, curve, work)
    if "k" not in given:
        config = replace(config, k=advice.recommended_k)
    require_rows(dataset, encoder, config.k)
    return Start(config, dataset, encoder, curve, advice, trial.notices)
