"""Read and check the input. Nothing here is in git, so a bad table leaves metrics/ as it was."""

from pathlib import Path

from elbowroom.project import paths
from elbowroom.config import Config
from elbowroom.data.loading import load, open_table
from elbowroom.errors import UserError, counted
from elbowroom.storage import atomic, scratch
from elbowroom.project import baseline

# `dvc exp apply` puts back an experiment's input, and DVC has no copy of an edit that it never saw.
KEEP_EDITS = 'If you edit the file, keep the edit: run `dvc add "{0}"` and commit "{0}.dvc".'


def run(params: Config) -> None:
    if pinned := baseline.current():
        pinned.model()  # says to pull; DVC, before `fit`, would only say that data is missing
    data = params.data
    try:
        with scratch("load") as spill, atomic(paths.CUSTOMERS) as folder:
            customers = load(open_table(data, spill), data, folder, spill, dropped=paths.DROPPED)
            customers.save(folder)
    except UserError as error:
        if not Path(f"{data.path}.dvc").exists():
            raise
        raise UserError(f"{error}\n{KEEP_EDITS.format(data.path)}") from None
    print(f"Loaded {counted(len(customers.features), 'feature')} from {customers.source}.")
    print(customers.books, *customers.notices, sep="\n")
    if customers.books.left_out:
        print(f"{paths.DROPPED.as_posix()} lists the rows left out.")
