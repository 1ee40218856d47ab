"""Figures, tables and progress as people read them."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import starmap
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 1.0  # seconds before a progress bar appears


def number(value: float | None) -> str:
    """Whole from 100 up, else three digits. Halves round away from zero."""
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
    """The first `left` columns are aligned left, and the others right."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]

    def aligned(j: int, cell: str) -> str:
        return cell.ljust(widths[j]) if j < left else cell.rjust(widths[j])

    return "\n".join("  ".join(starmap(aligned, enumerate(row))).rstrip() for row in cells)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar once the work turns out to be long."""
    began, rest = time.monotonic(), iter(items)
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - began > PATIENCE and done != total:
            from tqdm import tqdm

            yield from tqdm(rest, label, total, initial=done, leave=False, mininterval=0.5)
