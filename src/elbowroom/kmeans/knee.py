"""Where an SSE curve bends."""

import math
from collections.abc import Sequence

SHARP = 3.0  # shapeless data of 1 to 20 columns stays below this
ROWS_PER_GROUP = 5  # with fewer, the curve bends by accident


def suggest(sse: Sequence[float], rows: float) -> int | None:
    """The k after which the curve flattens most, if it does so at least threefold.

    Slopes are taken on log-log axes, where shapeless data gives a straight line. A bend is judged
    by its two neighbours alone, so a longer curve does not move it.
    """

    def slope(k: int) -> float:
        return math.log(sse[k - 2] / sse[k - 1]) / math.log(k / (k - 1))

    best, sharpest = None, SHARP
    for k in range(2, min(len(sse), int(rows / ROWS_PER_GROUP)) + 1):
        if sse[k - 1] == 0:  # the rows are k points, repeated
            return best or k
        if k < len(sse) and 0 < sse[k] < sse[k - 1]:
            bend = slope(k) / slope(k + 1)
            if bend >= sharpest:
                best, sharpest = k, bend
    return best
