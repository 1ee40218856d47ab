"""The process's one thread pool."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


_chosen: int | None = None
_abandoned: ContextVar[threading.Event] = ContextVar("abandoned")  # by the reader of a stream


def use(threads: int | None) -> None:
    """Set the number of threads. None is every core that this process may use."""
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
    """Work like `map`, on threads, reading only a little ahead.

    Once the reader stops, say at Ctrl-C, a running call ends at its next `each`.
    """
    size = count()
    if size == 1:
        yield from map(function, items)
        return
    pool, abandoned = _pool(size, os.getpid()), threading.Event()

    def call(item: T) -> R:
        _abandoned.set(abandoned)
        return function(item)

    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(copy_context().run, call, item))
            if len(running) > 2 * size:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        abandoned.set()
        for future in running:
            future.cancel()


def each(function: Callable[[T], R], items: Sequence[T], shared: bool = True) -> list[R]:
    """Work like `map`, on threads if `shared`. The caller works too, which spares a hand-over."""
    size = count() if shared else 1
    todo, results, abandoned = iter(enumerate(items)), {}, _abandoned.get(None)

    def work() -> None:
        for place, item in todo:
            if abandoned and abandoned.is_set():
                raise CancelledError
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
