"""Which of a source's columns a job reads, and as what."""

from dataclasses import dataclass
from functools import cached_property

from elbowroom.config import Data
from elbowroom.data.dataset import Learned
from elbowroom.data.fields import Field
from elbowroom.errors import UserError, quoted
from elbowroom.read.kinds import Kind, kind_of
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import Source


def asked(data: Data) -> dict[str, str]:
    """Each column that the parameters name, with the parameter that does."""
    groups: dict[str, list[str | None]] = {"data.id": [data.id]}
    if lines := data.lines:
        named = [lines.category, lines.date, lines.invoice, lines.refunded, lines.discount]
        groups["data.lines"] = [*lines.amount, *named, *lines.skip, *lines.refunds]
    else:
        groups["data.value"] = list(data.value)
        groups["data.features"] = list(data.features)
    groups["data.describe"] = list(data.describe)
    return {name: parameter for parameter, names in groups.items() for name in names if name}


@dataclass(frozen=True)
class Plan:
    places: dict[str, int]  # of each column that is read
    numbers: list[Field]  # a converted part's f0, f1 …
    zeroed: list[bool]  # whether an empty cell of each is 0
    fillable: list[bool]  # or may be filled at all
    describe: dict[int, Field]  # its d0, d1 …; those that lines give are not among them

    @cached_property
    def _keys(self) -> list[str]:
        return [name_key(field.name) for field in self.numbers]

    def place_of(self, name: str) -> int:
        """Among the numbers."""
        return self._keys.index(name_key(name))


def _field(
    source: Source, name: str, place: int, given: dict[str, Kind], describing: bool = False
) -> Field:
    """Its kind is the one that the user has given, or else the one that its first cells show."""
    kind = next((kind for own, kind in given.items() if name_key(own) == name_key(name)), None)
    if kind or not source.head:
        return Field(name, kind or "number")
    return Field(name, kind_of(name, source.head.text(place), describing))


def _numbers(
    source: Source,
    data: Data,
    places: dict[str, int],
    given: dict[str, Kind],
    known: Learned | None,
) -> list[Field]:
    if lines := data.lines:
        return [Field(name) for name in lines.numbers]
    if known:
        fields = known.fields or [Field(name) for name in data.features]
    else:
        fields = [_field(source, name, places[name], given) for name in data.features]
    by_place = {places[field.name]: field for field in fields}
    for name in data.value:
        if by_place.get(places[name], Field(name)).kind != "number":
            raise UserError(f"data.value names {quoted(name)}, which is not a number. Remove it.")
    return fields + [Field(name) for name in data.value if places[name] not in by_place]


def plan(source: Source, data: Data, given: dict[str, Kind], known: Learned | None) -> Plan:
    """`given` holds the kinds that the user has set."""
    wanted, present = asked(data), set(map(name_key, source.columns))
    if data.lines:  # what is not in the file may be something that the lines give
        wanted = {
            name: parameter
            for name, parameter in wanted.items()
            if parameter != "data.describe" or name_key(name) in present
        }
    places = locate(source.name, source.columns, wanted)
    numbers = _numbers(source, data, places, given, known)
    own = len(data.lines.amount if data.lines else data.features)
    blank = set(map(name_key, data.blank_is_zero))
    zeroed = [
        j >= own
        or (field.kind == "number" and (data.missing == "zero" or name_key(field.name) in blank))
        for j, field in enumerate(numbers)
    ]
    fillable = [
        zero or data.missing == "median" or field.kind == "category"
        for zero, field in zip(zeroed, numbers, strict=True)
    ]
    if known:
        fillable[:own] = [fill is not None for fill in known.fills[:own]]
    describe = {
        j: _field(source, name, places[name], given, describing=True)
        for j, name in enumerate(data.describe)
        if name in places
    }
    return Plan(places, numbers, zeroed, fillable, describe)
