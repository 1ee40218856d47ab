"""The words for a column, and for its low and high values."""

import re

from elbowroom.data.fields import Field
from elbowroom.describe.rhythm import NEW_DAYS, NEW_PART

LONGEST_NAME = 40
HIGHEST_SCORE = 10  # a recency that is no higher on average is not in days
LAPSED = 2  # times the days of the average customer

Sides = tuple[str, str, str, str, str]  # for very low, low, medium, high and very high
SPEND: Sides = "very low spend", "low spend", "medium spend", "high spend", "very high spend"
SENTENCE = r"^(I|We|My|The|How) |\?$"  # a survey's statement or question
RECENCY = r"recency|(days since )?last (order|purchase)( date)?"
# Names whose high and low have words of their own.
WORDS: dict[str, Sides] = {
    RECENCY: ("very recent", "recent", "less recent", "lapsed", "long lapsed"),
    r"frequency": ("rare", "occasional", "fairly frequent", "frequent", "very frequent"),
    r"monetary( value)?": SPEND,
    r"tenure|joined|(join|sign ?up|registration)( date)?|(customer|member) since": (
        "very new",
        "new",
        "established",
        "long-standing",
        "very long-standing",
    ),
    r"age|birth ?(date|day)|date of birth|dob": (
        "much younger",
        "younger",
        "of middle age",
        "older",
        "much older",
    ),
    r"year (of )?birth|birth year": ("much older", "older", "of middle age", "younger", "youngest"),
}


def is_recency(name: str) -> bool:
    return bool(re.fullmatch(RECENCY, name.replace("_", " ").lower()))


def spoken(name: str) -> str:
    """NumWebVisits and WEB_VISITS become plain words; VIP and iPhone stay."""
    name = re.sub(
        r"(?<=\S) *\((\d+ ?- ?\d+|k?[$€£%]|[$€£]k)\)$|(?<=\w)[ _](?i:eur|usd|gbp)$", "", name
    )  # a scale or a unit
    text = name.lower() if name.isupper() and len(name) > 4 else name
    parts = re.sub(r"(?:(?<=[a-z]{2})|(?<=[a-z][A-Z][a-z]))(?=[A-Z][a-z])|[_,]", " ", text).split()
    text = " ".join(part.lower() if part.istitle() and len(part) > 1 else part for part in parts)
    return short(text)


def short(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"


def own_words(field: Field, mean: float, overall: float) -> Sides | None:
    """Give the words that go with the name, as far as the segment's figure makes them true."""
    name = field.name.replace("_", " ").lower()
    if is_recency(name) and field.adds_up and not field.unit and overall <= HIGHEST_SCORE:
        return None  # a score, of which either end may be the recent one
    sides = next((own for pattern, own in WORDS.items() if re.fullmatch(pattern, name)), None)
    if sides and is_recency(name) and field.unit != "days ago" and mean < LAPSED * overall:
        return (*sides[:3], "less recent", "least recent")  # a table shows no rhythm of buying
    is_in_days = field.unit == "days" or field.counts_days
    if sides and sides[1] == "new" and mean > (NEW_DAYS if is_in_days else NEW_PART * overall):
        return ("much newer", "newer", *sides[2:])
    return sides


def graded(field: Field, is_share: bool, is_flag: bool, is_debit: bool) -> Sides:
    name = spoken(field.name)
    grades = list(field.grades)
    if is_flag:
        grades = ["very seldom", "seldom", "sometimes", "often", "very often"]
    elif is_debit:  # refunds are written with a minus, so the lowest are the largest
        grades = ["very large", "large", "medium", "small", "very small"]
    elif is_share:
        name = f"share of {name}"
    elif counted := re.fullmatch(r"(?:num|number|no\.?|n) (?:of )?(.+s\b.*)", name):
        name, grades = counted[1], ["very few", "few", "some", "many", "very many"]
    elif amount := re.fullmatch(r"(?:mnt|amt) (.+)", name):
        name = f"spend on {amount[1]}"
    form = "{name}: {grade}" if re.search(SENTENCE, field.name) else "{grade} {name}"
    lowest, low, medium, high, highest = (form.format(grade=grade, name=name) for grade in grades)
    return lowest, low, medium, high, highest
