"""What the encoder does, in words."""

from elbowroom.data.fields import Field
from elbowroom.errors import counted, listed, quoted
from elbowroom.features.encoder import Encoder
from elbowroom.features.kinds import Category, Feature, Number, Scale

TRANSFORMS = {
    "none": "as they are",
    "log": "on a log scale",
    "log1p": "on a log scale",
    "share": "as shares of their sum",
}


def treatment(feature: Feature, field: Field) -> str:
    if isinstance(feature, Category):
        return "as categories"
    if isinstance(feature, Scale):
        return "as steps on a scale"
    if not isinstance(feature, Number):
        return "constant, and so without effect"
    words = TRANSFORMS[feature.transform]
    if field.kind == "date":
        words = f"as days before the last date, {words}".removesuffix(", as they are")
    return f"{words}, with extremes capped" if feature.caps else words


def sentences(encoder: Encoder, fields: list[Field]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for feature, field in zip(encoder.features, fields, strict=True):
        groups.setdefault(treatment(feature, field), []).append(quoted(feature.name))
    said = [f"Standardised {counted(len(encoder.used), 'feature')}."]
    return said + [f"  {how.capitalize()}: {listed(names, 20)}." for how, names in groups.items()]
