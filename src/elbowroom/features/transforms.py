"""What `standardise.transform` does to a customer's values."""

from collections.abc import Callable

import numpy as np

from elbowroom.arrays import Array

Refuse = Callable[[int, int, str], Exception]  # row, column, problem

LN2 = 0.6931471805599453


def log1p(x: Array) -> Array:
    """ln(1 + x) from + − × ÷ alone: NumPy's own differs between CPUs in the last bit."""
    u = 1.0 + x
    mantissa, exponent = np.frexp(u)
    low = mantissa < 0.7071067811865476
    mantissa += mantissa * low
    s = (mantissa - 1.0) / (mantissa + 1.0)
    square, series = s * s, np.full_like(s, 2 / 21)
    for odd in range(19, 0, -2):
        series *= square
        series += 2 / odd
    # The last term restores what rounding 1 + x lost.
    result: Array = (exponent - low) * LN2 + (s * series + (x - (u - 1.0)) / u)
    return result


def row_sums(values: Array) -> Array:
    """Added column by column, in an order that no CPU changes."""
    return sum(values.T, np.zeros(len(values)))


def apply(name: str, values: Array, shared: list[int] | None, refuse: Refuse) -> Array:
    if shared is not None:
        result = values.copy(order="K")
        result[:, shared] = apply(
            name, values[:, shared], None, lambda row, j, why: refuse(row, shared[j], why)
        )
        return result
    if name == "none":
        return values
    if values.min(initial=0) < 0:
        row, column = np.argwhere(values < 0)[0].tolist()
        problem = f"{values[row, column]:g} is negative, which the transform {name} cannot take"
        raise refuse(row, column, f"{problem}. Correct it, or set standardise.transform to none.")
    if name == "log1p":
        return np.array([log1p(column) for column in values.T]).T
    totals = row_sums(values)
    if not totals.all():
        problem = "all features are 0, so this customer has no shares"
        raise refuse(
            int(totals.argmin()),
            0,
            f"{problem}. Remove it, or choose another standardise.transform.",
        )
    shares: Array = values / totals[:, None]
    return shares
