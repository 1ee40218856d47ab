"""Every signal that `init` weighs, and the rule by which a candidate wins.

Arithmetic and structure weigh 5 or more. A name or a word weighs 4 at the most.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Generic, TypeVar

T = TypeVar("T")

CLEAR = 2  # the least score of a winner, and its least lead


class Signal(Enum):
    # What a row is: a sale above zero, and a customer below.
    CUSTOMER_REPEATS = 12, "the customer's column repeats with other figures"
    ROWS_FORM_ORDERS = 6, "the rows form orders"
    ROWS_MULTIPLY = 5, "a quantity times a price gives a third column"
    ONE_AMOUNT = 5, "each row has one amount"
    KEY_REPEATS = 5, "a key with many values repeats"
    NAMED_INVOICE = 4, "a column is named as an invoice's number"
    NAMED_QUANTITY = 2, "a column is named as a quantity"
    DATED = 2, "each row has a date"
    UNDATED = -5, "the rows have no date of their own"
    OWN_DATE = -10, "the only date is a birthday, or the day of joining"
    MANY_MEASURES = -5, "each row has many measures"
    NO_KEY_REPEATS = -5, "no key repeats"
    CUSTOMER_ONCE = -12, "each customer stands once"

    # Who the customer is.
    ADDRESSES = 5, "holds e-mail addresses"
    HAS_PROFILE = 5, "has many values, each with whole orders and details of its own"
    NAMED_CUSTOMER = 4, "is named as the customer"
    NAMED_PARTY = 2, "is named as a person, a firm or an account"
    NAMED_THING = -4, "is named as something else"
    NAMESAKES = -5, "merges namesakes whom another column tells apart"
    PATCHY = -5, "is empty on many rows for which another column has a customer"
    FEW_VALUES = -5, "has only a few values"
    IS_DETAIL = -5, "follows from a column with far more values"
    SETS_PRICE = -5, "fixes the price, as a product does"
    IS_ORDER = -6, "never comes back on another day"
    SPLITS_ORDERS = -12, "varies within an order"

    # What they paid.
    IN_ONE_CURRENCY = 8, "has every amount in one currency"
    IS_WHOLE = 6, "adds up from another amount and the taxes, fees or discounts"
    SUMS_LINES = 6, "is the sum of the order's lines"
    IS_PRODUCT = 6, "is a quantity times a price"
    UNIT_PRICE = 5, "the price does not grow with the quantity"
    TWO_SIDES = 5, "each row has one side or the other, as in a ledger"
    ONLY_MONEY = 5, "is the only column of money"
    NAMED_PAID = 4, "is named as an amount"
    NAMED_PRICE = 2, "is named as a price"
    NAMED_NOT_PAID = -4, "is named as a cost, a tax, a fee or a balance"
    IGNORES_DISCOUNT = -6, "leaves a discount out"
    IN_MIXED_CURRENCIES = -8, "mixes currencies that another column has converted"
    IS_PART = -12, "is a part of another amount"
    IS_FACTOR = -12, "is a price that another column multiplies"
    COUNTS_TWICE = -12, "would count a quantity or an order's total twice"

    # Which rows count. Each value of a short column is a candidate for leaving its rows out.
    UNDOES_NO_SALE = 3, "has negative amounts that undo no sale"
    REPEATS_SALES = 3, "repeats the amounts of other rows"
    IN_STATUS = 2, "stands in the order's status or the ledger's type"
    IN_OTHER_STATUS = 2, "stands in a status that may be that of something else"
    WORD_FOR_NO_SALE = 2, "says that there was no sale"
    WORD_FOR_SALE = -2, "says that there was a sale"
    NETS_OFF = -12, "is already taken off by negative rows"

    # Whether whole numbers are a code above zero, or a measure.
    PADDED = 8, "has leading zeros"
    LONG_DIGITS = 5, "is as long as a phone number or a timestamp"
    LIKE_POSTCODES = 5, "has one length, and clumps or repeats as postcodes do"
    NAMED_CODE = 4, "is named as a key or a code"
    NAMED_MEASURE = -4, "is named as a measure"

    def __init__(self, weight: int, words: str) -> None:
        self.weight, self.words = weight, words


@dataclass(frozen=True)
class Scored(Generic[T]):
    candidate: T
    signals: list[Signal]

    @property
    def score(self) -> int:
        return sum(signal.weight for signal in self.signals)

    @property
    def reason(self) -> str:
        """Give the weightiest signal in the candidate's favour."""
        best = max(self.signals, key=lambda signal: signal.weight, default=None)
        return best.words if best and best.weight > 0 else "is the likeliest"


def scored(candidate: T, evidence: Mapping[Signal, object]) -> Scored[T]:
    return Scored(candidate, [signal for signal, holds in evidence.items() if holds])


def ranked(candidates: list[Scored[T]]) -> list[Scored[T]]:
    return sorted(candidates, key=lambda each: -each.score)


def wins(best: Scored[T], rivals: list[Scored[T]]) -> bool:
    return best.score >= CLEAR + max([0, *(rival.score for rival in rivals)])
