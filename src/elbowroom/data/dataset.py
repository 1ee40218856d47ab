"""The loaded table: one checked row for each customer."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data.books import Books
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part, stacked
from elbowroom.notices import Notice
from elbowroom.read.notation import Notation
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


class Dataset(Record, frozen=True):
    source: str
    fields: list[Field]  # the features
    money: list[str]  # the features that are amounts of one thing; empty if that is not known
    describe: list[Field]  # numbers, dates as days since 1970, or text
    value: list[str]  # the parts' columns that add up to a customer's worth
    parts: list[Part]
    learned: Learned
    books: Books
    notices: list[Notice]
    text_ids: bool = False  # the source stores them as text, whatever they look like
    horizon: int | None = None  # days; the parts then hold e0, e1 … as of that long before the end

    @property
    def features(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def files(self) -> list[Path]:
        return [part.path for part in self.parts]

    def columns(self, names: list[str]) -> Array:
        """Whole columns of numbers, each as a row."""
        return stacked(self.parts, names)

    def feature_groups(self, places: list[int]) -> Iterator[Array]:
        """Whole columns, several at a time: opening a wide file is slow."""
        step = max(1, CELLS_AT_ONCE // self.rows)
        for start in range(0, len(places), step):
            yield self.columns([f"f{j}" for j in places[start : start + step]])

    def within(self, folder: Path) -> "Dataset":
        return replace(self, parts=[replace(p, path=folder / p.path.name) for p in self.parts])

    def save(self, folder: Path) -> None:
        write_json(folder / INDEX, self.within(Path()))
