"""Figures and tables as people read them."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import starmap
from typing import Any


def number(value: float | None) -> str:
    """Show a number whole from 100 up, and else with three digits. Halves round away from zero."""
    if value is None:
        return ""
    if value and not 1e-4 <= abs(value) < 1e18:
        return f"{value:.3g}"
    places = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    rounded = Decimal(repr(float(value) + 0.0)).quantize(
        Decimal(10) ** -places, ROUND_HALF_UP, Context(40)
    )
    return f"{rounded.normalize():,f}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], left: int = 0) -> str:
    """Lay out a table whose first `left` columns are aligned left, and the others right."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]

    def aligned(j: int, cell: str) -> str:
        return cell.ljust(widths[j]) if j < left else cell.rjust(widths[j])

    return "\n".join("  ".join(starmap(aligned, enumerate(row))).rstrip() for row in cells)


def score(value: float | None) -> str:
    """Show a score rounded down, so that 0.748 does not read as the 0.75 that it misses."""
    return "–" if value is None else f"{math.floor(round(100 * value, 6)) / 100:.2f}"
