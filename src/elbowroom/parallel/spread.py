"""Items in shards, and functions mapped over them: all that threads and Dask do differently."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import chain
from typing import Any, Generic, TypeVar

from elbowroom.parallel import threads

T = TypeVar("T")
R = TypeVar("R")

SHARD = 8  # most items in one task, so that Ctrl-C never waits long


def in_shards(items: Sequence[T], workers: int) -> list[list[T]]:
    """Give runs of neighbouring items, as many as keep all workers equally busy."""
    count = min(len(items), workers * math.ceil(len(items) / (workers * SHARD)))
    return [
        list(items[i * len(items) // count : (i + 1) * len(items) // count]) for i in range(count)
    ]


def _map(function: Callable[..., R], arguments: tuple[Any, ...], shard: list[T]) -> list[R]:
    return [function(item, *arguments) for item in shard]


def _total(function: Callable[..., R], arguments: tuple[Any, ...], shard: list[T]) -> list[R]:
    """Give the shard's sum, or nothing for an empty shard."""
    results = _map(function, arguments, shard)
    return results and [reduce(operator.add, results)]


def _convert(convert: Callable[[T], Any], function: Callable[[Any], R], shard: list[T]) -> R:
    return function(map(convert, shard))


class Spread(Generic[T]):
    """Items worked on by this machine's threads."""

    def __init__(self, shards: list[Any]) -> None:
        self.shards = shards

    @staticmethod
    def of(items: Sequence[R]) -> "Spread[R]":
        return Spread(in_shards(items, threads.count()))

    def run(self, function: Callable[[list[T]], R]) -> list[R]:
        """Give the function's result for each shard, in order."""
        return threads.each(function, self.shards)

    def derive(self, function: Callable[[list[T]], list[R]]) -> "Spread[R]":
        """Give new shards, which stay where they were made."""
        return Spread(self.run(function))

    def through(self, convert: Callable[[T], R]) -> "Spread[R]":
        """Give a view whose items are made anew in each pass, and take no room between."""
        return _View(self, convert)

    def map(self, function: Callable[..., R], *arguments: Any) -> list[R]:
        """Give `function(item, *arguments)` for each item, in order."""
        return [result for part in self.run(partial(_map, function, arguments)) for result in part]

    def total(self, function: Callable[..., R], *arguments: Any) -> R:
        """Give the sum of `function(item, *arguments)`, which must add without rounding."""
        return reduce(operator.add, chain(*self.run(partial(_total, function, arguments))))


class _View(Spread[T]):
    def __init__(self, base: Spread[Any], convert: Callable[[Any], T]) -> None:
        super().__init__(base.shards)
        self.base, self.convert = base, convert

    def run(self, function: Callable[[list[T]], R]) -> list[R]:
        return self.base.run(partial(_convert, self.convert, function))
