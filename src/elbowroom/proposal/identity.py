"""Who the customer is: what repeats across orders, and what it determines."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elbowroom.proposal.column import MOST_GROUPS, NEARLY_ALL, Column
from elbowroom.proposal.roles import is_code, is_measure
from elbowroom.proposal.status import placeholders

FEWEST = 6  # customers that a column must have, if its name does not say that it holds them
REPEATING = 0.9  # distinct values for each row, below which repeats are no slip
NAMESAKES = 1.5  # customers for each name, at the most
MOST_KEYS = 40  # columns that are compared with each other


def _may_be_key(column: Column) -> bool:
    if not column.name or column.distinct < 2 or column.dated or column.clock:
        return False
    if column.numbers is None or is_code(column) or column.hints("party", "invoice"):
        return not column.fractional
    if not column.bare or column.hints("measure", "quantity", "price", "not money"):
        return False
    # Serial numbers fill their range; counts and amounts crowd at its low end.
    values = column.figures
    low, high = values.min(), values.max()
    even = np.median(values) - low > 0.3 * (high - low)
    dense = column.distinct > (high - low) / 2 and column.distinct > 2 * FEWEST
    long = low >= 1000 and len(str(int(low))) == len(str(int(high)))
    return bool(even and (dense or (long and (values % 10 == 0).mean() < 0.5)))


def is_surely_customer(column: Column) -> bool:
    return column.hints("customer") or (column.email and not column.hints("thing"))


@dataclass(frozen=True)
class Buyer:
    column: Column
    why: str
    rival: Column | None = None  # fits nearly as well
    carried: bool = False  # its name stands only above or on its first line
    undecided: bool = False  # the rows may as well be customers themselves


class Structure:
    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.keys = [column for column in columns if _may_be_key(column)][:MOST_KEYS]
        self.measures = [c for c in columns if is_measure(c) and c not in self.keys]
        self.dates = [c for c in columns if c.dated and c.name and c.filled > c.rows / 5]

    def date(self, customer: Column | None = None) -> Column | None:
        """When a line happened: not a birthday, which the customer determines."""

        def merit(column: Column) -> tuple[bool, bool, float]:
            own = bool(customer and customer.determines(column))
            return not column.hints("other date"), not own, round(column.filled / column.rows, 1)

        return max(self.dates, key=merit, default=None)

    def _on_one_day(self, column: Column) -> bool:
        date = self.date()
        if date is None:
            return column.hints("invoice")
        agreement = column.agreement(date.days)
        if agreement is None:  # a single day, whose times may tell
            agreement = column.agreement(date)
        return column.hints("invoice") if agreement is None else agreement >= NEARLY_ALL

    @cached_property
    def orders(self) -> list[Column]:
        """Keys that hold several lines of one moment together."""
        repeating = [c for c in self.keys if not c.unique and not is_surely_customer(c)]
        days = min((column.days.distinct for column in self.dates), default=0)
        found = [c for c in repeating if self._on_one_day(c) and c.distinct >= days]
        return [c for c in found if any(c.determines(key) for key in self.keys if key is not c)]

    def order_of(self, customer: Column) -> Column | None:
        """The column that numbers this customer's orders."""
        finer = [c for c in self.keys if c is not customer and c.distinct >= customer.distinct]
        found = [c for c in finer if c in self.orders and c.determines(customer)]
        found += [c for c in finer if c.hints("invoice")]
        # Where each order is one line, its number never repeats.
        found += [c for c in finer if c.unique and c.filled > c.rows / 2 and self._is_serial(c)]
        return max(found, key=lambda c: (c.hints("invoice"), c in self.orders), default=None)

    @staticmethod
    def _is_serial(column: Column) -> bool:
        coded = column.share(r"^\S*\d\S*$") > NEARLY_ALL
        return coded and not (column.email or column.hints("index", "thing") or column.counting)

    def _holds_orders(self, column: Column) -> bool:
        return any(order is not column and order.determines(column) for order in self.orders)

    def _sets_price(self, column: Column) -> bool:
        prices = [m for m in self.measures if m.fractional or m.hints("price")]
        return any(column.determines(price) and not price.hints("place") for price in prices)

    def _is_trait(self, column: Column, others: list[Column]) -> bool:
        """As Retail or Trade is, in a column called Customer."""
        finer = (c for c in others if c.distinct > 2 * column.distinct)
        return column.distinct < FEWEST and any(c.determines(column) for c in finer)

    def _merit(self, column: Column, others: list[Column]) -> tuple[float, ...]:
        sure = is_surely_customer(column) and not self._is_trait(column, others)
        return (
            self._holds_orders(column) or not self.orders,
            sure,
            not (sure and self.dates and self._on_one_day(column)),
            sure or not column.hints("thing"),
            sure or not self._sets_price(column),
            sure or column.distinct < REPEATING * column.filled,
            round(math.log2(column.distinct)) if not sure else 0,
            round((column.filled - column.counts[placeholders(column)].sum()) / column.rows, 1),
            column.hints("customer", "party"),
            # A number before an address, and that before a name, which namesakes share.
            not column.email
            and column.share(r"\d") > NEARLY_ALL
            and "name" not in column.name.lower(),
            column.email,
            column.distinct,
        )

    @staticmethod
    def _tells_apart(key: Column, name: Column) -> bool:
        finer = name.distinct < key.distinct <= NAMESAKES * name.distinct
        coded = key.share(r"\d") >= NEARLY_ALL and not key.hints("thing")
        return finer and coded and key.filled >= name.filled and key.determines(name)

    def _independent(self, customer: Column) -> int:
        """How many measures there are besides a quantity and what goes with the customer."""
        rest = [m for m in self.measures if m.distinct > 1 and not customer.determines(m)]
        return sum(m.fractional or np.median(m.figures) > MOST_GROUPS for m in rest)

    def _named_buyer(self, best: Column) -> Buyer | None:
        numbered = any(c.hints("invoice") for c in self.keys) or self._holds_orders(best)
        if best.distinct >= REPEATING * best.filled and not (numbered and self.dates):
            return None  # as likely a slip in a table of customers
        varying = [c for c in [*self.measures, *self.dates] if c.distinct > 1]
        if len(varying) > 1 and all(best.determines(column) for column in varying):
            return None  # whole rows stand twice
        return Buyer(best, "names the customer, and repeats")

    def _unnamed_buyer(self, best: Column, others: list[Column]) -> Buyer | None:
        date, whole = self.date(best), [c for c in self.keys if c.unique and c.filled > c.rows / 2]
        if best.distinct < FEWEST or best.hints("thing") or any(map(is_surely_customer, whole)):
            return None
        if best.distinct >= REPEATING * best.filled:
            return None
        unrelated = [c for c in others if not (c.determines(best) or best.determines(c))]
        peers = [
            c for c in unrelated if self._merit(c, others)[:6] == self._merit(best, others)[:6]
        ]
        rival = next((c for c in peers if 2 * c.distinct > best.distinct), None)
        if self._holds_orders(best):
            return Buyer(best, "repeats across orders", rival)
        if not date or date.hints("other date"):
            return None
        whole = [column for column in whole if not column.hints("index")]
        coded = best.share(r"\d") > NEARLY_ALL or best.hints("party")
        measures = self._independent(best)
        invoiced = any(column.hints("invoice") for column in whole)
        if (coded and (invoiced or not whole or measures <= 3)) or measures <= 1:
            return Buyer(best, "repeats across dates", rival)
        if best.distinct > MOST_GROUPS and (invoiced or measures <= 3):
            return Buyer(best, "repeats across dates", rival, undecided=not invoiced)
        return None

    def buyer(self) -> Buyer | None:
        """The customer, if the rows are orders or their lines."""
        repeating = [c for c in self.keys if not c.unique and c not in self.orders]
        repeating = [c for c in repeating if not c.hints("invoice") and c.filled > c.rows / 10]
        if not repeating:
            return None
        best = max(repeating, key=lambda column: self._merit(column, repeating))
        if best.share(r"[\d@]") < NEARLY_ALL:  # namesakes have numbers of their own
            best = next((c for c in repeating if self._tells_apart(c, best)), best)
        others = [column for column in repeating if column is not best]
        if best.hints("first name") and self._unnamed_buyer(best, others):
            return Buyer(best, "is only part of a name", undecided=True)
        each_own = any(
            c.unique and c.filled > c.rows / 2 and c.hints("customer") for c in self.keys
        )
        if is_surely_customer(best) and not (
            each_own and best.distinct <= MOST_GROUPS and best.share(r"\d") < NEARLY_ALL
        ):
            return self._named_buyer(best)
        return self._unnamed_buyer(best, others)

    def row_key(self, stored: str | None) -> tuple[Column | None, str]:
        """The id in a table of customers, and why."""
        full = [c for c in self.keys if c.distinct > REPEATING * c.filled > c.rows / 2]
        mostly = [c for c in self.keys if c.distinct > c.rows / 3]
        if named := [
            c for c in mostly if c.hints("customer") or (c in full and is_surely_customer(c))
        ]:
            best = max(named, key=lambda c: (c.unique, c.filled, *self._merit(c, [])[-3:]))
            if best.unique or not any(c.unique and c.hints("id") for c in full):
                return best, "names the customer"
        full = [c for c in full if not c.hints("invoice", "index", "thing")]
        for column in self.columns:
            if column.name == stored and column.unique and not column.fractional:
                by_name = next((c for c in full if c.unique and c.hints("id")), None)
                return (by_name, "named like an id") if by_name else (column, "the stored index")
        for column in full:
            if column.hints("id", "party") and (column.unique or column is self.columns[0]):
                return column, "named like an id"
        whole = [c for c in full if c.unique and c.filled > NEARLY_ALL * c.rows and not c.counting]
        for column in whole:
            if column.numbers is None or column.padded:
                return column, "differs in every row"
        for column in whole:
            if is_code(column) or column is self.columns[0] and column.rows > MOST_GROUPS:
                return column, "distinct whole numbers that measure nothing"
        return None, ""

    def invoice_sign(self) -> str | None:
        """Why rows that are taken as customers look like invoices all the same."""
        numbers = [c.name for c in self.keys if c.hints("invoice") and c.hints("id", "code")]
        if numbers:
            return f"{numbers[0]!r} numbers invoices"
        if self.orders and self.measures:
            return f"{self.orders[0].name!r} seems to number invoices"
        quantities = any(m.hints("quantity") for m in self.measures)
        if self.dates and quantities and any(m.hints("amount", "price") for m in self.measures):
            return "the rows have a date, a quantity and an amount"
        return None
