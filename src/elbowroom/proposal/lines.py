"""The `data` parameters for a file of orders or invoice lines."""

from msgspec.structs import replace

from elbowroom.config import Data, Lines
from elbowroom.data.lines.measures import ORDER_VALUE, RFM, TENURE
from elbowroom.errors import listed, quoted
from elbowroom.notices import Notice, note, warning
from elbowroom.proposal import amounts, status
from elbowroom.proposal.amounts import Amount
from elbowroom.proposal.column import Column
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.identity import Buyer, Structure
from elbowroom.proposal.roles import Role, coordinates
from elbowroom.read.currency import names_currencies


def _category(structure: Structure, customer: Column, order: Column | None) -> Column | None:
    """Words for the goods: they vary within an order, or the name says so."""
    words = [c for c in structure.keys if c.numbers is None and c not in (customer, order)]
    regulars = customer.distinct < customer.filled / 2
    words = [c for c in words if not (regulars and c.distinct > 2 and customer.determines(c))]
    words = [c for c in words if not c.unique and not names_currencies(c.cells)]
    found = [c for c in words if c.hints("category") and "customer" not in c.name.lower()]
    if not found and order and not order.unique:
        varying = [
            c for c in words if c.few and (order.agreement(c) or 0) < 0.5 < c.filled / c.rows
        ]
        found = [c for c in varying if not c.hints("party", "status", "group")]
    return min(found, key=lambda column: column.distinct, default=None)


def _said(values: dict[str, list[str]]) -> str:
    return ", or ".join(f"{quoted(name)} is {' or '.join(found)}" for name, found in values.items())


def _notices(
    buyer: Buyer, amount: Amount | None, lines: Lines, states: list[Column]
) -> list[Notice]:
    found, name = [], quoted(buyer.column.name)
    if buyer.undecided and buyer.column.hints("first name"):
        text = f"{name} is only part of a customer's name."
        found.append(warning(text, "Add a column with the whole name, and set data.id to it."))
    elif buyer.undecided:
        found.append(
            warning(
                f"The rows may be orders by {name}, or customers themselves.",
                f"For orders set data.id to {name}; else set data.lines to null and list "
                "data.features.",
            )
        )
    elif buyer.rival:
        text = f"{name} is taken as the customer, but {quoted(buyer.rival.name)} repeats too."
        found.append(warning(text, "Check data.id."))
    if amount is None:
        found.append(warning("No column is clearly the amount.", "Set data.lines.amount."))
    elif amount.doubtful:
        text = f"The amount is taken to be {' × '.join(map(quoted, lines.amount))}."
        found.append(warning(text, "Check data.lines.amount."))
    if lines.skip:
        found.append(note(f"Lines do not count where {_said(lines.skip)}: see data.lines.skip."))
    if lines.refunds:
        found.append(note(f"Lines subtract where {_said(lines.refunds)}: see data.lines.refunds."))
    for column in states:
        named = [*lines.skip.get(column.name, []), *lines.refunds.get(column.name, [])]
        if len(rest := sorted(set(column.levels) - set(named))) > 1:
            found.append(
                note(
                    f"Lines count where {quoted(column.name)} is {listed(rest)}.",
                    "List any that should not in data.lines.skip.",
                )
            )
    return found


def _with_money(lines: Lines, amount: Amount, structure: Structure, customer: Column) -> Lines:
    refunded = amounts.refunded(amount, structure.measures)
    discount, is_rate = amounts.discount(amount, structure.measures)
    taken_off = refunded or (None if is_rate else discount)
    columns = [column for column in structure.columns if column.name != lines.category]
    return replace(
        lines,
        amount=[column.name for column in amount.columns],
        category=None if amount.per_invoice else lines.category,
        amount_per="invoice" if amount.per_invoice else None,
        skip=status.skipped(columns, customer, amount.values, refunded is not None),
        refunds=status.refunds(columns, customer, amount.values),
        refunded=taken_off.name if taken_off else None,
        discount=discount.name if discount and is_rate else None,
    )


def propose(structure: Structure, buyer: Buyer, given: Data) -> Proposal:
    columns, customer = structure.columns, buyer.column
    order, date = structure.order_of(customer), structure.date(customer)
    category = _category(structure, customer, order)
    degrees = coordinates(columns)
    measures = [c for c in structure.measures if c not in (customer, order, *degrees)]
    own = [c for c in measures if customer.determines(c) and not c.hints("amount", "price")]
    currencies = [column for column in columns if names_currencies(column.cells)]
    measures = [c for c in measures if c not in own] or measures
    amount = amounts.choose(measures, order, currencies, category is not None)
    names = [column.name if column else None for column in (category, date, order)]
    lines = Lines(category=names[0], date=names[1], invoice=names[2], fill_down=buyer.carried)
    if amount:
        lines = _with_money(lines, amount, structure, customer)

    reasons: dict[str | None, str] = {
        lines.date: "date",
        lines.invoice: "invoice",
        lines.category: "category",
    }
    reasons |= dict.fromkeys(lines.skip, "skip")
    reasons |= dict.fromkeys(lines.refunds, "refunds")
    reasons |= {lines.refunded: "taken off the amount", lines.discount: "discount"}
    reasons |= dict.fromkeys(lines.amount, f"amount: {amount.why}" if amount else "")

    traits = [column for column in own if column not in measures]  # such as age

    def role(column: Column) -> Role:
        if column is customer:
            return Role(column.name, "id", buyer.why)
        if column.name in reasons:
            return Role(column.name, "lines", reasons[column.name])
        if column.name and (column.few or column in traits) and customer.determines(column):
            return Role(column.name, "describe", "one value for each customer")
        return Role(column.name, "unused", "not needed for the sums")

    two_sided = amount and any(amounts.is_other_side(column, amount) for column in measures)
    roles = [role(column) for column in columns]
    derived = [TENURE, ORDER_VALUE, *filter(None, [lines.category])] if lines.date else []
    data = replace(
        given,
        id=None if buyer.undecided else customer.name,
        # Categories add up to the monetary value, and would count it twice.
        features=RFM if lines.date and lines.category else [],
        describe=[each.column for each in roles if each.role == "describe"] + derived,
        blank_is_zero=lines.amount if two_sided else [],
        currency=given.currency or (amount.currency if amount else None),
        lines=lines,
    )
    states = [c for c in columns if c.hints("status") and c.few and not customer.determines(c)]
    states = [column for column in states if "status" in column.name.lower() or column.distinct < 8]
    return Proposal(data, roles, _notices(buyer, amount, lines, states))
