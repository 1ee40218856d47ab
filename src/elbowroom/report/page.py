"""Filling the page."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from elbowroom import __version__
from elbowroom.config import Config
from elbowroom.display import number, percent
from elbowroom.errors import listed
from elbowroom.report import canvas, choice, pictures, sentences
from elbowroom.report.facts import Facts
from elbowroom.history.changes import changes_in_words, title


def render(facts: Facts, params: Config, run: dict[str, Any]) -> str:
    """`run` holds `fit`, `suggested`, `changes`, `digest` and `parameters`."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "number": number,
        "percent": percent,
        "count": "{:,}".format,
        "score": lambda value: "–" if value is None else f"{value:.2f}",
    }
    with canvas.style():
        drawn = {
            "centres": pictures.centres(facts),
            "plane": pictures.plane(facts),
            "boxes": pictures.boxes(facts),
            "curves": choice.curves(facts),
            "splits": choice.splits(facts),
        }
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        run,
        facts=facts,
        segments=facts.segments,
        evidence=facts.evidence,
        params=params,
        pictures=drawn,
        shown=[facts.model.scaling.used[j] for j in pictures.shown(facts)],
        money=facts.money and listed([facts.features[j] for j in facts.money]),
        verdict=sentences.verdict(facts, run["fit"]),
        warnings=list(sentences.warnings(facts, params, run["fit"], run["suggested"])),
        describe=lambda segment: sentences.describe(segment, facts),
        components=sentences.components(facts),
        changes_in_words=changes_in_words,
        title=title,
        version=__version__,
    )
