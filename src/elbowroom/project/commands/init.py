"""`elbowroom init`: a ready project, on the user's file or on the example."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from elbowroom.config import Config, Data, Join
from elbowroom.errors import UserError
from elbowroom.job import start
from elbowroom.project import scaffold, warehouse
from elbowroom.project.commands.options import with_reading
from elbowroom.project.paths import Project


def _adopt(file: Path, project: Project, arguments: argparse.Namespace) -> Config:
    """Propose the parameters for the file, and copy it into the project."""
    sides = [Join(*pair) for pair in arguments.join]
    with project.workspace("init") as work:
        source, proposal = start.look(with_reading(Data(str(file), join=sides), arguments), work)
        print(f"{source.name}:", proposal, "", sep="\n")
        config, copy = replace(start.FIRST, data=proposal.data), scaffold.copy_input(file, project)
        try:
            begun = start.start(source, config, work)
            config = begun.config
            print(begun)
        except UserError as error:
            print(f"`dvc repro` will stop until this is settled: {error}")
            print(f"The project's own copy of the file is {project.relative(copy)}.")
    return replace(
        config,
        data=replace(
            config.data, path=project.relative(copy), join=scaffold.copy_sides(sides, project)
        ),
    )


def run(arguments: argparse.Namespace) -> None:
    folder, file, url = arguments.folder, arguments.data, arguments.db
    if bool(url) != bool(arguments.sql) or (url and file):
        raise UserError("Give either --data, or both --db and --sql.")
    with scaffold.new_folder(folder, file, example=not (file or url)) as project:
        if url:
            file = warehouse.snapshot(project, url, arguments.sql)
        scaffold.finish(project, _adopt(file, project, arguments) if file else None)
    print(f"\nMade the project. Check params.yaml, then run `dvc repro` in {folder}.")
