"""What counts as an empty cell, and ids as text."""

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.read.source import has_words, holds

_NOTHING = "null \\n n/a n.a. <na> <null> (null) [null] (blank) undefined #n/a #nv #n/d #n/b"
_EMPTY = ["", "NaN", "nan", "NAN", "NaT", "-", "--", "---", "\u2212", "\u2013", "\u2014"]
_EMPTY += [spell(word) for word in _NOTHING.split() for spell in (str.lower, str.upper, str.title)]
# Empty among figures, but North America, a plan or a person among names.
_EMPTY_OR_A_NAME = ["NA", "Na", "na", "None", "NONE", "none", "Nan"]
# Spreadsheet errors in any language: #DIV/0!, #WERT!, #¡VALOR!
_ERROR = r"^#[\pL¡¿/0.]+[!?]$"


def mask(found: pa.Array) -> Array:
    result: Array = found.fill_null(False).to_numpy(zero_copy_only=False)
    return result


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern).fill_null(False)


def empty(text: pa.Array, names: bool = False) -> pa.Array:
    """Which cells hold nothing. With `names`, NA and None are something."""
    trimmed = pc.utf8_trim_whitespace(text).fill_null("")
    found = pc.is_in(trimmed, pa.array(_EMPTY if names else _EMPTY + _EMPTY_OR_A_NAME))
    return pc.or_(found, matches(trimmed, _ERROR)) if holds(text, b"!", b"?") else found


def without_blanks(text: pa.Array, names: bool = False) -> pa.Array:
    """The text as it is, with null for empty cells."""
    blank = empty(text, names)
    return pc.if_else(blank, None, text) if blank.true_count > text.null_count else text


def as_ids(text: pa.Array, repeating: bool) -> pa.Array:
    """Ids, or null. A tool that has taken them for floats writes 1000 as 1000.0."""
    if holds(text, b".0", b",0"):
        text = pc.replace_substring_regex(text, r"^(\s*-?\d+)(\.0+|,00?)(\s*)$", r"\1\3")
    ids = without_blanks(text)
    if ids.null_count == text.null_count or repeating:
        return ids
    # One row called NA among other names is a customer.
    return without_blanks(text, names=has_words(pc.drop_null(ids)))
