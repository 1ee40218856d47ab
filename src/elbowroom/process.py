"""Starting a process that runs one command and nothing else. A caller's own is never touched."""

import gc
import os
import sys

from elbowroom import cli

# Arrow imports pandas, and Numba SciPy, whenever they are installed: a quarter of a small stage.
# In a stage, each stays hidden until a library that does need it is in use.
NEEDED_BY = {"pandas": ("dask",), "scipy": ("dask", "sklearn")}


class _Unneeded:
    def find_spec(self, name: str, *_: object) -> None:
        if name in NEEDED_BY and not any(user in sys.modules for user in NEEDED_BY[name]):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside ours
    if (arguments or sys.argv[1:])[:1] == ["stage"]:
        sys.meta_path.insert(0, _Unneeded())
    gc.set_threshold(10**6)  # imports make many objects and no garbage
    try:
        return cli.main(arguments)
    finally:
        gc.freeze()  # spares the collection at exit
