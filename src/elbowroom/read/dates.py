"""Dates as people write them, as days since 1970."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array

Order = Literal["day", "month", "year"]  # what a date puts first
ORDERS: tuple[Order, ...] = ("day", "month", "year")
Readings = dict[Order, int]

EPOCH = date(1970, 1, 1).toordinal()
EXCEL_EPOCH = 25569  # a spreadsheet's number for 1 January 1970
SECONDS_A_DAY = 86_400
PIVOT_YEAR = 69  # as in POSIX: two digits from here up are of the 1900s
# How the months begin in English and the larger European languages, without accents.
MONTHS = [
    "jan ene gen",
    "feb fev",
    "mar mrz mrt maa",
    "apr abr avr",
    "may mai mei mag maj",
    "jun juin giu",
    "jul juil lug",
    "aug ago aou",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez dic",
]

_TIME = r"(T|[\s,_]+)\d{1,2}[:.]\d\d([:\s].*|[aApPZ+-].*)?$"


def day_of(when: date) -> int:
    return when.toordinal() - EPOCH


def date_of(day: int) -> date:
    return date.fromordinal(day + EPOCH)


# Before the first and after the last, a date stands for "none" or "never". So does day 0.
FIRST_REAL, LAST_REAL = day_of(date(1900, 1, 3)), day_of(date(2098, 12, 31))


def is_real(days: Array) -> Array:
    real: Array = (days >= FIRST_REAL) & (days <= LAST_REAL) & (days != 0)
    return real


def is_real_sql(day: str) -> str:
    return f"({day} BETWEEN {FIRST_REAL} AND {LAST_REAL} AND {day} <> 0)"


def without_times(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _TIME, "")


def _day(year: str, month: int | str, day: str) -> int | None:
    century = 0
    if len(year) <= 2:
        century = 2000 if int(year) < PIVOT_YEAR else 1900
    with suppress(ValueError):
        return day_of(date(century + int(year), int(month), int(day)))
    return None


def _month(text: str) -> int | None:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    for word in reversed(re.findall("[a-z]{3,}", plain)):  # a weekday comes earlier
        for number, starts in enumerate(MONTHS, 1):
            if word.startswith(tuple(starts.split())):
                return number
    return None


def _certain(text: str) -> int | None:
    """Give the day of a date that can be read in one way only."""
    year_first = re.fullmatch(r"(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[日일.]?", text)
    if found := year_first or re.fullmatch(r"((?:19|20|99)\d\d)(\d\d)(\d\d)(?:\d{6})?", text):
        return _day(*found.groups())
    # A month stands for its first day.
    if found := re.fullmatch(r"(\d{4})[-/年년] ?(\d\d?)[月월]?|((?:19|20)\d\d)(\d\d)", text):
        return _day(found[1] or found[3], found[2] or found[4], "1")
    if found := re.fullmatch(r"(\d\d?)[-/](\d{4})", text):
        return _day(found[2], found[1], "1")
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        return int(text[:5]) - EXCEL_EPOCH
    if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):  # Unix time, in seconds or milliseconds
        return int(text[:10]) // SECONDS_A_DAY
    if month := _month(text):
        if found := re.fullmatch(r"\D*(\d\d?)\D+(\d{4}|\d\d)", text):
            return _day(found[2], month, found[1])
        if found := re.fullmatch(r"(\d{4})\D+(\d\d?)", text):
            return _day(found[1], month, found[2])
        if found := re.fullmatch(r"[^\W\d]+\W+(\d{4})|[^\W\d]+[-'](\d\d)|(\d{4})\W+[^\W\d]+", text):
            return _day(found[1] or found[2] or found[3], month, "1")
    return None


def readings(text: str) -> Readings:
    """Give the day under each order of the parts that gives one."""
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", "", text.strip().lower())
    unparted = re.fullmatch(r"(\d\d?)(\d\d)((?:19|20)\d\d)", text)
    if found := unparted or re.fullmatch(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d?)", text):
        a, b, c = found.groups()
        days: dict[Order, int | None] = {}
        if len(c) > 1:
            days |= {"day": _day(c, b, a), "month": _day(c, a, b)}
        if len(a) == 2 and len(c) <= 2:
            days["year"] = _day(a, b, c)
    else:
        days = dict.fromkeys(ORDERS, _certain(text))
    return {order: day for order, day in days.items() if day is not None}


def by_format(text: str, date_format: str) -> Readings:
    """Read a date by a strptime pattern. A date that leaves nothing open needs none."""
    with suppress(ValueError, re.error):
        return dict.fromkeys(ORDERS, day_of(datetime.strptime(text.strip(), date_format)))
    found = readings(text)
    return found if len(found) == len(ORDERS) and len(set(found.values())) == 1 else {}


def _digits_sql(text: str) -> str:
    """Write SQL for how many digits the text begins with."""
    return f"length({text}) - length(ltrim({text}, '0123456789'))"


def _year_last_sql(order: Order) -> list[str]:
    """Give steps from a cell such as 6-16-14 to ISO text."""
    short = "substr({0}, 7, 2)"
    century = f"CASE WHEN {short} < '{PIVOT_YEAR}' THEN '20' ELSE '19' END"
    is_short = f"{_digits_sql('substr({0}, 7)')} = 2"
    year = f"CASE WHEN {is_short} THEN {century} || {short} ELSE substr({{0}}, 7, 4) END"
    month, day = (f"substr({{0}}, {start}, 2)" for start in ((4, 1) if order == "day" else (1, 4)))
    iso = f"{year} || '-' || {month} || '-' || {day}"
    return [
        "CASE WHEN {0} LIKE '_-%' THEN '0' || {0} ELSE {0} END",
        "CASE WHEN {0} LIKE '__-_-%' THEN substr({0}, 1, 3) || '0' || substr({0}, 4) ELSE {0} END",
        f"CASE WHEN {{0}} LIKE '__-__-%' THEN {iso} ELSE {{0}} END",
    ]


def day_sql(order: Order | None) -> list[str]:
    """Give the steps of SQL that turn a cell `{0}` in digits into a day.

    The cell has been cut to ten signs and is parted by dashes. `order` is what the training file's
    dates put first.
    """
    digits = _digits_sql("{0}")
    return [
        *(_year_last_sql(order) if order in ("day", "month") else []),
        f"""CASE WHEN {digits} = 4 AND {{0}} LIKE '____-__' THEN {{0}} || '-01' WHEN {digits} = 8
            THEN substr({{0}}, 1, 4) || '-' || substr({{0}}, 5, 2) || '-' || substr({{0}}, 7, 2)
            ELSE {{0}} END""",
        f"""CASE WHEN {digits} = 5 THEN CAST(substr({{0}}, 1, 5) AS INT) - {EXCEL_EPOCH}
            WHEN {digits} = 4 AND {{0}} LIKE '____-__-__'
            THEN DATE_DIFF('day', DATE '1970-01-01', CAST({{0}} AS DATE)) END""",
    ]
