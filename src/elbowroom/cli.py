"""The `elbowroom` command, and the way in for dvc.yaml's stages."""

import argparse
import io
import os
import sys
from datetime import date
from importlib import import_module
from pathlib import Path

from elbowroom import __version__
from elbowroom.errors import UserError


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write {text!r} as YYYY-MM-DD") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="elbowroom", description="Customer segmentation as a DVC pipeline."
    )
    parser.add_argument("--version", action="version", version=f"elbowroom {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, writes: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        if writes:
            added.add_argument(
                "-o", "--out", type=Path, required=True, help="a .csv, .xlsx or .parquet file"
            )
        return added

    init = command("init", "make a git and DVC project, ready for `dvc repro`")
    init.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    init.add_argument(
        "--data", type=Path, metavar="FILE", help="your table (default: the Wholesale example)"
    )
    init.add_argument(
        "--join", nargs=2, action="append", default=[], metavar=("FILE", "KEY"), help="a side table"
    )
    init.add_argument(
        "-S",
        "--set-param",
        dest="set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="set a key of params.yaml, such as data.id=Email",
    )
    init.add_argument(
        "--db", metavar="URL", help="a database, in place of --data (default: $ELBOWROOM_DB)"
    )
    init.add_argument("--sql", metavar="QUERY", help="what to read from it")
    score = command("score", "assign customers with the saved model", writes=True)
    score.add_argument("file", type=Path, metavar="FILE")
    score.add_argument(
        "--full", action="store_true", help="with your own key, the features, value, date and model"
    )
    sql = command("sql", "print one SELECT that assigns a table's customers")
    sql.add_argument("--table", required=True, metavar="NAME")
    sql.add_argument(
        "--dialect", required=True, help="duckdb, postgres, sqlite, bigquery or snowflake"
    )
    for dated in score, sql:
        dated.add_argument(
            "--as-of",
            type=_day,
            metavar="YYYY-MM-DD",
            help="the last day that counts",
        )
    for reads in init, score:
        reads.add_argument("--encoding", help="data.encoding for this file")
        reads.add_argument("--date-format", help="data.date_format for this file")
        reads.add_argument("--sheet", help="data.sheet for this file")
        reads.add_argument(
            "--decimal", choices=["point", "comma"], help="data.decimal for this file"
        )
        reads.add_argument(
            "--day-first",
            action=argparse.BooleanOptionalAction,
            help="data.day_first for this file",
        )
    pin = command("pin", "make the current segments the baseline")
    pin.add_argument(
        "--name",
        action="append",
        default=[],
        metavar="N=TEXT",
        help="name segment N; N= drops its name",
    )
    moves = command("moves", "list who moved, came and went since the baseline", writes=True)
    moves.add_argument(
        "--at-risk", action="store_true", help="list who lost value instead, the largest loss first"
    )
    moves.add_argument(
        "--days", type=int, metavar="N", help="compare the last N days with the N days before"
    )
    history = command("history", "place every customer at the end of each period", writes=True)
    history.add_argument("--every", choices=["month", "quarter"], default="month")
    command("upgrade", "bring the project in this folder to the installed version")
    command("stage", "run one stage, as dvc.yaml does").add_argument("name", metavar="NAME")
    return parser


def _run(arguments: argparse.Namespace) -> None:
    # Each is imported only when it runs: imports are most of a small job's time.
    if arguments.command != "stage":
        import_module(f"elbowroom.project.commands.{arguments.command}").run(arguments)
        return
    from elbowroom.project.stages import run_stage

    run_stage(arguments.name, Path())


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        _run(arguments)
    except UserError as error:
        from elbowroom.environment import for_a_log

        # `init` runs before there is a project, and its choices must be read whole.
        said = (
            str(error)
            if arguments.command == "init"
            else for_a_log(str(error), Path("params.yaml"))
        )
        print(f"elbowroom: {said}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as under `| head`
        print("elbowroom: stopped, because its output was closed.", file=sys.stderr)
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        reason = os.strerror(error.errno) if error.errno else error
        print(
            f"elbowroom: {place}{reason}. Check the path, its permissions and the free disk space.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
