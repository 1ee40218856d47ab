"""Parameters that the user has given with `init -S`, or as keywords of `segment`."""

import json
import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from elbowroom.config import Config, Data, Elbow, Search, Standardise
from elbowroom.errors import UserError, quoted
from elbowroom.records import from_user, to_plain

LINES = "data.lines"
SECTIONS = {"data": Data, "standardise": Standardise, "search": Search, "elbow": Elbow}
KEYWORDS = {key: key for key in ("k", "seed", "n_init")} | {
    key: f"{name}.{key}"
    for name, section in SECTIONS.items()
    for key in section.__struct_fields__
    if key != "path"
}
MOST_DOTS = 3  # as in data.lines.skip.Status; any further dot belongs to the column's name
PLAIN_TEXT = r"(?!(?i:null|true|false)$)[^\W\d]([\w ./()-]*[\w)])?"  # needs no quotes in YAML


def _flattened(key: str, value: Any) -> dict[str, Any]:
    """A section that is given as a mapping sets only the keys that the mapping has."""
    if key not in (*SECTIONS, LINES) or not isinstance(value, dict) or not value:
        return {key: value}
    pairs = (_flattened(f"{key}.{name}", each).items() for name, each in value.items())
    return {name: each for pair in pairs for name, each in pair}


def _as_yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_as_yaml(key)}: {_as_yaml(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, str) and re.fullmatch(PLAIN_TEXT, value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in text)


@dataclass(frozen=True)
class Overrides:
    values: dict[str, Any] = field(default_factory=dict)  # by dotted key, such as data.id

    @classmethod
    def from_options(cls, options: list[str]) -> "Overrides":
        values: dict[str, Any] = {}
        for option in options:
            key, equals, text = option.partition("=")
            if not equals:
                raise UserError(f"-S {quoted(option)} is not of the form KEY=VALUE, such as k=4.")
            try:
                values |= _flattened(key.strip(), YAML(typ="safe", pure=True).load(text))
            except (YAMLError, ValueError):
                raise UserError(
                    f"The value of -S {quoted(option)} is not YAML. Close its brackets, and put a "
                    'name with signs in double quotes: ["Total, net"].'
                ) from None
        return cls(values)

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> "Overrides":
        values: dict[str, Any] = {}
        for key, value in keywords.items():
            if key not in KEYWORDS:
                known = ", ".join(KEYWORDS)
                raise UserError(f"{quoted(key)} is not a parameter. Use one of: {known}.")
            values |= _flattened(KEYWORDS[key], value)
        return cls(values)

    def __contains__(self, key: str) -> bool:
        """Whether the key is given, or any key within it."""
        return any(f"{given}.".startswith(f"{key}.") for given in self.values)

    def __or__(self, other: "Overrides") -> "Overrides":
        return Overrides(self.values | other.values)

    def applied(self, config: Config) -> Config:
        """Give the parameters with these set, and checked as in params.yaml."""
        plain = to_plain(config)
        for key, value in self.values.items():
            *sections, name = key.split(".", MOST_DOTS)
            section = plain
            for inner in sections:
                if not isinstance(section.get(inner), dict):
                    section[inner] = {}
                section = section[inner]
            is_whole_section = key in (*SECTIONS, LINES) and value == {}
            section[name] = (section.get(name) or {}) if is_whole_section else value
        return from_user(plain, Config)

    def as_options(self) -> str:
        """Write the settings as options, ready to paste into a shell."""
        pairs = (f"{key}={_as_yaml(value)}" for key, value in self.values.items())
        return " ".join(f"-S {shlex.quote(pair)}" for pair in pairs)

    def as_keywords(self) -> str:
        """Write the settings as keywords, ready to paste into a call of `segment`."""
        keywords: dict[str, Any] = {}
        for key, value in self.values.items():
            if key.startswith(f"{LINES}."):
                keywords["lines"] = keywords.get("lines", {}) | {key.split(".")[-1]: value}
            else:
                keywords[key.split(".")[-1]] = value
        return ", ".join(f"{key}={value!r}" for key, value in keywords.items())
