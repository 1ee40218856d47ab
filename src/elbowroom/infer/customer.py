"""The first two decisions: what a row is, and who the customer is."""

from dataclasses import dataclass

import numpy as np

from elbowroom.data.lines.counting import GUEST_NUMBERS, GUEST_WORDS
from elbowroom.errors import quoted
from elbowroom.infer import arithmetic
from elbowroom.infer.column import MOST_GROUPS, NEARLY_ALL, Column
from elbowroom.infer.outline import FEWEST, Outline, names_customers
from elbowroom.infer.proposal import MOST_CHOICES, Question, named
from elbowroom.infer.signals import CLEAR, Scored, Signal, ranked, scored, wins
from elbowroom.overrides import LINES, Overrides

REPEATING = 0.9  # distinct values for each row, below which repeats are no slip
NAMESAKES = 1.5  # customers for each name, at the most
ALIKE = 0.01  # the difference in customers up to which two columns give one result
MANY_MEASURES = 3
ROWS_ARE_CUSTOMERS = Overrides({LINES: None})


@dataclass(frozen=True)
class Buyer:
    column: Column | None  # None if each row is a customer
    reason: str = ""
    question: Question | None = None


def repeats(key: Column) -> bool:
    return key.distinct < REPEATING * key.filled


def _has_other_figures(key: Column, outline: Outline) -> bool:
    """Whether rows that share a value differ, as whole rows that stand twice do not."""
    varying = [column for column in [*outline.measures, *outline.dates] if column is not key]
    return not key.unique and not all(key.fixes(column) for column in varying)


def _row(outline: Outline) -> Scored[None]:
    keys, measures, date = outline.keys, outline.measures, outline.date()
    dated = bool(date and not date.is_named("other date"))
    customers = [key for key in keys if names_customers(key) and key.filled > key.rows / 2]
    counted = any(measure.is_named("quantity") for measure in measures)
    itemised = bool(outline.invoices) or (dated and counted)
    once = any(not repeats(key) for key in customers) and not itemised
    returning = [key for key in keys if not once and _has_other_figures(key, outline)]
    regular = [key for key in returning if repeats(key) and not key.is_named("thing")]
    many = [key for key in regular if key.distinct > (FEWEST if key.coded else MOST_GROUPS)]
    many = [key for key in many if key not in measures or dated]
    amounts = [each for each in measures if each.fractional or each.is_named("amount", "price")]
    evidence = {
        Signal.CUSTOMER_REPEATS: any(map(names_customers, returning)),
        Signal.ROWS_FORM_ORDERS: not once and outline.orders,
        Signal.ROWS_MULTIPLY: arithmetic.products(measures),
        Signal.ONE_AMOUNT: len(amounts) == 1
        and (dated or many)
        and len(measures) < 2 * MANY_MEASURES,
        Signal.KEY_REPEATS: many,
        Signal.NAMED_INVOICE: outline.invoices,
        Signal.NAMED_QUANTITY: counted,
        Signal.DATED: dated,
        Signal.UNDATED: not dated and not outline.invoices,
        Signal.OWN_DATE: date and date.is_named("own date"),
        Signal.MANY_MEASURES: len(measures) >= MANY_MEASURES and not itemised,
        Signal.NO_KEY_REPEATS: not (returning or itemised),
        Signal.CUSTOMER_ONCE: once,
    }
    return scored(None, evidence)


def placeholders(customer: Column) -> list[str]:
    """Give the ids that stand for nobody in particular. A number must also be far the busiest."""
    numbers = [level for level in customer.matching(GUEST_NUMBERS) if level == customer.crowd]
    return customer.matching(GUEST_WORDS) + numbers


def _known_rows(key: Column) -> int:
    return int(np.count_nonzero((key.codes >= 0) & ~key.having(placeholders(key))))


def _evidence(key: Column, others: list[Column], outline: Outline) -> dict[Signal, object]:
    is_named = names_customers(key)
    peers = [other for other in others if names_customers(other) or other.is_named("party")]
    lasting = [other for other in others if other not in outline.orders and repeats(other)]
    finer = [other for other in lasting if other.distinct > key.distinct and other.determines(key)]
    coarser = [other for other in others if key.determines(other) and not other.determines(key)]
    orders = [order for order in outline.orders if order is not key]
    held = [order for order in orders if order.determines(key)]
    prices = [each for each in outline.measures if each.fractional or each.is_named("price")]
    returns = not key.unique and not outline.is_on_one_day(key) and key not in outline.orders
    has_profile = held and coarser and returns and key.distinct > MOST_GROUPS
    return {
        Signal.ADDRESSES: key.email,
        Signal.HAS_PROFILE: has_profile and not peers and not key.is_named("thing"),
        Signal.NAMED_CUSTOMER: key.is_named("customer") and not key.email,
        Signal.NAMED_PARTY: key.is_named("party") and not is_named,
        Signal.NAMED_THING: key.is_named("thing", "invoice") and not key.is_named("customer"),
        Signal.NAMESAKES: not (key.coded or key.email)
        and any(p in finer and p.distinct <= NAMESAKES * key.distinct for p in peers),
        Signal.PATCHY: any(
            _known_rows(key) < REPEATING * _known_rows(peer)
            for peer in peers
            if peer.distinct >= FEWEST and peer not in orders
        ),
        Signal.FEW_VALUES: key.distinct < FEWEST and key.rows > MOST_GROUPS and (peers or finer),
        Signal.IS_DETAIL: not is_named and any(c.distinct > 2 * key.distinct for c in finer),
        Signal.SETS_PRICE: not is_named and any(map(key.determines, prices)),
        Signal.IS_ORDER: not returns and (not is_named or any(p in coarser for p in peers)),
        Signal.SPLITS_ORDERS: orders and not held and not is_named,
    }


def _are_alike(one: Column, other: Column) -> bool:
    """Whether the two give the same customers, as an id and its e-mail address do."""
    ours, theirs = one.codes >= 0, other.codes >= 0
    pairs = len(np.unique(one.codes.astype(int) * (other.distinct + 1) + other.codes))
    fewest = min(one.distinct, other.distinct) + int(not (ours.all() and theirs.all()))
    return pairs <= (1 + ALIKE) * fewest and bool((ours == theirs).mean() > NEARLY_ALL)


def _candidates(outline: Outline) -> list[Scored[Column]]:
    """List the candidates, the likeliest first.

    Of columns that give the same customers, a number stands for all.
    """
    keys = [key for key in outline.keys if key.filled > key.rows / 10]
    keys = [key for key in keys if names_customers(key) or not key.unique]
    found: list[Scored[Column]] = []
    scores = [scored(k, _evidence(k, [c for c in keys if c is not k], outline)) for k in keys]
    for each in ranked(sorted(scores, key=lambda each: -each.candidate.distinct)):
        key = each.candidate
        twin = next((other for other in found if _are_alike(other.candidate, key)), None)
        if not twin:
            found.append(each)
        elif key.is_named("customer") and key.coded and not twin.candidate.coded:
            reason = max(each, twin, key=lambda scores: scores.score)
            found[found.index(twin)] = each if each.score >= CLEAR else Scored(key, reason.signals)
    return found


def _doubt(row: Scored[None], candidates: list[Scored[Column]], orders: list[Column]) -> str | None:
    """Say why the first candidate cannot be taken without asking."""
    likely = [each.candidate for each in candidates if each.score >= CLEAR]
    if row.score < CLEAR:
        return "The rows may be sales, or customers themselves."
    if not likely:
        return "The rows look like sales, but no column clearly names the customer."
    if not wins(candidates[0], candidates[1:]):
        return (
            f"{named([each.candidate.name for each in candidates[:2]])} give different customers."
        )
    best = likely[0]
    for rival in (each.candidate for each in candidates[1:] if each.candidate.is_personal):
        merges = rival.email and best.determines(rival) and rival.distinct < best.distinct
        parts = repeats(rival) and rival.determines(best) and rival.distinct > 2 * best.distinct
        is_better_named = names_customers(rival) and not names_customers(best)
        if rival.distinct >= FEWEST and (
            merges or is_better_named or (parts and not best.coded and rival not in orders)
        ):
            return f"{named([best.name, rival.name])} give different customers."
    return None


def _as_choice(key: Column) -> Overrides:
    return Overrides({"data.id": key.name} | ({} if repeats(key) else {LINES: {}}))


def decide(outline: Outline, given: Overrides, column: Column | None) -> Buyer:
    """Decide who the customer is. `column` is the one that the user has given as the id."""
    if column and (LINES in given or (repeats(column) and _has_other_figures(column, outline))):
        return Buyer(column, "as given")
    row = _row(outline)
    if column:
        return Buyer(column if row.score >= CLEAR else None, "as given")
    if LINES in given:
        row = Scored(None, [Signal.CUSTOMER_REPEATS])
    if row.score <= -CLEAR:
        return _clashing_ids(outline)
    candidates = _candidates(outline)
    best = candidates[0] if candidates and candidates[0].score >= CLEAR else None
    doubt = _doubt(row, candidates, outline.orders)
    if best and not doubt:
        return Buyer(best.candidate, best.reason)
    keys = [each.candidate for each in candidates if Signal.SPLITS_ORDERS not in each.signals]
    keys = [key for key in keys if not (key.few and key.is_named("thing"))]
    people = [key for key in keys if key.is_personal]
    keys = people if len(people) > 1 and best else keys
    choices = [_as_choice(key) for key in keys if key.distinct >= FEWEST or names_customers(key)]
    choices = choices[:MOST_CHOICES]
    if not (best and row.score >= CLEAR):
        likelier = [each for each in candidates if each.score >= 0 and row.score > 0]
        choices.insert(len(likelier), ROWS_ARE_CUSTOMERS)
    text = "Which column is the customer? Without lines, each row is one."
    question = Question(doubt or "", text, choices)
    return Buyer(best.candidate if best else None, "is the likeliest", question)


def _clashing_ids(outline: Outline) -> Buyer:
    """In a table of customers, a few ids on different rows may be slips or second orders."""
    key, _ = row_key(outline, None)
    if not key or not _has_other_figures(key, outline):
        return Buyer(None)
    doubt = f"{key.filled - key.distinct:,} values of {quoted(key.name)} stand on another row too."
    text = "Is each row a customer of its own, or a sale to the customer in that column?"
    return Buyer(
        None, question=Question(doubt, text, [Overrides({"data.id": None}), _as_choice(key)])
    )


def row_key(outline: Outline, stored: str | None) -> tuple[Column | None, str]:
    """Give the id in a table of customers, and why. `stored` is the name of a pandas index."""
    keys = [key for key in outline.keys if not key.is_named("invoice", "index")]
    customers = [key for key in keys if names_customers(key) and key.distinct > key.rows / 3]
    whole = [key for key in keys if key.unique and key.filled > NEARLY_ALL * key.rows]
    whole = [key for key in whole if not key.is_named("thing")]
    first = outline.columns[0]
    codes = [c for c in whole if c not in outline.measures or c is first and c.rows > MOST_GROUPS]
    options = {
        "is named as the customer": [key for key in customers if key in whole],
        "is named as an id": [key for key in whole if key.is_named("id", "party")],
        "names the customer": customers,
        "is the stored index": [c for c in outline.columns if c.name == stored and c.unique],
        "differs in every row": [key for key in codes if not key.counting],
    }
    for reason, found in options.items():
        if found:
            return max(found, key=lambda key: (key.unique, key.filled, key.coded)), reason
    return None, ""
