"""Starting a process that runs one command and nothing else. A caller's own is never touched."""

import gc
import os
import sys

from elbowroom import cli


class _WithoutPandas:
    """Arrow and DuckDB import pandas whenever it is installed, at a quarter of a small run."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside ours
    if not os.environ.get("ELBOWROOM_SCHEDULER"):  # Dask needs pandas
        sys.meta_path.insert(0, _WithoutPandas())
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        return cli.main(arguments)
    finally:
        gc.freeze()  # spares the collection at exit
