"""Every choice that shapes a result, laid out as in params.yaml."""

import codecs
from datetime import date as Day
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from elbowroom.errors import UserError, quoted
from elbowroom.kmeans.settings import (
    MOST_ITERATIONS,
    MOST_SEED,
    MOST_STARTS,
    Init,
    Method,
    Settings,
)
from elbowroom.records import Record

MOST_K = 250
MOST_FEATURES = 1000
MOST_DAYS = 100_000
LINE_OUTCOMES = ("next_spend", "came_back")
ANY_VALUE = "*"  # in `skip` and `refunds`: every cell that is not empty

Name = Annotated[str, Meta(pattern=r"\S", description="a name, in quotes")]
Names = Annotated[
    list[Name], Meta(max_length=MOST_FEATURES, description=f"at most {MOST_FEATURES:,} names")
]
Values = Annotated[
    dict[Name, list[Name]],
    Meta(description="columns with their values, such as {Status: [Cancelled]}"),
]
K = Annotated[int, Meta(ge=1, le=MOST_K)]
Missing = Literal["error", "drop", "zero", "median"]
Transform = Literal["none", "log1p", "share", "auto"]


def _refuse_repeats(parameter: str, names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise UserError(f"{parameter} names {quoted(name)} twice. Remove one.")


class Lines(Record, frozen=True):
    amount: Names = []
    category: Name | None = None
    date: Name | None = None
    invoice: Name | None = None
    amount_per: Literal["line", "invoice"] | None = None
    skip: Values = {}
    refunds: Values = {}
    refunded: Name | None = None
    discount: Name | None = None
    fill_down: bool = False
    drop_negative: bool = False
    drop_guests: bool = False
    house_account: bool = False
    until: Annotated[Day, Meta(description='a date in quotes, such as "2026-06-30"')] | None = None
    days: Annotated[int, Meta(ge=1, le=MOST_DAYS)] | None = None

    @property
    def numbers(self) -> list[str]:
        """List the columns of figures, in the order in which the ledger takes them."""
        return [*self.amount, *filter(None, [self.refunded, self.discount])]

    def check(self) -> None:
        if len(self.amount) > 2 or not (self.amount or self.date):
            raise UserError(
                "data.lines.amount must name one column, or two to multiply. Lines without "
                "amounts need data.lines.date."
            )
        needing_amounts = [self.category, self.refunded, self.discount]
        if not self.amount and any(needing_amounts):
            raise UserError("data.lines.category, refunded and discount need data.lines.amount.")
        _refuse_repeats("data.lines.amount", self.amount)
        if (self.until or self.days) and not self.date:
            raise UserError("data.lines.until and days need data.lines.date. Name that column.")
        if self.amount_per == "invoice" and not self.invoice:
            raise UserError("data.lines.amount_per needs data.lines.invoice. Name that column.")


class Join(Record, frozen=True):
    """A side table, with one row for each key."""

    path: Name = ""
    key: Name = ""
    encoding: Name | None = None
    sheet: Name | None = None


class Data(Record, frozen=True):
    path: Name = ""
    id: Name | None = None
    features: Names = []
    describe: Names = []
    value: Names = []
    outcome: Name | Values | None = None
    titles: Annotated[
        dict[Name, Name], Meta(description="columns with their titles, such as {MntWines: Wine}")
    ] = {}
    missing: Missing = "error"
    blank_is_zero: Names = []
    encoding: Name | None = None
    sheet: Name | None = None
    decimal: Literal["point", "comma"] | None = None
    day_first: bool | None = None
    date_format: Name | None = None
    currency: Name | None = None
    lines: Lines | None = None
    join: list[Join] = []
    public: Names = []

    @property
    def inputs(self) -> list[str]:
        return [self.path, *(join.path for join in self.join)]

    @property
    def is_public(self) -> bool:
        """Whether exact means may go in git."""
        return set(map(Path, self.inputs)) <= set(map(Path, self.public))

    @property
    def outcome_columns(self) -> list[str]:
        """List the file's columns that give the outcome. Lines give theirs by what came next."""
        if self.lines or not self.outcome:
            return []
        return [self.outcome] if isinstance(self.outcome, str) else list(self.outcome)

    def check_outcome(self) -> None:
        if self.lines and self.outcome and self.outcome not in LINE_OUTCOMES:
            raise UserError(
                "For invoice lines, data.outcome is next_spend or came_back. Choose one."
            )
        features = {name.casefold() for name in self.features}
        for name in self.outcome_columns:
            if name.casefold() in features:
                raise UserError(f"{quoted(name)} is data.outcome, so it is no feature. Remove it.")

    def check_reading(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UserError(
                f"data.encoding is {self.encoding!r}. Use a name such as utf-8, cp1252 or cp932."
            ) from None
        if self.date_format and "%" not in self.date_format:
            raise UserError(
                f'data.date_format is {self.date_format!r}. Use a pattern such as "%y-%m-%d".'
            )

    def check(self) -> None:
        if not self.path:
            raise UserError("data.path is empty. Name the file that holds the customers.")
        if self.lines and not self.id:
            raise UserError("data.lines needs data.id. Name the column that holds the customer.")
        if not self.lines and not self.features:
            raise UserError("data.features is empty. List the columns to segment by.")
        if self.id in self.features:
            raise UserError(f"{quoted(self.id)} is both data.id and a feature. Remove it from one.")
        _refuse_repeats("data.features", self.features)
        _refuse_repeats("data.describe", self.describe)
        _refuse_repeats("data.value", self.value)
        if not all(join.path and join.key for join in self.join):
            raise UserError("Each table in data.join needs a path and a key.")
        self.check_reading()
        self.check_outcome()
        if self.lines:
            self.lines.check()


class FeatureOptions(Record, frozen=True):
    """An exception for one feature."""

    transform: Literal["none", "log1p", "auto"] | None = None
    weight: Annotated[float, Meta(ge=1e-3, le=1e3, description="a number from 0.001 to 1,000")] = (
        1.0
    )
    kind: Literal["number", "category", "date"] | None = None


class Standardise(Record, frozen=True):
    transform: Transform = "none"
    set_aside: Annotated[
        float, Meta(ge=0, lt=0.5, description="a share below 0.5, such as 0.05")
    ] = 0.0
    columns: Annotated[
        dict[Name, FeatureOptions],
        Meta(description="features with exceptions: {Income: {weight: 2}}"),
    ] = {}
    guide: bool = True

    @property
    def kinds(self) -> dict[str, Literal["number", "category", "date"]]:
        return {name: column.kind for name, column in self.columns.items() if column.kind}


class Search(Record, frozen=True):
    method: Method = "thorough"
    init: Init = "k-means++"
    max_iter: Annotated[int, Meta(ge=0, le=MOST_ITERATIONS)] = 300


class Elbow(Record, frozen=True):
    k_max: K = 10


class Config(Record, frozen=True):
    seed: Annotated[int, Meta(ge=0, le=MOST_SEED)] = 0
    n_init: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 10
    k: K = 5
    refresh: Literal["keep", "refit"] = "keep"
    data: Data = field(default_factory=Data)
    standardise: Standardise = field(default_factory=Standardise)
    search: Search = field(default_factory=Search)
    elbow: Elbow = field(default_factory=Elbow)

    @property
    def settings(self) -> Settings:
        search = self.search
        return Settings(search.method, search.init, self.n_init, search.max_iter, self.seed)
