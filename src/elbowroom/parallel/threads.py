"""The process's one thread pool."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from elbowroom.errors import UserError

T = TypeVar("T")
R = TypeVar("R")


def count() -> int:
    """How many threads to use: ELBOWROOM_THREADS, or every core that this process may use."""
    text = os.environ.get("ELBOWROOM_THREADS", "").strip()
    if not text:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise UserError(f"ELBOWROOM_THREADS is {text!r}. Set it to 1 to 1024, or unset it.")
    return int(text)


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
