"""Tables with a column for each segment: the features, the profiles and the flows."""

from dataclasses import dataclass, replace
from typing import Literal

from elbowroom.baseline.changes import Movements
from elbowroom.data.fields import Category
from elbowroom.describe.records import Level, Profile
from elbowroom.display import percent
from elbowroom.report.facts import Facts
from elbowroom.report.formats import ValueFormat

MOST_FEATURES = 24
NOTABLE = 0.1  # the relative difference from which a cell is shaded

Tone = Literal["", "above", "below", "chance", "same"]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[Cell]  # by the place of the centre
    everyone: Cell
    note: str = ""


def _tone(value: float | None, overall: float, sure: bool = True, relative: bool = True) -> Tone:
    if value is None or value == overall:
        return "" if sure else "chance"
    if not sure:
        return "chance"
    if relative and abs(value - overall) < NOTABLE * abs(overall):
        return ""
    return "above" if value > overall else "below"


def _level_rows(name: str, levels: list[Level], known: list[int]) -> list[Row]:
    rows = []
    for level in levels:
        overall, cells = sum(level.counts) / sum(known), []
        for count, n, sure in zip(level.counts, known, level.sure, strict=True):
            if not n:
                cells.append(Cell("–"))
                continue
            index = f" · {count / n / overall:.1f}×" if overall else ""
            cells.append(
                Cell(percent(count / n), f"{count:,}{index}", _tone(count / n, overall, sure))
            )
        title = f"{name}: {level.name}" if level.name else name
        rows.append(Row(title, cells, Cell(percent(overall), f"{sum(level.counts):,}")))
    return rows


def _with_blanks_noted(rows: list[Row], known: list[int], facts: Facts) -> list[Row]:
    if not rows or sum(known) == facts.customers:
        return rows
    return [replace(rows[0], note=f"known for {sum(known):,}"), *rows[1:]]


def _of_category(j: int, field: Category, facts: Facts) -> list[Row]:
    counts = facts.levels(j, field)
    known = [sum(own) for own in zip(*counts.values(), strict=True)]
    shown = list(counts) if field.yes is None else [field.level(field.yes)]
    levels = [Level(name, counts[name], [True for _ in known]) for name in shown]
    return _with_blanks_noted(_level_rows(facts.units[j].name, levels, known), known, facts)


def features(facts: Facts) -> list[Row]:
    """Give typical values. A category has a row for each level."""
    model, rows = facts.run.model, []
    for j in model.encoder.telling(model.centres, model.sizes)[:MOST_FEATURES]:
        unit, typical = facts.units[j], facts.run.evidence.typical[j]
        if isinstance(unit.field, Category):
            rows += _of_category(j, unit.field, facts)
            continue
        values, overall = typical.by_segment, typical.overall
        if unit.is_flag:  # whose median would be 0 nearly everywhere
            values, overall = [own[j] for own in facts.figures.means], facts.figures.overall[j]
        tones = [_tone(value, overall, relative=not unit.years) for value in values]
        if unit.field.counts_days and not unit.is_last_purchase:  # more days ago is earlier
            tones = [_tone(value and -value, -overall) for value in values]
        cells = [Cell(unit(value), tone=tone) for value, tone in zip(values, tones, strict=True)]
        rows += _with_blanks_noted(
            [Row(unit.name, cells, Cell(unit(overall)))], [typical.known], facts
        )
    return rows


def format_of(profile: Profile, facts: Facts) -> ValueFormat:
    years = bool(profile.typical and profile.typical.years)
    return ValueFormat(
        facts.run.dataset.titled(profile.field),
        facts.currency,
        years,
        calendar=profile.field.counts_days,
    )


def _is_beyond_chance(profile: Profile) -> bool:
    return any(profile.sure) or any(any(level.sure) for level in profile.levels)


def within_chance(facts: Facts) -> list[str]:
    """Name the describing columns in which no segment differs beyond chance."""
    found = facts.run.evidence.profiles
    return [format_of(each, facts).name for each in found if not _is_beyond_chance(each)]


def profiles(facts: Facts) -> list[list[Row]]:
    """Give a group of rows for each describing column in which the segments differ."""
    groups = []
    for profile in filter(_is_beyond_chance, facts.run.evidence.profiles):
        if typical := profile.typical:
            unit = format_of(profile, facts)
            cells = [
                Cell(unit(value), tone=_tone(value, typical.overall, sure, relative=False))
                for value, sure in zip(typical.by_segment, profile.sure, strict=True)
            ]
            rows = [Row(unit.name, cells, Cell(unit(typical.overall)))]
        else:
            rows = _level_rows(format_of(profile, facts).field.name, profile.levels, profile.known)
        groups.append(_with_blanks_noted(rows, profile.known, facts))
    return groups


def flows(facts: Facts, movements: Movements, names: dict[int, str]) -> list[Row]:
    """Show where each earlier segment went, as shares of all who were in it.

    The last column is who left.
    """
    numbers, rows = facts.run.model.numbers, []
    for before, name in [*names.items(), (None, "New customers")]:
        counts = [movements.between(before, after) for after in [*numbers, None]]
        cells = [
            Cell(f"{n:,}", percent(n / sum(counts)) if n else "", "same" if after == before else "")
            for n, after in zip(counts, [*numbers, -1], strict=True)
        ]
        rows.append(Row(name, cells[:-1], Cell("–") if before is None else cells[-1]))
    return rows
