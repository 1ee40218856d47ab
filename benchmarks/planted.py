"""Made-up customers whose true groups are known."""

import numpy as np
import pandas as pd

WHALES = 1 / 400
NOISES = ["uniform", "normal", "lognormal"]
NOISES += ["counts with zeros", "amounts with zeros", "buyers in a window"]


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


def _window(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """One crowd of buyers in a year. Many bought once, and some only before it."""
    yearly = rng.gamma(rng.uniform(0.7, 2), rng.uniform(0.7, 3), n) + 0.1
    visits = rng.poisson(yearly)
    since = np.where(visits, 365 * rng.beta(1, np.maximum(visits, 1)), rng.uniform(365, 730, n))
    spent = rng.gamma(3 * visits + 1e-9, rng.lognormal(2.5, 0.5, n))
    return pd.DataFrame({"recency": since.round(), "frequency": visits, "monetary": spent.round(2)})


def noise(seed: int, n: int, family: str) -> pd.DataFrame:
    rng = np.random.default_rng([seed, n])
    size = n, rng.integers(2, 11)
    match family:
        case "buyers in a window":
            return _window(rng, n)
        case "counts with zeros":
            values = rng.negative_binomial(1, rng.uniform(0.2, 0.7, size[1]), size)
        case "amounts with zeros":
            bought = rng.random(size) < rng.uniform(0.3, 0.8, size[1])
            values = np.where(bought, rng.lognormal(4, rng.uniform(0.4, 1.2), size).round(2), 0)
        case _:
            values = getattr(rng, family)(size=size)
    return pd.DataFrame(values).add_prefix("x")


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
