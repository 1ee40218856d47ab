"""Which of a source's columns a load reads and as what, and what its steps share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elbowroom.config import Data
from elbowroom.data.dataset import Learned, Request
from elbowroom.data.fields import KINDS, Field, Number
from elbowroom.errors import UserError, quoted
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.kinds import Kind, kind_of
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import Source


def asked(data: Data) -> dict[str, str]:
    """Give each column that the parameters name, with the parameter that does."""
    groups: dict[str, list[str | None]] = {"data.id": [data.id]}
    if lines := data.lines:
        named = [lines.category, lines.date, lines.invoice, lines.refunded, lines.discount]
        groups["data.lines"] = [*lines.amount, *named, *lines.skip, *lines.refunds]
    else:
        groups["data.value"] = list(data.value)
        groups["data.features"] = list(data.features)
    groups["data.describe"] = list(data.describe)
    groups["data.outcome"] = list(data.outcome_columns)
    return {name: parameter for parameter, names in groups.items() for name in names if name}


@dataclass(frozen=True)
class Plan:
    indices: dict[str, int]  # of each column that is read
    numbers: list[Field]  # a converted part's f0, f1 …
    zeroed: list[bool]  # whether an empty cell of each is 0
    fillable: list[bool]  # or may be filled at all
    describe: dict[int, Field]  # its d0, d1 …; those that lines give are not among them
    outcome: Field | None  # if that is one whole column

    @cached_property
    def _keys(self) -> list[str]:
        return [name_key(field.name) for field in self.numbers]

    def index_of(self, name: str) -> int:
        """Give a column's index among the number columns."""
        return self._keys.index(name_key(name))


def _field(
    source: Source, name: str, index: int, given: dict[str, Kind], describing: bool = False
) -> Field:
    """Give a column the kind that the user has set, or else the one that its first cells show."""
    kind = next((kind for own, kind in given.items() if name_key(own) == name_key(name)), None)
    if not kind and source.head:
        kind = kind_of(name, source.head.text(index), describing)
    return KINDS[kind or "number"](name)


def _numbers(
    source: Source,
    data: Data,
    indices: dict[str, int],
    given: dict[str, Kind],
    known: Learned | None,
) -> list[Field]:
    if lines := data.lines:
        return [Number(name) for name in lines.numbers]
    if known:
        fields = known.fields or [Number(name) for name in data.features]
    else:
        fields = [_field(source, name, indices[name], given) for name in data.features]
    by_index = {indices[field.name]: field for field in fields}
    for name in data.value:
        if not by_index.get(indices[name], Number(name)).adds_up:
            raise UserError(f"data.value names {quoted(name)}, which is not a number. Remove it.")
    return fields + [Number(name) for name in data.value if indices[name] not in by_index]


def plan(source: Source, data: Data, given: dict[str, Kind], known: Learned | None) -> Plan:
    """Decide how each column is read. `given` holds the kinds that the user has set."""
    wanted, present = asked(data), set(map(name_key, source.columns))
    if data.lines:  # what is not in the file may be something that the lines give
        wanted = {
            name: parameter
            for name, parameter in wanted.items()
            if parameter != "data.describe" or name_key(name) in present
        }
    indices = locate(source.name, source.columns, wanted)
    numbers = _numbers(source, data, indices, given, known)
    own = len(data.lines.amount if data.lines else data.features)
    blank = set(map(name_key, data.blank_is_zero))
    zeroed = [
        j >= own or (field.adds_up and (data.missing == "zero" or name_key(field.name) in blank))
        for j, field in enumerate(numbers)
    ]
    fillable = [
        zero or data.missing == "median" or field.has_levels
        for zero, field in zip(zeroed, numbers, strict=True)
    ]
    if known:
        fillable[:own] = [fill is not None for fill in known.fills[:own]]
    describe = {
        j: _field(source, name, indices[name], given, describing=True)
        for j, name in enumerate(data.describe)
        if name in indices
    }
    outcome = None
    if isinstance(data.outcome, str) and not data.lines:
        outcome = _field(source, data.outcome, indices[data.outcome], {})
    return Plan(indices, numbers, zeroed, fillable, describe, outcome)


@dataclass(frozen=True)
class Load:
    source: str
    data: Data
    plan: Plan
    request: Request
    folder: Path
    work: Workspace

    @property
    def known(self) -> Learned | None:
        return self.request.known
