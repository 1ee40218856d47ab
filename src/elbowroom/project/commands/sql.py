"""`elbowroom sql`: print the model as one SELECT."""

import argparse
import sys
from pathlib import Path

from elbowroom.model.stored import open_model
from elbowroom.project import baseline, params
from elbowroom.project.paths import Project
from elbowroom.sql.query import select


def run(arguments: argparse.Namespace) -> None:
    project = Project(Path())
    data = params.read(project.params).data
    model = baseline.with_names(project, open_model(project.model))
    query = select(model, arguments.table, arguments.dialect, arguments.as_of)
    sys.stdout.buffer.write(f"{query}\n".encode())  # names must not depend on the locale
    if not model.id:
        print("Warning: `id` only numbers the rows. Set data.id to join on it.", file=sys.stderr)
    if data.join:
        print(f"{arguments.table} must also hold the side tables' columns.", file=sys.stderr)
