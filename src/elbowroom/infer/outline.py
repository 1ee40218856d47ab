"""Which columns are keys, measures and dates, and which keys hold an order's lines together."""

from functools import cached_property

import numpy as np

from elbowroom.infer.column import NEARLY_ALL, Column
from elbowroom.infer.roles import is_code, is_measure
from elbowroom.read.names import locate

FEWEST = 6  # values of a column that could tell customers apart
MOST_KEYS = 60  # columns that are compared with each other
AGES, YEARS = (15, 105), (1900, 2100)


def _may_be_key(column: Column) -> bool:
    if not column.name or column.distinct < 2 or column.dated or column.clock:
        return False
    if column.numbers is None or is_code(column) or column.is_named("party", "invoice"):
        return not column.fractional or column.numbers is None
    if not column.bare or column.is_named("measure", "quantity", "price", "not money"):
        return False
    values = column.figures
    low, high = values.min(), values.max()
    if any(least <= low and high <= most for least, most in (AGES, YEARS)):
        return False
    # Serial numbers fill their range; counts and amounts crowd at its low end.
    even = np.median(values) - low > 0.3 * (high - low)
    dense = column.distinct > max((high - low) / 2, 2 * FEWEST)
    long = low >= 1000 and len(str(int(low))) == len(str(int(high)))
    return bool(even and (dense or (long and (values % 10 == 0).mean() < 0.5)))


def names_customers(column: Column) -> bool:
    return column.is_named("customer") or (column.email and not column.is_named("thing"))


class Outline:
    def __init__(self, source: str, columns: list[Column]) -> None:
        self.source, self.columns = source, columns
        keys = sorted(filter(_may_be_key, columns), key=lambda key: not names_customers(key))
        self.keys = [column for column in columns if column in keys[:MOST_KEYS]]
        self.measures = [column for column in columns if is_measure(column)]
        self.dates = [c for c in columns if c.dated and c.name and c.filled > c.rows / 5]
        self.invoices = [key for key in self.keys if key.is_named("invoice") and key.coded]

    def column(self, name: str, parameter: str) -> Column:
        """Give the column that a parameter names."""
        names = [column.name for column in self.columns]
        return self.columns[locate(self.source, names, {name: parameter})[name]]

    def date(self, customer: Column | None = None) -> Column | None:
        """Find when a line happened. That is not a birthday, which the customer determines."""

        def merit(column: Column) -> tuple[bool, bool, float]:
            own = bool(customer and customer.determines(column))
            return not column.is_named("other date"), not own, round(column.filled / column.rows, 1)

        return max(self.dates, key=merit, default=None)

    def is_on_one_day(self, key: Column) -> bool:
        """Whether the rows that share a value also share their day."""
        if not (date := self.date()):
            return False
        moment = date.days if date.days.distinct > 1 else date
        return key.distinct >= date.days.distinct / 2 and key.determines(moment)

    @cached_property
    def orders(self) -> list[Column]:
        """Give the keys that hold several lines of one moment together."""
        repeating = [key for key in self.keys if not key.unique and not names_customers(key)]
        found = [key for key in repeating if key in self.invoices or self.is_on_one_day(key)]
        return [c for c in found if any(c.determines(key) for key in self.keys if key is not c)]

    def order_of(self, customer: Column) -> Column | None:
        """Give the column that numbers this customer's orders."""
        finer = [key for key in self.keys if key is not customer and key.filled > key.rows / 2]
        finer = [key for key in finer if 2 * key.distinct >= customer.distinct]
        found = [key for key in finer if key in self.orders and key.determines(customer)]
        found += [key for key in finer if key in self.invoices]
        # Where each order is one line, its number never repeats.
        serial = [key for key in finer if key.unique and key.share(r"^\S*\d\S*$") > NEARLY_ALL]
        found += [
            c for c in serial if not (c.is_personal or c.is_named("index", "thing") or c.counting)
        ]
        # Without a number, one moment with one amount on several lines is an order.
        moment = self.date(customer)
        if (
            not found
            and moment
            and moment.distinct > moment.days.distinct
            and moment.determines(customer)
        ):
            found = (
                [moment] if any(moment.determines(c) for c in self.measures if c.fractional) else []
            )
        return max(found, key=lambda key: (key in self.orders, key in self.invoices), default=None)
