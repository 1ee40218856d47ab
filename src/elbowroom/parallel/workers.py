"""Shards that live on Dask workers."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeVar

import elbowroom
from elbowroom.errors import UserError
from elbowroom.parallel.spread import Spread, in_shards

T = TypeVar("T")
R = TypeVar("R")

TASK = "elbowroom"  # the name of our tasks
CONNECT = 5  # seconds to wait for the scheduler, and then for a first worker
DESERTED = 60  # seconds without any worker after which a run gives up


@cache
def connect(where: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "ELBOWROOM_SCHEDULER is set, but Dask is not installed. "
            'Run: pip install "dask[distributed]"'
        ) from None
    try:
        return Client(where, timeout=CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at {where}. Start one with `dask scheduler`, "
            "or unset ELBOWROOM_SCHEDULER to run on this machine."
        ) from None


def _require(version: str | None, wanted: str, where: str) -> None:
    if version != wanted:
        found = f"elbowroom {version}" if version else "no elbowroom"
        raise UserError(f"{where} has {found}. Install version {wanted} there and restart it.")


def _keep_tasks_at_home() -> None:
    """An idle worker would otherwise steal a task, and with it a block but not its bounds."""
    from distributed.stealing import fast_tasks

    fast_tasks.add(TASK)


def check(client: Any) -> None:
    """Make a cluster ready; refuse one that has no workers, or runs another version."""

    def version() -> str | None:  # nested, so that it travels as code and needs no package
        from importlib import import_module
        from importlib.util import find_spec

        return import_module("elbowroom").__version__ if find_spec("elbowroom") else None

    try:
        client.wait_for_workers(1, timeout=CONNECT)
    except TimeoutError:
        raise UserError(
            "The Dask scheduler has no workers. Start one with `dask worker`."
        ) from None
    _require(client.run_on_scheduler(version), elbowroom.__version__, "The Dask scheduler")
    for worker, found in client.run(version, on_error="ignore").items():
        _require(found, elbowroom.__version__, f"The Dask worker {worker}")
    client.run_on_scheduler(_keep_tasks_at_home)


def _task(version: str, function: Callable[[list[T]], R], shard: list[T]) -> R:
    _require(elbowroom.__version__, version, "A Dask worker that joined late")
    return function(shard)


class Cluster(Spread[T]):
    """Dask runs each task where its shard is, and rebuilds the shards of a worker that dies."""

    def __init__(self, shards: list[Any], client: Any) -> None:
        super().__init__(shards)
        self.client = client

    def _submit(self, function: Callable[[list[T]], R]) -> list[Any]:
        task = partial(_task, elbowroom.__version__, function)
        return list(self.client.map(task, self.shards, key=TASK, pure=False))

    def _wait(self, futures: list[Any]) -> None:
        staffed = time.monotonic()
        for future in futures:
            while not future.done():
                try:
                    future.exception(timeout=2)
                except TimeoutError:
                    if self.client.nthreads():
                        staffed = time.monotonic()
                    elif time.monotonic() - staffed > DESERTED:
                        raise UserError("All Dask workers are gone. Start one and rerun.") from None

    def run(self, function: Callable[[list[T]], R]) -> list[R]:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            futures = self._submit(function)
            self._wait(futures)
            return list(self.client.gather(futures))
        except KilledWorker:
            raise UserError(
                "One task killed several Dask workers. Give them more memory."
            ) from None
        except FutureCancelledError:
            raise UserError("The Dask scheduler is gone. Restart it and rerun.") from None

    def derive(self, function: Callable[[list[T]], list[R]]) -> Spread[R]:
        return Cluster(self._submit(function), self.client)


def spread(items: Sequence[T], client: Any) -> Spread[T]:
    return Cluster(in_shards(items, sum(client.nthreads().values()) or 1), client)
