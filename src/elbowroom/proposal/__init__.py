"""The `data` parameters that `init` proposes for a new file."""

import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from elbowroom.errors import UserError
from elbowroom.proposal.naming import named
from elbowroom.proposal.roles import FEW, Column, role, survey
from elbowroom.read.header import is_number
from elbowroom.read.source import Source


@dataclass(frozen=True)
class Proposal:
    data: dict[str, Any]
    roles: list[tuple[str, str, str]]  # column, role, reason


def _id(columns: list[Column]) -> tuple[Column | None, str]:
    """A column named like a customer, else like an id, else text that differs in every row."""
    usable = [c for c in columns if c.name and c.distinct > 1 and not (c.dated or c.fractional)]
    keys = [c for c in usable if named(c.name, "id") and not named(c.name, "invoice")]
    # Beside a unique id, an Account or Company that repeats is more likely a trait.
    trait = float("inf") if any(c.unique for c in keys) else FEW
    customers = [
        c
        for c in usable
        if named(c.name, "customer")
        and (c.unique or c.distinct > trait or named(c.name, "surely customer"))
    ]
    if customers:
        # "Customer ID" before "Customer name", which namesakes share.
        best = max(customers, key=lambda c: (c.unique, "name" not in c.name.lower(), c.distinct))
        return best, "names the customer" + ", and repeats" * best.repeats
    for column in keys:
        if column.unique or column is columns[0]:
            return column, "named like an id"
    for column in usable:
        wordy = column.numbers is None or column.padded
        if wordy and column.distinct == len(column.cells) and not named(column.name, "invoice"):
            return column, "differs in every row"
    return None, ""


def _lines(columns: list[Column], customer: Column) -> dict[str, Any] | None:
    """`data.lines`, if the columns leave no doubt about the amount."""
    others = [c for c in columns if c is not customer and c.name and c.filled]

    def first(kind: str, numeric: bool | None = None) -> list[str]:
        fits = (c for c in others if numeric in (None, c.numbers is not None))
        return [c.name for c in fits if named(c.name, kind)][:1]

    product = first("quantity", True) + first("price", True)
    amount = first("amount", True) or product * (len(product) == 2)
    date = [c.name for c in others if c.dated and not named(c.name, "other date")]
    found = {
        "category": first("category", False),
        "date": date,
        "invoice": date and first("invoice"),
    }
    lines = {key: names[0] for key, names in found.items() if names}
    # With only an amount, or few repeats, a repeated id is as likely a slip in a customer table.
    convincing = amount and lines and customer.distinct < 0.9 * customer.filled
    return {"amount": amount} | lines if convincing else None


def _role_in_lines(column: Column, customer: Column, lines: dict[str, Any]) -> tuple[str, str]:
    for key, names in lines.items():
        if column.name in (names if key == "amount" else [names]):
            return f"lines.{key}", "by its name and cells"
    pairs = pa.table({"who": customer.cells, "what": column.cells}).drop_null()
    values = pairs.group_by(["who", "what"]).aggregate([]).num_rows
    if column.name and column.few and values <= 1.05 * customer.distinct:
        return "describe", "one value for each customer"
    return "unused", "not needed for the sums"


def _is_value(name: str) -> bool:
    """Years may head columns; other numbers mean that the header is missing."""
    name = name.split("#")[0]
    return is_number(name) and not re.fullmatch(r"(19|20)\d\d(\d\d)?", name)


def propose(source: Source) -> Proposal:
    columns = survey(source)
    if not columns:
        raise UserError(f"{source.name} has no rows under its header. Add a row for each customer.")
    numeric = [column.name for column in columns if column.numbers is not None]
    if sum(map(_is_value, numeric)) > len(numeric) / 2:
        raise UserError(
            f"{source.name} seems to have no header. Add a first row that names the columns."
        )
    id_, why = _id(columns)
    lines = _lines(columns, id_) if id_ and id_.repeats else None

    def judged(column: Column) -> tuple[str, str]:
        if column is id_:
            return "id", why
        return _role_in_lines(column, id_, lines) if id_ and lines else role(column)

    roles = [(column.name, *judged(column)) for column in columns]
    data = {
        "id": id_.name if id_ else None,
        "features": [name for name, kind, _ in roles if kind == "feature"],
        "describe": [name for name, kind, _ in roles if kind == "describe"],
        "lines": lines,
    }
    if not data["features"] and not lines:
        raise UserError(
            f"{source.name} has no column of varying numbers to segment by. Add one, such as "
            "spending."
        )
    return Proposal(data, roles)
