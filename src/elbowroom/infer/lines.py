"""The `data` parameters for a file of orders or invoice lines."""

from msgspec.structs import replace

from elbowroom.config import Config, Data, Lines
from elbowroom.data.fields import is_yes_or_no
from elbowroom.data.lines.measures import ORDER_VALUE, RECENT, RFM, TENURE
from elbowroom.errors import quoted
from elbowroom.infer import amount, rows
from elbowroom.infer.column import Column
from elbowroom.infer.customer import Buyer, placeholders
from elbowroom.infer.entries import Entries
from elbowroom.infer.money import Money
from elbowroom.infer.outline import Outline
from elbowroom.infer.proposal import Proposal, named
from elbowroom.notices import warning
from elbowroom.overrides import Overrides
from elbowroom.read.currency import names_currencies


def _category(outline: Outline, customer: Column, order: Column | None) -> Column | None:
    """Find the column of words for the goods: they vary within an order, or the name says so."""
    words = [c for c in outline.keys if c.numbers is None and c not in (customer, order)]
    regulars = customer.distinct < customer.filled / 2
    words = [c for c in words if not (regulars and c.distinct > 2 and customer.determines(c))]
    words = [c for c in words if not (c.unique or c.is_personal or names_currencies(c.cells))]
    found = [c for c in words if c.is_named("category") and "customer" not in c.name.lower()]
    if not found and order and not order.unique:
        varying = [
            c for c in words if c.few and (order.agreement(c) or 0) < 0.5 < c.filled / c.rows
        ]
        found = [
            c
            for c in varying
            if not is_yes_or_no(c.levels) and not c.is_named("status", "vague status", "group")
        ]
    return min(found, key=lambda column: column.distinct, default=None)


def _where(values: dict[str, list[str]]) -> str:
    return "; ".join(f"{quoted(name)} is {', '.join(found)}" for name, found in values.items())


def propose(
    outline: Outline, customer: Column, buyer: Buyer, given: Overrides, data: Data
) -> Proposal:
    """Propose how to read lines. `data` holds the path and the keys that the user has given."""
    asked = data.lines or Lines()
    order, date = outline.order_of(customer), outline.date(customer)
    if "data.lines.invoice" in given:
        order = outline.column(asked.invoice, "data.lines") if asked.invoice else None
    paid = amount.decide(Money(outline, customer, order), given, asked)
    rule, doubt = rows.Rule(), None
    if "data.lines.skip" not in given:
        has_balance = any(measure.is_named("balance") for measure in outline.measures)
        entries = Entries(customer, order, paid.amount, has_balance)
        rule, doubt = rows.decide(entries, outline.columns)
    has_line_amounts = paid.amount.factors and not paid.amount.per_invoice
    category = _category(outline, customer, order) if has_line_amounts else None
    lines = Lines(
        category=category.name if category else None,
        date=date.name if date else None,
        invoice=order.name if order else None,
        drop_guests=bool(placeholders(customer)),
        **amount.settings(paid.amount),
    )
    data = replace(data, id=customer.name, currency=data.currency or paid.currency, lines=lines)
    lines = (rule.overrides | given).applied(Config(data=data)).data.lines or lines

    used = [customer.name, lines.date, lines.invoice, lines.category, *lines.numbers]
    rest = [
        c for c in outline.columns if c.name and c.name not in [*used, *lines.skip, *lines.refunds]
    ]
    details = [c for c in rest if c.few or (c in outline.measures and not c.is_named("amount"))]
    describe = [c.name for c in details if customer.determines(c) and not c.is_personal]
    unused = {column.name: "" for column in rest if column.name not in describe}
    if lines.date:
        describe += [
            TENURE,
            *([ORDER_VALUE] if lines.amount else []),
            *filter(None, [lines.category]),
        ]
    # Categories add up to the monetary value, and would count it twice.
    features = RFM if lines.date and lines.category else []
    if data.outcome and lines.date and lines.amount:
        features = [*RFM, TENURE, ORDER_VALUE, RECENT]
        describe = [name for name in describe if name not in features]
    two_sided = paid.amount.refunded and not paid.amount.refunded.is_named("deduction")
    data = replace(
        data,
        features=features,
        describe=describe,
        blank_is_zero=lines.amount if two_sided else [],
        lines=lines,
    )
    decisions = {
        "rows": "orders, or their lines",
        "customer": f"{quoted(customer.name)}: {buyer.reason}",
        "amount": f"{paid.amount}: {paid.reason}" if lines.amount else "",
        "date": named([lines.date] if lines.date else []),
        "invoice": named([lines.invoice] if lines.invoice else []),
        "category": named([lines.category] if lines.category else []),
        "left out": _where(lines.skip),
        "refunds": _where(lines.refunds),
        "describe": named(data.describe),
    }
    text = "The file has no sales amount, so customers are segmented by recency and frequency."
    notices = [] if lines.amount else [warning(text, "If it has one, set data.lines.amount.")]
    return Proposal(data, decisions, unused, notices, buyer.question or paid.question or doubt)
