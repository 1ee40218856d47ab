"""Equations that hold between columns of numbers, row by row."""

from itertools import permutations

import numpy as np

from elbowroom.arrays import Array
from elbowroom.infer.column import Column

TRIED_ROWS = 2000
MOST_MEASURES = 20  # that are compared with each other
MOST_TERMS = 5
LEAST_ROWS = 3
MOSTLY = 0.9  # of the rows on which an equation must hold
ROUNDING, ROUNDING_SHARE = 0.021, 0.001
STEADY_RATE = 1.3  # how far a rate of exchange may move within a file


def are_equal(one: Array, other: Array) -> Array:
    equal: Array = np.abs(one - other) <= ROUNDING + ROUNDING_SHARE * np.abs(one)
    return equal


def holds(one: Array, other: Array, rows: Array) -> bool:
    """Whether the two are equal on nearly all of these rows."""
    return bool(rows.sum() >= LEAST_ROWS and are_equal(one, other)[rows].mean() > MOSTLY)


def is_quantity(column: Column) -> bool:
    unnamed = not column.is_named("amount", "price", "not paid", "not money", "thing")
    return column.is_named("quantity") or (column.is_small and unnamed)


def products(measures: list[Column]) -> dict[Column, Column]:
    """Map each column that is a quantity times a price to that price."""
    found, measures = {}, measures[:MOST_MEASURES]
    for quantity in filter(is_quantity, measures):
        counts = quantity.amounts[:TRIED_ROWS]
        for price, total in permutations([c for c in measures if c is not quantity], 2):
            totals, prices = total.amounts[:TRIED_ROWS], price.amounts[:TRIED_ROWS]
            if holds(totals, counts * prices, (counts > 1) & (totals != 0)):
                found[total] = price
    return found


def growth(money: Column, quantity: Column) -> tuple[float, float]:
    """Bound the power of the quantity that the money grows with: 0 for a price, else 1."""
    rows = (money.amounts > 0) & (quantity.amounts > 0)
    counts, sizes = np.log(quantity.amounts[rows]), np.log(money.amounts[rows])
    if rows.sum() < LEAST_ROWS or not np.ptp(counts):
        return -np.inf, np.inf
    slope = np.cov(counts, sizes, bias=True)[0, 1] / counts.var()
    error = (sizes - slope * counts).std() / (counts.std() * np.sqrt(len(counts)))
    return float(slope - 2 * error), float(slope + 2 * error)


def completes(whole: Array, part: Array, terms: list[Array]) -> bool:
    """Whether some of the terms, added to `part`, give `whole`. The best is taken at each step."""
    differing, rest = ~are_equal(whole, part), list(terms)
    for _ in range(min(MOST_TERMS, len(rest))):
        misses = [np.sqrt(np.abs(whole - part - term)).sum() for term in rest]
        part = part + rest.pop(int(np.argmin(misses)))
        if holds(whole, part, differing):
            return True
    return False


def is_steady_share(part: Array, whole: Array) -> bool:
    """Whether it is one small share of the other in every row, as a tax is."""
    rows = whole > 0
    rate = np.median(part[rows] / whole[rows]) if rows.any() else 0.0
    return bool(0 < rate < 1 / 3) and holds(part, rate * whole, rows)


def exchange_rates(ours: Array, theirs: Array, currency: Column) -> dict[str, float]:
    """Give each currency's ratio of two amounts, if it is steady and differs by currency."""
    rates = {}
    for code, level in enumerate(currency.levels):
        if (rows := (currency.codes == code) & (ours != 0) & (theirs != 0)).any():
            low, middle, high = np.quantile(theirs[rows] / ours[rows], [0.1, 0.5, 0.9])
            if not 0 < high <= STEADY_RATE * low:
                return {}
            rates[level] = float(middle)
    return rates if rates and max(rates.values()) > 1.02 * min(rates.values()) else {}


def unevenness(values: Array, currency: Column) -> float:
    """Say how many times the typical amount in one currency is that in another."""
    sizes = (
        np.abs(values[(currency.codes == c) & (values != 0)]) for c in range(currency.distinct)
    )
    typical = [float(np.median(size)) for size in sizes if len(size)]
    return max(typical) / min(typical)
