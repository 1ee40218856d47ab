"""Keeping a command's start short: imports are most of a small job's time."""

import gc
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Absent:
    """An import hook under which some modules seem not to be installed."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def find_spec(self, name: str, *_: Any) -> None:
        if name in self.names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def import_job(module: str) -> ModuleType:
    """Import a stage or command, in a process that runs nothing else."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside ours
    # Arrow imports pandas and Numba imports SciPy whenever they are installed. Dask needs them.
    lasting = [] if os.environ.get("ELBOWROOM_SCHEDULER") else ["pandas"]
    needs_scipy = module.endswith(("crosscheck", "evaluate"))
    hook = _Absent(lasting + ["scipy"] * (not needs_scipy))
    sys.meta_path.insert(0, hook)
    gc.disable()  # imports make many objects and no garbage
    job = import_module(module)
    gc.freeze()
    gc.enable()
    hook.names = lasting
    return job
