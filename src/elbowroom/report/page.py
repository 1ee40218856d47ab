"""Filling the page."""

import json
import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from elbowroom import __version__, display
from elbowroom.config import Config
from elbowroom.describe.records import TICKS
from elbowroom.errors import listed
from elbowroom.features.encoder import treatments
from elbowroom.pipeline.run import Run
from elbowroom.quality.advice import structure, verdict
from elbowroom.records import to_plain
from elbowroom.report import cards, foretelling, formats, grids, links, verdicts
from elbowroom.report.facts import Facts

ACROSS = 7  # segments in one table, at the most
UNSET: tuple[object, ...] = (None, [], {}, False)


def _parameters(config: Config) -> dict[str, str]:
    values: dict[str, object] = {}
    for key, value in to_plain(config).items():
        section = value if isinstance(value, dict) else {"": value}
        values |= {f"{key}.{inner}".rstrip("."): each for inner, each in section.items()}
    if isinstance(lines := values.pop("data.lines"), dict):
        values |= {f"data.lines.{key}": value for key, value in lines.items()}
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
        if (value not in UNSET or name == "seed") and name not in ("data.path", "data.public")
    }


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    facts, tables = Facts(run), math.ceil(run.model.k / ACROSS)
    environment.filters |= {
        "number": display.number,
        "percent": display.percent,
        "score": display.score,
        "count": "{:,}".format,
        "money": facts.money,
        "structure": structure,
        "verdict": verdict,
        "day": formats.day,
        "listed": listed,
    }
    environment.globals |= {
        "facts": facts,
        "TICKS": TICKS,
        "across": math.ceil(run.model.k / tables),
    }
    return environment.get_template("page.html").render(
        run=run,
        segments=facts.segments,
        cards=cards,
        grids=grids,
        links=links,
        verdicts=verdicts,
        foretelling=foretelling,
        treatment=treatments(run.model.encoder, run.dataset.fields)[1:],
        parameters=_parameters(run.config),
        version=__version__,
    )
