"""Made-up customers whose true groups are known."""

import numpy as np
import pandas as pd

WHALES = 1 / 400


def groups(rng: np.random.Generator, n: int, k: int) -> np.ndarray:
    """Of unequal size, none under 4%."""
    return rng.choice(k, n, p=0.04 + rng.dirichlet(np.full(k, 3)) * (1 - 0.04 * k))


def skewed(seed: int, n: int, family: str, noise: float = 0.4) -> tuple[pd.DataFrame, np.ndarray]:
    """3 to 7 groups in 5 to 10 features of mixed units, with whales 10 to 60 times their group."""
    rng = np.random.default_rng([seed, n])
    k, d = rng.integers(3, 8), rng.integers(5, 11)
    truth = groups(rng, n, k)
    levels = np.exp(rng.normal(0, 1, (k, d)))[truth]
    if family == "gamma":
        values = levels * rng.gamma(noise**-2, noise**2, (n, d))
    else:
        values = levels * rng.lognormal(0, noise, (n, d))
    whales = rng.random(n) < WHALES
    values[whales] *= rng.uniform(10, 60, (whales.sum(), 1))
    values *= 10.0 ** rng.uniform(0.5, 5, d)
    return pd.DataFrame(values.round(2)).add_prefix("x"), truth


def noise(seed: int, n: int, family: str) -> pd.DataFrame:
    rng = np.random.default_rng([seed, n])
    return pd.DataFrame(getattr(rng, family)(size=(n, rng.integers(2, 11)))).add_prefix("x")


def mixed(seed: int, n: int, categories: int = 15) -> tuple[pd.DataFrame, np.ndarray]:
    """Four groups in three skewed numbers, and categories in which each has a favourite."""
    rng = np.random.default_rng([seed, n])
    truth = groups(rng, n, 4)
    numbers = np.exp(rng.normal(5, 0.7, (4, 3))[truth] + rng.normal(0, 0.5, (n, 3)))
    table = pd.DataFrame(numbers.round(2)).add_prefix("x")
    for j in range(categories):
        levels = rng.integers(2, 7)
        favourite, any_level = rng.integers(levels, size=4)[truth], rng.integers(levels, size=n)
        table[f"c{j}"] = np.array(list("abcdef"))[
            np.where(rng.random(n) < 0.5, favourite, any_level)
        ]
    return table, truth
