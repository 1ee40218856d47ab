"""The third decision: what the customer paid."""

import math
from dataclasses import dataclass, replace
from typing import Any

from elbowroom.config import Lines
from elbowroom.infer.arithmetic import growth
from elbowroom.infer.column import Column
from elbowroom.infer.money import Amount, Money
from elbowroom.infer.proposal import MOST_CHOICES, Question
from elbowroom.infer.signals import CLEAR, Scored, Signal, ranked, scored, wins
from elbowroom.overrides import LINES, Overrides
from elbowroom.read.names import name_key

# Powers of the quantity. A unit price is surely below the first, and a total above the second.
STEADY, GROWING = 0.7, 0.5
VARIED = 50  # distinct amounts that are no flat prices, however many orders there are
MOST_INSTALMENTS = 12
NO_AMOUNT = Amount(())


@dataclass(frozen=True)
class Paid:
    amount: Amount
    reason: str
    currency: str | None = None
    question: Question | None = None


def settings(amount: Amount) -> dict[str, Any]:
    """Give the amount as keys of data.lines."""
    return {
        "amount": [factor.name for factor in amount.factors],
        "amount_per": "invoice" if amount.per_invoice else "line",
        "discount": amount.discount and amount.discount.name,
        "refunded": amount.refunded and amount.refunded.name,
    }


def _is_unit_price(price: Column, quantity: Column, money: Money) -> bool:
    """Unless both are named, there must be a product that fixes the price."""
    listed = any(key.determines(price) for key in money.outline.keys if key is not money.order)
    is_named = quantity.is_named("quantity") and price.is_named("price")
    return (listed or is_named) and growth(price, quantity)[1] < STEADY


def _sums_lines(total: Amount, money: Money) -> bool:
    lines = [a for a in money.candidates if not a.per_invoice and a.factors != total.factors]
    return total.per_invoice and any(money.are_alike(total, line) for line in lines)


def _repeats_total(amount: Amount, money: Money) -> bool:
    """Equal amounts in an order may also be instalments, or lines at a flat price."""
    once, order, date = replace(amount, per_invoice=True), money.order, money.outline.date()
    if not order or once not in money.candidates or money.are_alike(amount, once):
        return False
    is_explained = _sums_lines(once, money) or any(once == whole for whole, _ in money.wholes)
    is_varied = amount.factors[0].distinct > min(order.distinct / 4, VARIED)
    # Lines differ in their goods, and instalments only in their number.
    goods = [
        key
        for key in money.outline.keys
        if key.distinct > MOST_INSTALMENTS or key.is_named("thing")
    ]
    is_itemised = amount.factors[0].filled < order.filled or not all(map(order.fixes, goods))
    is_itemised = is_itemised or not order.fixes(amount.factors[0])
    return (is_explained or (is_varied and is_itemised)) and (
        date is None or order.fixes(date.days)
    )


def _evidence(amount: Amount, money: Money) -> dict[Signal, object]:
    column, is_single = amount.factors[-1], len(amount.factors) == 1
    counts = amount.factors[:-1] or [each for each in money.quantities if each.distinct > 1]
    grows = [growth(column, quantity)[0] > GROWING for quantity in counts]
    is_price = any(_is_unit_price(column, quantity, money) for quantity in counts)
    is_price = column in money.products.values() or (is_price and not column.is_named("money"))
    is_alone = money.columns == [column] and not column.is_named("not paid")
    # A value may be that of the parcel or the house.
    is_vague = column.is_named("value") and not column.is_named("spending")
    is_plain = not (amount.discount or amount.refunded)
    return {
        Signal.IN_ONE_CURRENCY: amount in dict(money.conversions.values()),
        Signal.IS_WHOLE: any(amount == whole for whole, _ in money.wholes),
        Signal.SUMS_LINES: _sums_lines(amount, money),
        Signal.IS_PRODUCT: is_single and column in money.products,
        Signal.UNIT_PRICE: not is_single and is_price,
        Signal.TWO_SIDES: is_single
        and amount.refunded
        and abs(amount.refunded.sum) < column.sum / 3,
        Signal.ONLY_MONEY: is_single and is_alone and column.fractional and all(grows),
        Signal.NAMED_PAID: is_single and column.is_named("amount") and not is_vague,
        Signal.NAMED_PRICE: column.is_named("price") and not column.is_named("amount"),
        Signal.NAMED_NOT_PAID: column.is_named("not paid"),
        Signal.IGNORES_DISCOUNT: not is_single and is_plain and money.less_discounts(amount),
        Signal.IN_MIXED_CURRENCIES: amount in money.conversions,
        Signal.IS_PART: any(
            amount == part or (money.are_alike(amount, part) and not money.are_alike(amount, whole))
            for whole, part in money.wholes
        ),
        Signal.IS_FACTOR: is_single and is_price and not amount.per_invoice,
        Signal.COUNTS_TWICE: _repeats_total(amount, money) if is_single else any(grows),
    }


def _doubt(best: Scored[Amount], rivals: list[Scored[Amount]]) -> str | None:
    if best.score < CLEAR:
        return "No column is clearly a sales amount. Without one, recency and frequency remain."
    likely = [r for r in rivals if r.score >= CLEAR and Signal.NAMED_NOT_PAID not in r.signals]
    if not likely and wins(best, rivals):
        return None
    rival = (likely or rivals)[0].candidate
    return f"{best.candidate} differs from {rival}, and the file does not show which was paid."


def _choice(amount: Amount, candidates: list[Amount]) -> Overrides:
    """Make the choice that sets an amount, and tells it from others on its columns."""
    own, twins = settings(amount), [settings(c) for c in candidates if c.factors == amount.factors]
    keys = ["amount", *(key for key in own if any(twin[key] != own[key] for twin in twins))]
    return Overrides({f"{LINES}.{key}": own[key] for key in keys})


def _fits(amount: Amount, given: Overrides, lines: Lines) -> bool:
    own = {key: value for key, value in settings(amount).items() if f"{LINES}.{key}" in given}
    return all(name_key(str(own[key])) == name_key(str(getattr(lines, key))) for key in own)


def decide(money: Money, given: Overrides, lines: Lines) -> Paid:
    """Decide what a line's amount is. `lines` holds the keys that the user has given."""
    is_given = f"{LINES}.amount" in given
    fitting = [amount for amount in money.candidates if not is_given or _fits(amount, given, lines)]
    if not fitting:
        factors = (money.outline.column(name, LINES) for name in lines.amount)
        return Paid(Amount(tuple(factors), lines.amount_per == "invoice"), "as given")
    distinct: list[Scored[Amount]] = []
    for each in ranked([scored(amount, _evidence(amount, money)) for amount in fitting]):
        if not any(money.are_alike(each.candidate, other.candidate) for other in distinct):
            distinct.append(each)
    best, *rivals = distinct
    currency, question = dict(money.conversions.values()).get(best.candidate), None
    if is_given:
        rivals = [rival for rival in rivals if best.score - rival.score < CLEAR]
    if (rivals or not is_given) and (doubt := _doubt(best, rivals)):
        least = min(0, rivals[0].score) if rivals and best.score >= CLEAR else -math.inf
        offered = [each.candidate for each in distinct if each.score >= least][:MOST_CHOICES]
        if best.score < CLEAR and money.outline.dates and not is_given:
            offered.insert(0 if best.score < 0 else len(offered), NO_AMOUNT)
        choices = [_choice(amount, fitting) for amount in offered]
        question = Question(doubt, "Which column is what the customer paid?", choices)
    reason = "as given" if is_given else best.reason
    return Paid(money.less_refunds(best.candidate), reason, currency, question)
