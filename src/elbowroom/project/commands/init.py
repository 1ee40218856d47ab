"""`elbowroom init`: a ready project, on the user's file or on the example."""

import argparse
import sys
from pathlib import Path

from msgspec.structs import replace

from elbowroom.config import Config, Data, Join
from elbowroom.errors import UserError
from elbowroom.infer.proposal import OpenQuestion
from elbowroom.overrides import Overrides
from elbowroom.pipeline import start
from elbowroom.project import scaffold, warehouse
from elbowroom.project.commands.options import reading_options
from elbowroom.project.paths import Project

MOST_TITLED = 30  # features that params.yaml lists under `titles`, ready to edit
HOW_TO_SET = "Nothing was made. `init` sets a parameter with -S KEY=VALUE."


def _answer(asked: OpenQuestion) -> Overrides:
    """On a terminal the user answers by number. Elsewhere the question ends the run."""
    unanswered = UserError(
        f"{asked}\nNothing was made. Add one of these to the command, or your own value."
    )
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise unanswered
    choices = {str(number): choice for number, choice in enumerate(asked.question.choices, 1)}
    numbers = iter(choices)
    print(asked.written(lambda choice: f"{next(numbers)}) {choice.as_options()}"))
    try:
        while (number := input(f"Choose 1 to {len(choices)}: ").strip()) not in choices:
            pass
    except EOFError:
        raise unanswered from None
    return choices[number]


def _configure(data: Data, given: Overrides, project: Project) -> Config:
    """Settle the parameters for the file, and show that it loads under them."""
    with project.workspace("init") as work:
        file = start.open_file(data, given, work)
        while True:
            try:
                config, proposal = file.settled(given, work)
                break
            except OpenQuestion as asked:
                given |= _answer(asked)
        print(f"{Path(file.source.name).name}:", proposal, "", sep="\n")
        results = start.start(file.source, config, given, work)
    print(start.described(results, given))
    if not results.config.data.outcome:
        example = "next_spend" if results.config.data.lines else "COLUMN"
        print(f"For segments that foretell an outcome, add -S data.outcome={example}.")
    data = results.config.data
    if data.lines or data.titles or len(data.features) > MOST_TITLED:
        return results.config
    return replace(
        results.config, data=replace(data, titles={name: name for name in data.features})
    )


def _adopt(data: Data, given: Overrides, project: Project) -> Config:
    """Give the parameters for the user's files, which are copied into the project."""
    try:
        config = _configure(data, given, project)
    except UserError as error:
        names_a_parameter = " data." in str(error) and "Nothing was made" not in str(error)
        raise UserError(f"{error}\n{HOW_TO_SET}" if names_a_parameter else str(error)) from None
    copy = scaffold.copy_input(Path(config.data.path), project)
    sides = scaffold.copy_sides(config.data.join, project)
    return replace(config, data=replace(config.data, path=project.relative(copy), join=sides))


def run(arguments: argparse.Namespace) -> None:
    given = reading_options(arguments) | Overrides.from_options(arguments.set)
    folder = arguments.folder
    file = Path(given.applied(Config()).data.path) if "data.path" in given else arguments.data
    if (arguments.db and not arguments.sql) or (arguments.sql and file):
        raise UserError("Give either --data, or --sql with its database.")
    url = warehouse.url_of(arguments.db) if arguments.sql else None
    with scaffold.new_folder(folder, file, example=not (file or url)) as project:
        if url:
            file = warehouse.snapshot(project, url, arguments.sql)
        if file:
            sides = [Join(*pair) for pair in arguments.join]
            scaffold.finish(project, _adopt(Data(str(file), join=sides), given, project))
        else:
            scaffold.finish_example(project, given)
    print(f"\nMade the project. Check params.yaml, then run `dvc repro` in {folder}.")
