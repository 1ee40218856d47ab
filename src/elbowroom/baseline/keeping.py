"""Whether a run keeps the pinned borders: it does, unless a parameter that defines them differs."""

from msgspec.structs import replace

from elbowroom.baseline.changes import Baseline
from elbowroom.config import Config, Standardise, Transform
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import Numeric

SHAPING: tuple[Transform, ...] = ("share", "log1p")
SOME_SHARE = 0.05  # an encoder shows that customers were set aside, but not how many


def _reading(config: Config) -> dict[str, object]:
    """Give the parameters that decide how a file becomes features, by their names."""
    data = config.data
    return {
        "data.features": data.features,
        "data.missing": data.missing if data.missing in ("zero", "median") else None,
        "data.blank_is_zero": data.blank_is_zero,
        "data.lines": data.lines and replace(data.lines, until=None),
        "data.outcome": data.outcome,
        "standardise": config.standardise,
    }


def _searching(config: Config) -> dict[str, object]:
    return {"k": config.k, "seed": config.seed, "n_init": config.n_init, "search": config.search}


def _standardised_as(encoder: Encoder, today: Standardise) -> Standardise:
    """Give today's choices, corrected where the encoder shows that others were made."""
    own = [each for each in encoder.features if each.name not in today.columns]
    used = {each.transform for each in own if isinstance(each, Numeric)}
    transform: Transform = today.transform
    if encoder.auto:
        transform = "auto"
    elif used:
        transform = next((name for name in SHAPING if name in used), "none")
    set_aside = 0.0 if encoder.limit is None else today.set_aside or SOME_SHARE
    return replace(today, transform=transform, set_aside=set_aside)


def _pinned(baseline: Baseline, today: Config) -> Config:
    """Give the parameters at the pin. One from before format 3 has only what its model shows."""
    if baseline.params:
        return baseline.params
    model = baseline.model
    features = model.encoder.names if today.data.features else []
    data = replace(
        today.data, features=features, missing=model.missing, lines=model.lines, outcome=None
    )
    standardise = _standardised_as(model.encoder, today.standardise)
    return replace(today, k=model.k, data=data, standardise=standardise)


def reads_as_pinned(baseline: Baseline, config: Config) -> bool:
    """Say whether today's file is read as `score` reads it. The search has no say in that."""
    today = Config(data=config.data, standardise=config.standardise)
    return config.refresh == "keep" and _reading(today) == _reading(_pinned(baseline, today))


def why_refit(baseline: Baseline, config: Config) -> list[str]:
    """List the parameters that call for a fresh fit. Without any, the borders stay."""
    if config.refresh == "refit":
        return ["refresh"]
    then, now = (_reading(each) | _searching(each) for each in (_pinned(baseline, config), config))
    return [name for name in now if now[name] != then[name]]
