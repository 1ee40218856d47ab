"""Filling the page."""

import json
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from elbowroom import __version__
from elbowroom.config import Config
from elbowroom.display import number, percent
from elbowroom.errors import listed
from elbowroom.history.changes import title
from elbowroom.records import to_plain
from elbowroom.report import canvas, choice, pictures, sentences
from elbowroom.report.facts import Facts
from elbowroom.report.run import Run


def _parameters(params: Config) -> dict[str, str]:
    values: dict[str, object] = {}
    for key, value in to_plain(params).items():
        section = value if isinstance(value, dict) else {"": value}
        values |= {f"{key}.{inner}".rstrip("."): each for inner, each in section.items()}
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
        if value not in (None, []) and name not in ("data.path", "data.public")
    }


def render(run: Run) -> str:
    facts, params = Facts(run), run.config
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
        fit=run.fit,
        changes=run.fit.changes,
        digest=run.digest,
        suggested=run.curve.suggested_k,
        parameters=_parameters(params),
        facts=facts,
        segments=facts.segments,
        evidence=facts.evidence,
        params=params,
        pictures=drawn,
        shown=[facts.model.encoder.owners[j] for j in pictures.shown(facts)],
        money=facts.money and listed([facts.features[j] for j in facts.money]),
        verdict=sentences.verdict(facts, run.fit),
        warnings=list(sentences.warnings(facts, params, run.fit, run.curve.suggested_k)),
        describe=lambda segment: sentences.describe(segment, facts),
        components=sentences.components(facts),
        title=title,
        version=__version__,
    )
