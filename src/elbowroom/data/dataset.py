"""The loaded table: one checked row for each customer."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part, feature_column, stacked
from elbowroom.data.reconciliation import Reconciliation
from elbowroom.notices import Notice
from elbowroom.read.kinds import Kind, Notation
from elbowroom.read.names import name_key
from elbowroom.records import Record
from elbowroom.storage import write_json

CELLS_AT_ONCE = 2**23
INDEX = "table.json"


class Learned(Record, frozen=True):
    """What reading the training file decided, and scoring must repeat."""

    fills: list[float | None] = []  # for an empty cell in each number column
    fields: list[Field] = []  # the features of a table of customers
    value: list[str] = []  # the columns that add up to a customer's worth
    currency: str | None = None
    currency_column: str | None = None  # that names it in each row
    categories: list[str] | None = None
    other: str | None = None  # the feature that the remaining categories fold into
    first_day: int | None = None
    last_day: int | None = None
    days: int | None = None  # that the lines in the period cover
    per_invoice: bool = False  # the amount is the invoice's, not the line's
    full_discount: int = 1  # what the discount column holds for all of the price: 1 or 100
    nobody: list[str] = []  # the ids that stand for no customer
    notations: dict[str, Notation] = {}  # how the file wrote its columns
    spellings: list[str] = []  # of levels and categories, where they are not ASCII
    letters: str = ""  # of the ids, that Unicode can write in two ways
    refunds_are_visits: bool = False  # as in models of format 1

    @property
    def slots(self) -> list[str]:
        return [*(self.categories or []), *filter(None, [self.other])]


class Request(Record, frozen=True):
    """What a load must know besides the parameters."""

    kinds: dict[str, Kind] = {}  # overrule what the cells say
    known: Learned | None = None  # a training run's decisions, to be repeated
    scoring: bool = False  # the customers are only assigned
    as_of: date | None = None
    since: int | None = None  # the day after which spending is compared with that before


class HeldBack(Record, frozen=True):
    """The customers as of some days before the last, with `came_back` and `spent_next`."""

    days: int
    parts: list[Part]


class Dataset(Record, frozen=True):
    source: str
    fields: list[Field]  # the features
    money: list[str]  # the features that are amounts of one thing; empty if that is not known
    describe: list[Field]  # numbers, dates as days since 1970, or text
    value: list[str]  # the parts' columns that add up to a customer's worth
    parts: list[Part]
    learned: Learned
    reconciliation: Reconciliation
    notices: list[Notice]
    text_ids: bool = False  # the source stores them as text, whatever they look like
    held_back: HeldBack | None = None
    recent_days: int | None = None  # that the parts' `spent_before` and `spent_after` each cover
    filled: dict[int, int] = {}  # the empty cells of each feature that has any
    outcome: str | None = None  # the column of `before_outcome` that holds data.outcome
    titles: dict[str, str] = {}  # by the column's name

    def titled(self, field: Field) -> Field:
        """Give the field under the name that readers know it by."""
        return replace(field, name=self.titles.get(field.name, field.name))

    @property
    def from_lines(self) -> bool:
        return not self.learned.fields

    @property
    def features(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def by_name(self) -> list[int]:
        """Give the features' indexes, in an order that data.features has no say in."""
        return sorted(range(len(self.fields)), key=lambda j: name_key(self.fields[j].name))

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def before_outcome(self) -> "Dataset":
        """Give the customers who have an outcome. For lines, that is as of the held-back day."""
        if not self.held_back:
            return self
        return replace(self, parts=self.held_back.parts, held_back=None)

    @property
    def files(self) -> list[Path]:
        earlier = self.held_back.parts if self.held_back else []
        return [part.path for part in [*self.parts, *earlier]]

    def columns(self, names: list[str], known: bool = False) -> Array:
        """Give whole columns of numbers, each as a row."""
        return stacked(self.parts, names, known)

    def feature_groups(self, indices: list[int], known: bool = False) -> Iterator[Array]:
        """Give whole columns, several at a time: opening a wide file is slow."""
        step = max(1, CELLS_AT_ONCE // self.rows)
        for start in range(0, len(indices), step):
            yield self.columns([feature_column(j) for j in indices[start : start + step]], known)

    @property
    def folder(self) -> Path:
        return self.parts[0].path.parent

    def within(self, folder: Path) -> "Dataset":
        """Give the same table, with its files in another folder."""

        def moved(parts: list[Part]) -> list[Part]:
            return [replace(part, path=folder / part.path.name) for part in parts]

        held = self.held_back and replace(self.held_back, parts=moved(self.held_back.parts))
        return replace(self, parts=moved(self.parts), held_back=held)

    def save(self) -> None:
        write_json(self.folder / INDEX, self.within(Path()))
