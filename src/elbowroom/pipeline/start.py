"""From a new file to the parameters of its first run."""

from dataclasses import dataclass

from msgspec.structs import replace

from elbowroom.config import Config, Data, Standardise
from elbowroom.data.joining import joined
from elbowroom.errors import EmptyCell, UserError, counted
from elbowroom.features.encoder import guidance, treatments
from elbowroom.infer import propose
from elbowroom.infer.proposal import OpenQuestion, Proposal, Question
from elbowroom.infer.survey import Survey, survey
from elbowroom.notices import warning
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import steps
from elbowroom.pipeline.run import Results
from elbowroom.read import open_source
from elbowroom.read.source import Source

UNREADABLE = "the file cannot be read in this way"
FIRST = Config(standardise=Standardise(transform="auto"))


def _missing_policies(data: Data) -> list[Data]:
    """List the policies from the strictest on.

    An id or a date cannot be filled, nor should a line's amount be.
    """
    if data.lines:
        return [data, replace(data, missing="drop")]
    options = [data, replace(data, missing="median"), replace(data, missing="drop")]
    if data.blank_is_zero == data.features:
        options[:2] = [replace(data, missing="zero", blank_is_zero=[])]
    return options


def load_with_missing_policy(
    source: Source, config: Config, given: Overrides, work: Workspace
) -> Results:
    """Load under the strictest `data.missing` that the file allows, unless the user has set one."""
    config.data.check()
    results = Results()
    results.source, results.baseline, results.work = source, None, work
    *stricter, last = [config.data] if "data.missing" in given else _missing_policies(config.data)
    for data in [*stricter, last]:
        results.config = replace(config, data=data)
        try:
            steps.load.run(results)
            break
        except EmptyCell:
            if data is last:
                raise
    return results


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
        """Give the customers and the total under one choice and the likeliest later ones."""
        try:
            config, _ = self.propose(given)
            reconciliation = load_with_missing_policy(
                self.source, config, given, work
            ).dataset.reconciliation
        except UserError as error:
            return error
        total = (
            ""
            if reconciliation.counted.amount is None
            else f", {reconciliation.counted.amount:,.2f}"
        )
        return counted(reconciliation.customers, "customer") + total

    def settled(self, given: Overrides, work: Workspace) -> tuple[Config, Proposal]:
        """Give the parameters, or else raise an `OpenQuestion`."""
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
    """Open and survey a file. `data` holds the path and the side tables."""
    base = replace(FIRST, data=data)
    data = given.applied(base).data
    data.check_reading()
    source = open_source(data, [*filter(None, [data.id]), *data.features], work.folder())
    source = joined(source, data, iter(work.folder, None), None)
    return NewFile(source, survey(source), base)


def _load_again(results: Results, data: Data) -> None:
    results.config = replace(results.config, data=data)
    steps.load.run(results)


def _leave_out_giveaways(results: Results) -> None:
    """Take them out of the parameters, since customers who are scored will not have them."""
    data, said = results.config.data, guidance(replace(results.encoder, guide=None, foretells=True))
    gone = {data.features[j] for j in results.encoder.giveaways}
    features, value = ([n for n in names if n not in gone] for names in (data.features, data.value))
    _load_again(results, replace(data, features=features, value=value))
    results.dataset.notices.extend(
        warning(text, "Customers to be scored would lack that.") for text in said
    )
    steps.standardise.run(results)


def start(source: Source, config: Config, given: Overrides, work: Workspace) -> Results:
    """Run the steps that settle what only the whole file shows: empty cells, the period and k."""
    results = load_with_missing_policy(source, config, given, work)
    config = results.config
    if (lines := config.data.lines) and "data.lines.days" not in given:
        # So that a longer file at the next refresh is still comparable.
        days, held_back = results.dataset.learned.days, results.dataset.held_back
        results.config = replace(config, data=replace(config.data, lines=replace(lines, days=days)))
        if config.data.outcome and days and held_back:
            # The guide learns from an earlier period, which must be as long as today's.
            _load_again(
                results, replace(config.data, lines=replace(lines, days=days - held_back.days))
            )
    steps.standardise.run(results)
    if results.encoder.giveaways and "data.features" not in given:
        _leave_out_giveaways(results)
    for step in steps.elbow, steps.advise:
        step.run(results)
    if "k" not in given:
        results.config = replace(results.config, k=results.advice.recommended_k)
    results.encoder.require_rows(results.dataset, results.config.k)
    return results


def described(results: Results, given: Overrides) -> str:
    """Say what `start` has found."""
    dataset, missing = results.dataset, results.config.data.missing
    said: list[object] = [dataset.reconciliation, *dataset.notices]
    if missing != "error" and "data.missing" not in given:
        said.append(f"The file has empty cells, so data.missing is {missing}.")
    encoder = results.encoder
    said += ["", *guidance(encoder), *treatments(encoder, dataset.fields), results.advice]
    return "\n".join(map(str, said))
