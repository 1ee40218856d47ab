"""The search's settings, checked once."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from elbowroom.errors import UserError

Method = Literal["thorough", "lloyd"]
Init = Literal["k-means++", "random", "farthest", "kmc2"]
METHODS: tuple[str, ...] = get_args(Method)
INITS: tuple[str, ...] = get_args(Init)
MOST_SEED = 2**63 - 1
MOST_CLUSTERS = 10_000
MOST_STARTS = 1000
MOST_ITERATIONS = 10**6


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise UserError(f"{name} is {value!r}. Use a whole number from {least} to {most:,}.")
    return int(value)


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise UserError(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")
    return value


@dataclass(frozen=True)
class Settings:
    method: str = "thorough"
    init: str = "k-means++"
    n_init: int = 10
    max_iter: int = 300
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("method", self.method, METHODS)
        one_of("init", self.init, INITS)
        for name, least, most in (
            ("n_init", 1, MOST_STARTS),
            ("max_iter", 0, MOST_ITERATIONS),
            ("seed", 0, MOST_SEED),
        ):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least, most))
