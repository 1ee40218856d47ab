"""Reading and writing params.yaml, with the library that DVC reads it with."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from elbowroom.config import Config
from elbowroom.errors import UserError
from elbowroom.records import from_user, to_plain
from elbowroom.storage import write_text


def read(path: Path) -> Config:
    try:
        config = from_user(YAML(typ="safe", pure=True).load(path), Config)
        config.data.check()
    except FileNotFoundError:
        raise UserError(f"There is no {path}. Run this in the project's folder.") from None
    except (UserError, YAMLError) as error:
        raise UserError(f"{path}: {error}") from None
    return config


def _within(value: Any) -> Any:
    """DVC takes ruamel.yaml's C parser if installed, which refuses a bare : or ? in brackets."""
    if isinstance(value, str) and (":" in value or "?" in value):
        return DoubleQuotedScalarString(value)
    return _inline(value)


def _inline(value: Any) -> Any:
    """Write a value on one line, where the key's comment can stay beside it."""
    if not isinstance(value, list | dict):
        return value
    inline: Any
    if isinstance(value, list):
        inline = CommentedSeq(map(_within, value))
    else:
        inline = CommentedMap((_within(key), _within(each)) for key, each in value.items())
    inline.fa.set_flow_style()
    return inline


def editor() -> YAML:
    """Make a YAML editor that keeps comments and quotes."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 10**6, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def as_text(yaml: YAML, document: Any) -> str:
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def write(path: Path, config: Config, commented: str) -> None:
    """Write the parameters. `commented` is a params.yaml whose comments are kept."""
    yaml = editor()
    document = yaml.load(commented)
    for key, value in to_plain(config).items():
        if isinstance(value, dict):
            document[key].update({name: _inline(each) for name, each in value.items()})
            if lines := value.get("lines"):  # too many keys for one line
                del document[key].ca.items["lines"]
                document[key]["lines"] = {name: _inline(each) for name, each in lines.items()}
        else:
            document[key] = value
    write_text(path, as_text(yaml, document))


def _comment(section: Any, key: str) -> str | None:
    tokens = section.ca.items.get(key)
    return (tokens[2].value.strip() or None) if tokens else None


def add_new_keys(path: Path, commented: str) -> None:
    """Add missing keys with their defaults: `dvc exp run -S` sets only keys that exist."""
    yaml, defaults = editor(), to_plain(Config())
    document, template = yaml.load(path), yaml.load(commented)
    for name, section in template.items():
        if name not in document and not isinstance(section, dict):
            document.insert(0, name, section, _comment(template, name))
        for key in section if isinstance(section, dict) and name in document else []:
            if key not in document[name]:
                own, comment = document[name], _comment(section, key)
                own.insert(len(own) - 1, key, _inline(defaults[name][key]), comment)
    write_text(path, as_text(yaml, document))
