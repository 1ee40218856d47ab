"""Read and check the input. Nothing here is in git, so a bad table leaves metrics/ as it was."""

from pathlib import Path

from elbowroom import environment
from elbowroom.config import Config
from elbowroom.data.loading import load, open_table
from elbowroom.errors import UserError, counted
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline, inputs
from elbowroom.project.paths import Project
from elbowroom.storage import atomic

# `dvc exp apply` puts back an experiment's input, and DVC has no copy of an edit that it never saw.
KEEP_EDITS = 'If you edit the file, keep the edit: run `dvc add "{0}"` and commit "{0}.dvc".'


def run(config: Config, project: Project, work: Workspace) -> None:
    baseline.current(project)  # says to pull; DVC would only say that data is missing
    data = config.data
    try:
        with atomic(project.dataset) as folder:
            source, kinds = open_table(data, work), config.standardise.kinds
            dataset = load(source, data, folder, work, kinds=kinds, dropped=project.dropped)
            dataset.save(folder)
    except UserError as error:
        if f"{data.path}, " not in str(error) or not Path(f"{data.path}.dvc").exists():
            raise
        raise UserError(f"{error}\n{KEEP_EDITS.format(data.path)}") from None
    print(f"Loaded {counted(len(dataset.features), 'feature')} from {dataset.source}.")
    books = dataset.books.without_amounts() if environment.is_ci() else dataset.books
    print(books, *dataset.notices, sep="\n")
    for notice in inputs.settle(project, data):
        print(notice)
    if dataset.books.left_out:
        print(f"{project.relative(project.dropped)} lists the rows left out.")
