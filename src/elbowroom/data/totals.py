"""Telling a totals row from a customer."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.read.source import has_words

# No customer is called Subtotal, but a firm may be called Total, and many are called Total Care.
_SURE = (
    r"grand totals?|sub-? ?totals?|gesamtsumme|gesamtergebnis|zwischensumme|sous-total|"
    r"total g[eé]n[eé]ral|合計|総計|小計|合计|总计|average|mean|median"
)
_WORD = (
    r"totale?s?|totaal|totalt|sum|summe|summa|suma|somme|soma|gesamt|ergebnis|insgesamt|razem|"
    r"итого|всего|計|集計"
)
_PHRASE = rf"({_WORD}|sub-?total|zwischensumme)[ :].+|.+ ({_WORD}|sub-?total)"
MOST_SUSPECTS = 10_000  # in one part


def _says(text: pa.Array, words: str) -> Array:
    if not has_words(text):
        return np.zeros(len(text), bool)
    found = pc.match_substring_regex(text, rf"(?i)^\s*({words})\s*:?\s*$").fill_null(False)
    mask: Array = found.to_numpy(zero_copy_only=False)
    return mask


def labelled(text: pa.Array) -> Array:
    """Which cells read like the label of a totals row."""
    return _says(text, f"{_SURE}|{_WORD}|{_PHRASE}")


def _share_that(holds: Array, values: Array) -> float:
    """Of a row's cells that are neither empty nor 0."""
    filled = np.abs(values) > 0
    return float(holds[filled].mean()) if filled.any() else 0.0


def _equal(sums: Array, values: Array) -> float:
    return _share_that(np.abs(sums - values) <= 1e-4 * np.abs(values), values)


@dataclass(frozen=True)
class Suspect:
    place: int
    values: Array
    labelled: bool
    sure: bool = False
    one_word: bool = False


@dataclass(frozen=True)
class Evidence:
    """What one part knows: its suspects, and the sums and peaks of its unlabelled rows."""

    suspects: list[Suspect]
    sums: Array
    highest: Array
    count: int


def gather(values: Array, marked: Array, ids: pa.Array | None, in_number: Array) -> Evidence:
    """`marked` rows have a label; `in_number` ones have it where a number should be."""
    places = np.flatnonzero(marked)[:MOST_SUSPECTS]
    sure, one_word = in_number[places], np.ones(len(places), bool)
    if ids is not None:
        names = ids.take(places)
        sure |= names.is_null().to_numpy(zero_copy_only=False) | _says(names, _SURE)
        one_word = _says(names, _WORD)
    known = np.nan_to_num(values) if np.isnan(values.sum()) else values
    suspects, start = [], 0
    for place, certain, word in zip(places.tolist(), sure, one_word, strict=True):
        subtotal = place > start and _equal(known[start:place].sum(axis=0), values[place]) > 0.5
        suspects.append(Suspect(place, values[place], True, certain or subtotal, word))
        start = place + 1 if certain or subtotal else start
    plain = known[~marked] if len(places) else known
    if len(plain):
        largest = int(np.flatnonzero(~marked)[np.abs(plain).sum(axis=1).argmax()])
        suspects.append(Suspect(largest, values[largest].copy(), False))
    return Evidence(suspects, plain.sum(axis=0), plain.max(axis=0, initial=-np.inf), len(plain))


def find(parts: list[Evidence], by_sums: bool) -> list[list[int]]:
    """Each part's totals rows. With `by_sums`, a row that adds up all others needs no label."""
    sums, count = np.sum([part.sums for part in parts], axis=0), sum(part.count for part in parts)
    highest = np.max([part.highest for part in parts], axis=0)

    def is_total(suspect: Suspect) -> bool:
        values = suspect.values
        if suspect.labelled:
            outsized = suspect.one_word and _share_that(values > highest, values) > 0.5
            return suspect.sure or outsized or _equal(sums, values) > 0.5
        # In a handful of small numbers, a sum may be chance.
        enough = count > 3 and (count - 1) * (np.abs(values) > 0).sum() >= 8
        return bool(by_sums and enough and _equal(sums - values, values) > 0.7)

    return [[suspect.place for suspect in part.suspects if is_total(suspect)] for part in parts]
