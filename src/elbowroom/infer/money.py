"""The amounts that the columns of invoice lines could give, and how arithmetic relates them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import quoted
from elbowroom.infer import arithmetic
from elbowroom.infer.arithmetic import MOST_MEASURES, TRIED_ROWS
from elbowroom.infer.column import NEARLY_ALL, Column
from elbowroom.infer.outline import Outline
from elbowroom.infer.roles import code_in
from elbowroom.read.currency import code_of, names_currencies

A_FEW_PERCENT = 0.03  # by which two amounts may differ, and still give one result
PERCENT = 100
LONG_NUMBER = 1e7  # such as a phone or a tax number


@dataclass(frozen=True)
class Amount:
    factors: tuple[Column, ...]  # one column, a quantity and a price, or none
    per_invoice: bool = False
    discount: Column | None = None  # a share that comes off
    refunded: Column | None = None  # money that comes off

    @cached_property
    def values(self) -> Array:
        """Give the amount of each row, as if every line counted."""
        values: Array = np.prod([factor.amounts for factor in self.factors], axis=0)
        if self.discount:
            whole = PERCENT if self.discount.amounts.max() > 1 else 1
            values = values * (1 - self.discount.amounts / whole)
        return values - np.abs(self.refunded.amounts) if self.refunded else values

    def __str__(self) -> str:
        taken_off = [quoted(column.name) for column in (self.discount, self.refunded) if column]
        said = " less ".join([" × ".join(quoted(c.name) for c in self.factors), *taken_off])
        return f"{said} once for each order" if self.per_invoice else said


def _may_be_money(column: Column, customer: Column) -> bool:
    if set(column.figures[:TRIED_ROWS]) == {0, 1}:
        return False
    if column.is_named("price", "deduction"):
        return True
    if column.is_named("amount", "not paid"):
        return not column.is_named("not money")
    is_long = not column.fractional and np.median(column.figures) >= LONG_NUMBER
    is_other = column.is_named("not money", "thing", "place", "party")
    return not (is_long or is_other or customer.determines(column))


def _takes_off(credit: Column, debit: Column) -> bool:
    """Whether it is a ledger's other side, or else is mostly empty and often the whole amount."""
    given = credit.amounts != 0
    if not debit.amounts[given].any():
        return bool((given | (debit.amounts != 0)).mean() > NEARLY_ALL)
    whole = arithmetic.are_equal(np.abs(credit.amounts), debit.amounts)[given]
    return bool(given.mean() < 1 / 3 < whole.mean() and not credit.is_named("not paid"))


class Money:
    def __init__(self, outline: Outline, customer: Column, order: Column | None) -> None:
        self.outline, self.order = outline, order if order and not order.unique else None
        found = [c for c in outline.measures if c not in (customer, order) and c.amounts.any()]
        found.sort(key=lambda column: not column.is_named("amount", "price", "quantity"))
        measures = found[:MOST_MEASURES]
        self.products = arithmetic.products(measures)
        counts = [column for column in measures if arithmetic.is_quantity(column)]
        self.quantities = [column for column in counts if column.is_named("quantity")] or counts
        self.columns = [c for c in measures if c not in counts and _may_be_money(c, customer)]
        if not counts and any(column.is_named("price") for column in measures):
            # Litres or kilos may be what the price is for.
            self.quantities = [
                c for c in self.columns if not c.is_named("amount", "price", "not paid")
            ]
        # A line without an order's number is an order of its own.
        own = -1 - np.arange(customer.rows)
        codes = np.where(self.order.codes >= 0, self.order.codes, own) if self.order else own
        self._orders = np.unique(codes, return_inverse=True)[1]
        self._totals: dict[Amount, Array] = {}

    def by_order(self, amount: Amount) -> Array:
        """Give the first orders' totals. As in `load`, an order's one amount is its largest."""
        if amount not in self._totals:
            totals = np.bincount(self._orders, amount.values)
            if amount.per_invoice:
                rising = np.abs(amount.values).argsort()
                totals[self._orders[rising]] = amount.values[rising]
            self._totals[amount] = totals[:: len(totals) // TRIED_ROWS + 1]
        return self._totals[amount]

    def are_alike(self, one: Amount, other: Amount) -> bool:
        ours, theirs = self.by_order(one), self.by_order(other)
        return bool(np.abs(ours - theirs).sum() <= A_FEW_PERCENT * np.abs(ours).sum())

    def is_of_order(self, column: Column) -> bool:
        """Whether an order has one value: on all its lines, on one, or as the sum of the rest."""
        lines, once = (self.by_order(Amount((column,), each)) for each in (False, True))
        is_sum_of_rest = arithmetic.holds(lines, 2 * once, lines != once)
        return bool(self.order and (self.order.fixes(column) or is_sum_of_rest))

    def less_discounts(self, amount: Amount) -> list[Amount]:
        """A discount of up to 100 may be a percentage or money, unless its name says which."""
        found = []
        for column in self.columns:
            if column.is_named("deduction") and not column.is_named("refunded"):
                is_rate = re.search("(?i)%|pct|percent|rate", column.name) or column.share("%")
                is_money = column.is_named("money") or code_in(column.name)
                if column.amounts.max() <= PERCENT and not is_money:
                    found.append(replace(amount, discount=column))
                if column.amounts.max() > 1 and not is_rate:
                    found.append(replace(amount, refunded=column))
        return found

    @cached_property
    def candidates(self) -> list[Amount]:
        payable = [column for column in self.columns if not column.is_named("deduction")]
        found = [Amount((column,)) for column in payable]
        found += [Amount((c,), True) for c in payable if c.distinct > 1 and self.is_of_order(c)]
        for debit, credit in product(payable, self.columns):
            if debit.sum > abs(credit.sum) and _takes_off(credit, debit):
                found.append(Amount((debit,), refunded=credit))
        prices = [c for c in payable if c.is_named("price") or not c.is_named("amount", "not paid")]
        prices = [c for c in prices if c not in self.products and c not in self.quantities]
        for factors in product(self.quantities[:2], prices):
            found += [Amount(factors), *self.less_discounts(Amount(factors))]
        return found

    @cached_property
    def wholes(self) -> list[tuple[Amount, Amount]]:
        """Give each candidate that is another with its additions and deductions, and that other."""
        terms = []
        for column in (c for c in self.columns if c.is_named("addition", "deduction")):
            sizes = np.sign(column.sum) * self.by_order(Amount((column,), self.is_of_order(column)))
            terms.append(-sizes if column.is_named("deduction") else sizes)
        columns = [a for a in self.candidates if len(a.factors) == 1]
        totals = [self.by_order(amount) for amount in columns]
        terms += [
            tax for tax, net in product(totals, repeat=2) if arithmetic.is_steady_share(tax, net)
        ]
        return [
            (whole, part)
            for whole, part in product(columns, self.candidates)
            if not whole.factors[0].is_named("not paid")
            and arithmetic.completes(self.by_order(whole), self.by_order(part), terms)
        ]

    @cached_property
    def conversions(self) -> dict[Amount, tuple[Amount, str | None]]:
        """Map each candidate in mixed currencies to the converted one, and its currency."""
        named = [column for column in self.outline.columns if names_currencies(column.cells)]
        mixed = [column for column in named if len(set(map(str.upper, column.levels))) > 1]
        single = [column.levels[0] for column in named if column not in mixed]
        found = {}
        for ours, theirs in product(self.candidates if mixed else [], repeat=2):
            rates = arithmetic.exchange_rates(ours.values, theirs.values, mixed[0])
            column = theirs.factors[-1]
            if rates and not column.is_named("not paid"):
                before, after = (arithmetic.unevenness(a.values, mixed[0]) for a in (ours, theirs))
                at_par = [level for level, rate in rates.items() if round(rate, 3) == 1]
                codes = [code_in(column.name), *map(code_of, [*at_par, *single])]
                if column.is_named("converted") or codes[0] or 2 * after < before:
                    found[ours] = theirs, next(filter(None, codes), None)
        return found

    def less_refunds(self, amount: Amount) -> Amount:
        """Deduct the column that holds what was paid back of each amount, if there is one."""
        for column in (c for c in self.columns if c.is_named("refunded") and not amount.refunded):
            net, back = replace(amount, refunded=column), Amount((column,), amount.per_invoice)
            gross = self.by_order(amount) + np.abs(self.by_order(back))
            is_net = any(np.allclose(gross, self.by_order(other)) for other in self.candidates)
            fits = (self.by_order(net) > -1).mean() > NEARLY_ALL
            same_currency = column.is_named("converted") == amount.factors[-1].is_named("converted")
            if fits and same_currency and not is_net:
                return net
        return amount
