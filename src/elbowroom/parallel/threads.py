"""The process's one thread pool."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


_chosen: int | None = None


def use(threads: int | None) -> None:
    """None is every core that this process may use."""
    global _chosen
    _chosen = threads


def count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return _chosen or (len(affinity(0)) if affinity else os.cpu_count() or 1)


@cache
def _pool(size: int, pid: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(size)


def stream(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on threads, reading only a little ahead."""
    size = count()
    if size == 1:
        yield from map(function, items)
        return
    pool = _pool(size, os.getpid())
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * size:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def each(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Like `map`, on threads. The caller works too, which spares short tasks a hand-over."""
    size, todo, results = count(), iter(enumerate(items)), {}

    def work() -> None:
        for place, item in todo:
            results[place] = function(item)

    helpers = [_pool(size, os.getpid()).submit(work) for _ in range(min(size, len(items)) - 1)]
    try:
        work()
    finally:
        deque(todo, maxlen=0)  # after an error or Ctrl-C, nothing more is begun
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[place] for place in range(len(items))]
