"""Reading params.yaml."""

from pathlib import Path

from elbowroom.config import Config
from elbowroom.errors import UserError
from elbowroom.records import from_user


def read(path: Path = Path("params.yaml")) -> Config:
    # DVC's own reader: PyYAML would take `no` for false and 010 for 8.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        config = from_user(YAML(typ="safe").load(path), Config)
        config.data.check()
    except FileNotFoundError:
        raise UserError(f"There is no {path} here. Run this in the project's folder.") from None
    except (UserError, YAMLError) as error:
        raise UserError(f"{path}: {error}") from None
    return config
