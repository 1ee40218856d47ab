"""Typed records, which msgspec checks and stores."""

import json
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from elbowroom.errors import UserError, quoted

T = TypeVar("T")


class Record(msgspec.Struct, frozen=True):
    """What one step hands to the next."""


def _plain(value: Any) -> Any:
    return value.as_posix() if isinstance(value, Path) else value.tolist()


def _typed(kind: Any, value: Any) -> Any:
    if kind is Path:
        return Path(value)
    import numpy as np

    return np.array(value)


def to_plain(value: Any) -> Any:
    """Turn a record into dicts, lists and scalars."""
    return msgspec.to_builtins(value, enc_hook=_plain)


def from_plain(plain: Any, kind: type[T]) -> T:
    return msgspec.convert(plain, kind, dec_hook=_typed, str_keys=True)


def to_json(value: Any) -> str:
    """Write JSON through the standard library, whose spelling of floats never changes."""
    return json.dumps(to_plain(value), ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def _without_null(kind: inspect.Type) -> inspect.Type:
    if isinstance(kind, inspect.UnionType):
        options = [option for option in kind.types if not isinstance(option, inspect.NoneType)]
        return options[0] if len(options) == 1 else inspect.UnionType(tuple(options))
    return kind


def _bare(kind: inspect.Type) -> inspect.Type:
    kind = _without_null(kind)
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def _allowed(kind: inspect.Type) -> str:
    kind = _without_null(kind)
    match kind:
        case inspect.Metadata(extra_json_schema={"description": description}):
            return str(description)
        case inspect.UnionType(types=options):
            return ", or ".join(map(_allowed, options))
        case inspect.LiteralType():
            return "one of: " + ", ".join(map(str, kind.values))
        case inspect.IntType():
            return f"a whole number from {kind.ge} to {kind.le:,}"
    return "true, false or null"


def _as_meant(value: Any, kind: inspect.Type, name: str) -> Any:
    """People write 2024 for a column's name, true for a value, and one name for a list of one."""
    match _bare(kind):
        case inspect.UnionType(types=members) if value is not None:  # a name, or names with values
            wanted = inspect.DictType if isinstance(value, dict) else inspect.StrType
            return _as_meant(value, next(m for m in members if isinstance(_bare(m), wanted)), name)
        case inspect.StructType(cls=section) if value is not None or kind is _bare(kind):
            return from_user(value, section, name)
        case inspect.StrType() if isinstance(value, int):
            return str(value).lower()
        case inspect.DateType() if isinstance(value, date):
            return value.isoformat()[:10]
        case inspect.ListType(item_type=item):
            items = value if isinstance(value, list | tuple) else [value]
            return [_as_meant(each, item, name) for each in items if each is not None]
        case inspect.DictType(key_type=keys, value_type=values) if isinstance(value or {}, dict):
            return {
                _as_meant(key, keys, name): _as_meant(each, values, f"{name}.{key}")
                for key, each in (value or {}).items()
            }
    return value


def from_user(given: Any, section: type[T], name: str = "") -> T:
    """Give a record from what a user typed, or a message that names the key and what it allows."""
    fields = {field.name: field for field in msgspec.structs.fields(section)}  # type: ignore[arg-type]
    keys = ", ".join(fields)
    if not isinstance(given, dict):
        raise UserError(f"{name or 'the file'} must hold the keys {keys}.")
    values = {}
    for key, value in given.items():
        full = f"{name}.{key}".lstrip(".")
        if key not in fields:
            raise UserError(f"{quoted(full)} is not a parameter. Use one of: {keys}.")
        kind = inspect.type_info(fields[key].type)
        try:
            values[key] = msgspec.convert(_as_meant(value, kind, full), fields[key].type)
        except msgspec.ValidationError:
            shown = quoted(value) if isinstance(value, str) else str(value)[:60]
            raise UserError(f"{full} is {shown}. Use {_allowed(kind)}.") from None
    return section(**values)
