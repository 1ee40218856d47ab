"""A column's values as a reader would say them."""

from dataclasses import dataclass
from datetime import date

from elbowroom.data.fields import Field
from elbowroom.data.lines.measures import ORDER_VALUE, RECENT, RECENT_DAYS
from elbowroom.describe.vocabulary import is_recency
from elbowroom.display import number, percent
from elbowroom.read.dates import date_of

LEADING = ("$", "£", "€", "¥", "₹")  # signs that stand before the amount
EVERYDAY = {ORDER_VALUE: "Average purchase", RECENT: f"Spending of the last {RECENT_DAYS} days"}


def money(amount: float | None, currency: str | None) -> str:
    if amount is None:
        return "–"
    size = abs(amount)
    digits = f"{size:.2f}" if 0.01 <= size < 100 and size % 1 else number(size)
    sign = "-" if amount < 0 else ""
    return (
        f"{sign}{currency}{digits}"
        if currency in LEADING
        else f"{sign}{digits} {currency or ''}".strip()
    )


def days(count: float) -> str:
    return "1 day" if round(count) == 1 else f"{round(count):,} days"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


@dataclass(frozen=True)
class ValueFormat:
    field: Field
    currency: str | None
    years: bool = False
    calendar: bool = False  # a date is a day's number, not the days before the last
    last_day: int | None = None
    is_small: bool = False  # as a score from 1 to 5 is
    is_flag: bool = False  # 0 or 1, so that its mean is a rate

    @property
    def is_last_purchase(self) -> bool:
        field = self.field
        is_score = self.is_small and field.adds_up and not field.unit
        return not (self.calendar or is_score) and (
            is_recency(field.name) or field.unit == "days ago"
        )

    @property
    def name(self) -> str:
        if self.is_last_purchase and self.field.adds_up:
            return "Last bought"
        if self.field.unit == "visits":
            return "Purchases"
        if self.field.unit == "money" and self.field.name.lower() == "monetary":
            return "Spending"
        if self.field.unit == "days":
            return "Customer for"
        return EVERYDAY.get(self.field.name, self.field.name)

    def __call__(self, value: float | None) -> str:
        field = self.field
        if value is None:
            return "–"
        if self.calendar:
            return day(date_of(round(value)))
        if field.counts_days and self.last_day and not self.is_last_purchase:
            return day(date_of(round(self.last_day - value)))
        if field.counts_days or self.is_last_purchase:
            return f"{days(value)} ago"
        if self.is_flag:
            return percent(value)
        if self.years:
            return f"{value:.0f}"
        match field.unit:
            case "money":
                return money(value, self.currency)
            case "share":
                return percent(value)
            case "days":
                return days(value)
        return number(value)
