"""Which columns of invoice lines hold the money."""

import re
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from elbowroom.arrays import Array
from elbowroom.proposal.column import NEARLY_ALL, Column
from elbowroom.proposal.naming import words
from elbowroom.read import currency

MOST_MEASURES = 20  # that are compared with each other
TRIED_ROWS = 500
USUAL_QUANTITY = 25  # the median of a column of quantities is below this
STEADY_RATE = 1.3  # how far a rate of exchange may move within a file


@dataclass(frozen=True)
class Amount:
    columns: list[Column]  # one, or a quantity and a price
    why: str
    per_invoice: bool = False
    doubtful: bool = False
    currency: str | None = None

    @property
    def values(self) -> Array:
        product: Array = np.prod([_numbers(column) for column in self.columns], axis=0)
        return product


def _numbers(column: Column) -> Array:
    assert column.numbers is not None
    return column.numbers


def _mostly_equal(one: Array, other: Array) -> bool:
    both = (np.abs(one) > 0) & ~np.isnan(other)
    close = np.abs(one - other)[both] <= 0.011 + 1e-3 * np.abs(one[both])
    return len(close) > 2 and bool(close.mean() > 0.9)


def _is_quantity(column: Column) -> bool:
    if column.hints("quantity"):
        return True
    small = not column.fractional and 1 <= np.median(column.figures) < USUAL_QUANTITY
    return bool(small and not column.hints("amount", "price", "not money", "thing"))


def _is_balance(column: Column, others: list[Column]) -> bool:
    steps = np.abs(np.diff(_numbers(column)[:TRIED_ROWS]))
    return any(_mostly_equal(np.abs(_numbers(c)[1:TRIED_ROWS]), steps) for c in others)


def _is_product(measures: list[Column]) -> Column | None:
    """A column that is a quantity times another."""
    for quantity in filter(_is_quantity, measures):
        counts = _numbers(quantity)[:TRIED_ROWS]
        several = np.flatnonzero(counts > 1)
        for price, total in permutations([c for c in measures if c is not quantity], 2):
            if _mostly_equal(_numbers(total)[several], counts[several] * _numbers(price)[several]):
                return total
    return None


def _is_multiplied(money: Column, quantity: Column) -> bool:
    """Whether what is called a price already counts the quantity: then 3 or 7 divides it."""
    cents, counts = np.round(_numbers(money) * 100), _numbers(quantity)
    for prime in 3, 7:
        divides, several = cents % prime == 0, (counts % prime == 0) & (counts > 0)
        if several.sum() >= 8 and divides[several].mean() > NEARLY_ALL:
            return bool((~several).any() and divides[~several].mean() < 0.8)
    return False


def _of_whole_order(column: Column, order: Column | None) -> bool:
    """The same on all lines of an order, or written on one of them."""
    if order is None or order.unique:
        return False
    filled = order.codes[(column.codes >= 0) & (order.codes >= 0)]
    once = len(np.unique(filled)) == len(filled) > order.distinct / 2
    return once or (order.determines(column) and column.distinct > min(order.distinct, 200) / 4)


def _numbers_lines(column: Column, order: Column | None) -> bool:
    """Starts anew in each order, and rises."""
    if order is None or order.unique or column.fractional:
        return False
    values, same = _numbers(column), order.codes[1:] == order.codes[:-1]
    if same.sum() < 3 or same.all():
        return False
    rising, fresh = np.diff(values)[same] > 0, values[1:][~same] == np.nanmin(values)
    return bool(rising.mean() > NEARLY_ALL and fresh.mean() > NEARLY_ALL)


def _of_line(measures: list[Column]) -> Amount | None:
    if named := [column for column in measures if column.hints("amount")]:
        return Amount(named[:1], "the line's amount")
    if product := _is_product(measures):
        return Amount([product], "a quantity times a price")
    quantities = sorted(filter(_is_quantity, measures), key=lambda c: not c.hints("quantity"))
    money = [
        c
        for c in measures
        if c not in quantities and (c.hints("price") or not c.hints("not money"))
    ]
    if not money:
        return None
    best = max(money, key=lambda c: (c.hints("price"), c.fractional, np.abs(c.figures).sum()))
    alone = len(money) == 1 or best.hints("price")
    if not quantities or _is_multiplied(best, quantities[0]):
        return Amount([best], "the column of money", doubtful=not alone)
    if best.hints("price"):
        sure = quantities[0].hints("quantity")
        return Amount([quantities[0], best], "a quantity and a price", doubtful=not sure)
    # A line's amount grows with its quantity; a price does not.
    counts, sizes = _numbers(quantities[0]), np.abs(_numbers(best))
    more, fewer = (
        sizes[side] for side in (counts > np.nanmean(counts), counts <= np.nanmean(counts))
    )
    if not len(more) or np.nanmedian(more) > 1.25 * np.nanmedian(fewer) or best.hints("spending"):
        return Amount([best], "the column of money", doubtful=not alone)
    return Amount([quantities[0], best], "a quantity and a price", doubtful=True)


def code_in(name: str) -> str | None:
    """The currency that a name such as Amount_USD gives."""
    found = [word.upper() for word in re.findall(r"\b[a-z]{3}\b|[$€£]", words(name))]
    shouted = re.findall(r"(?<![A-Z])[A-Z]{3}(?![A-Z])|[$€£]", name)
    codes = (currency.code_of(w) for w in found if w in shouted or w in ("USD", "EUR", "GBP"))
    return next(filter(None, codes), None)


def _rates(ours: Array, theirs: Array, named: Column) -> dict[str, float]:
    """For each currency, theirs over ours, if that is steady within it and differs between."""
    rates = {}
    for code, level in enumerate(named.levels):
        rows = (named.codes == code) & (np.abs(ours) > 0) & (np.abs(theirs) > 0)
        if rows.any():
            low, middle, high = np.quantile(theirs[rows] / ours[rows], [0.1, 0.5, 0.9])
            if not 0 < high <= STEADY_RATE * low:
                return {}
            rates[level] = float(middle)
    return rates if rates and max(rates.values()) > 1.02 * min(rates.values()) else {}


def _unevenness(values: Array, named: Column) -> float:
    """How far the typical amount differs between currencies."""
    sizes = [
        np.abs(values[(named.codes == c) & (np.abs(values) > 0)]) for c in range(named.distinct)
    ]
    typical = [float(np.median(size)) for size in sizes if len(size)]
    return max(typical) / min(typical)


def _converted(amount: Amount, measures: list[Column], currencies: list[Column]) -> Amount:
    """The column that has every amount in one currency, if there is one."""
    mixed = [c for c in currencies if len(set(map(str.upper, c.levels))) > 1]
    if not mixed:
        return amount
    single = [currency.code_of(c.levels[0]) for c in currencies if c not in mixed]

    def says_so(column: Column) -> bool:
        return column.hints("converted") or bool(code_in(column.name))

    ours = amount.values
    for other in sorted(measures, key=lambda c: (c.hints("refunded"), -np.abs(c.figures).sum())):
        if other in amount.columns or not (rates := _rates(ours, _numbers(other), mixed[0])):
            continue
        at_par = [currency.code_of(level) for level, rate in rates.items() if abs(rate - 1) < 1e-3]
        code = next(filter(None, [code_in(other.name), *at_par, *single]), None)
        evener = _unevenness(ours, mixed[0]) / _unevenness(_numbers(other), mixed[0])
        if says_so(amount.columns[-1]) or evener < 1 / 2:
            return replace(amount, currency=code_in(amount.columns[-1].name) or code)
        if says_so(other) or evener > 2:
            return replace(amount, columns=[other], why="in one currency", currency=code)
    return replace(amount, currency=code_in(amount.columns[-1].name))


def choose(
    measures: list[Column], order: Column | None, currencies: list[Column], by_category: bool
) -> Amount | None:
    measures = [c for c in measures if c.figures.any()]
    measures = sorted(measures, key=lambda c: not c.hints("amount", "price", "quantity"))
    measures = measures[:MOST_MEASURES]
    measures = [c for c in measures if not _is_balance(c, [o for o in measures if o is not c])]
    measures = [c for c in measures if not _numbers_lines(c, order) and not c.hints("discount")]
    whole = [column for column in measures if _of_whole_order(column, order)]
    found = _of_line([column for column in measures if column not in whole])
    totals = [column for column in whole if column.hints("amount")]
    if not found and (money := [column for column in whole if not _is_quantity(column)]):
        totals = totals or [max(money, key=lambda column: np.abs(column.figures).sum())]
    # The total is what was paid, after discounts, but only the lines have a category.
    line_is_named = found and found.columns[0].hints("amount")
    if totals and not (found and not found.doubtful and (by_category or line_is_named)):
        best = max(totals, key=lambda column: "total" in words(column.name))
        found = Amount([best], "the order's total, counted once", per_invoice=True)
    return found and _converted(found, measures, currencies)


def is_other_side(column: Column, amount: Amount) -> bool:
    """As credit is to debit: each line has one or the other."""
    ours, theirs = np.abs(amount.values) > 0, np.abs(_numbers(column)) > 0
    return bool(theirs.any() and not (ours & theirs).any() and (ours | theirs).mean() > NEARLY_ALL)


def discount(amount: Amount, measures: list[Column]) -> tuple[Column | None, bool]:
    """What comes off a quantity times a price, and whether it is a rate or money."""
    found = [column for column in measures if column.hints("discount") and column.figures.any()]
    if len(amount.columns) == 1 or not found:
        return None, False
    column, largest = found[0], found[0].figures.max()
    says_rate = re.search("%|pct|percent|rate|prozent", words(column.name)) or column.share("%")
    looks_it = largest <= 1 or (largest <= 100 and column.few and not column.hints("spending"))
    return column, bool(says_rate or looks_it)


def refunded(amount: Amount, measures: list[Column]) -> Column | None:
    """A column with the part of each amount that was paid back."""
    values, found = np.abs(amount.values), []
    for column in measures:
        if is_other_side(column, amount):
            return column
        if column.hints("refunded") and column not in amount.columns and column.figures.any():
            back = np.abs(_numbers(column))
            alike = column.hints("converted") == amount.columns[-1].hints("converted")
            if alike and not (back > 1.05 * values).any() and column.figures.max() > 1:
                found.append(column)
    return found[0] if found else None
