"""What the environment and the terminal have to say about where and how a job runs."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from elbowroom.errors import UserError
from elbowroom.parallel import threads, workers
from elbowroom.parallel.workspace import Workspace

T = TypeVar("T")

MOST_THREADS = 1024
QUOTE = r"""(?<!\w)'([^'\\]|\\.)*'|"[^"]*'[^"]*\""""  # as `errors.quoted` writes one
PATIENCE = 1.0  # seconds before a progress bar appears


def set_threads() -> None:
    text = os.environ.get("ELBOWROOM_THREADS", "").strip()
    if text and not (text.isdecimal() and 1 <= int(text) <= MOST_THREADS):
        raise UserError(
            f"ELBOWROOM_THREADS is {text!r}. Set it to 1 to {MOST_THREADS}, or unset it."
        )
    threads.use(int(text) if text else None)


def is_ci() -> bool:
    """GitHub, GitLab and most other services set CI."""
    return bool(os.environ.get("CI"))


def for_a_log(message: str, public: Path) -> str:
    """In CI, remove what the message quotes, unless that stands in a file that is in git."""
    if not is_ci():
        return message
    known = public.read_text("utf-8", "replace") if public.exists() else ""

    def hidden(quote: re.Match[str]) -> str:
        is_known = re.search(rf"[\s\[{{'\"]{re.escape(quote[0][1:-1])}[\s\]}},:'\"]", known)
        return quote[0] if is_known and re.search(r"[^\W\d]", quote[0]) else "(hidden in CI)"

    return re.sub(QUOTE, hidden, message)


def scheduler() -> str:
    return os.environ.get("ELBOWROOM_SCHEDULER", "").strip()


def cluster() -> Any:
    """Give the client of the cluster that ELBOWROOM_SCHEDULER names, if it names one."""
    return workers.connect(scheduler()) if scheduler() else None


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Give the items, with a bar on a terminal once the work turns out to be long."""
    began, rest = time.monotonic(), iter(items)
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - began > PATIENCE and done != total and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(rest, label, total, initial=done, leave=False, mininterval=0.5)


def workspace(scratch: Path, local: bool = False) -> Workspace:
    """Make the workspace. `local` is for a scratch folder that a cluster's workers cannot see."""
    set_threads()
    client = None if local else cluster()
    if client:
        workers.check(client)  # fails now, not after the reading
    return Workspace(scratch, client, progress)
