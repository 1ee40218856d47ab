"""What counts as an empty cell, and which spellings are one id.

Each rule stands here once for Arrow and, beside it, for SQL. A test holds the two alike.
"""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.read.source import content, has_words, holds

SPACES = " \t\r\n\u00a0\u202f\u2009\u3000"
# In any letter case.
EMPTY_WORDS = [
    *["", "?", "-", "--", "---", "\u2212", "\u2013", "\u2014", "0000-00-00"],
    *"null \\n n/a n.a. <na> <null> (null) [null] (blank) undefined #n/a #nv #n/d #n/b".split(),
]
EMPTY_SPELLINGS = ["NaN", "nan", "NAN", "NaT"]  # Nan and Nat are names
# Empty among figures, but North America, a plan or a person among names.
EMPTY_OR_A_NAME = ["NA", "Na", "na", "None", "NONE", "none", "Nan"]
_ERROR = r"^#[^ ]*[!?]$"  # a spreadsheet's, in any language: #DIV/0!, #WERT!, #¡VALOR!
_DIGITS = "-0123456789"


def mask(found: pa.Array) -> Array:
    result: Array = found.fill_null(False).to_numpy(zero_copy_only=False)
    return result


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern).fill_null(False)


def literal(text: str) -> str:
    """Give the text as a string of SQL."""
    escaped = text.replace("'", "''")
    return f"'{escaped}'"


def trimmed(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, SPACES)


def trimmed_sql(text: str) -> str:
    return f"trim({text}, {literal(SPACES)})"


def _spellings(names: bool) -> list[str]:
    return EMPTY_SPELLINGS if names else EMPTY_SPELLINGS + EMPTY_OR_A_NAME


def empty(text: pa.Array, names: bool = False) -> pa.Array:
    """Say which cells hold nothing. With `names`, NA and None are something."""
    bare = trimmed(text).fill_null("")
    if not has_words(bare):
        found = pc.is_in(bare, pa.array(EMPTY_WORDS))
    else:
        found = pc.is_in(pc.ascii_lower(bare), pa.array(EMPTY_WORDS))
        found = pc.or_(found, pc.is_in(bare, pa.array(_spellings(names))))
    return pc.or_(found, matches(bare, _ERROR)) if holds(text, b"!", b"?") else found


def empty_sql(bare: str, names: bool = False) -> str:
    """Write `empty` as SQL, for trimmed text."""
    words, spellings = (",".join(map(literal, own)) for own in (EMPTY_WORDS, _spellings(names)))
    is_error = f"({bare} LIKE '#%!' OR {bare} LIKE '#%?') AND {bare} NOT LIKE '% %'"
    return (
        f"({bare} IS NULL OR lower({bare}) IN ({words}) OR {bare} IN ({spellings}) OR {is_error})"
    )


def without_blanks(text: pa.Array, names: bool = False) -> pa.Array:
    """Give the text as it is, with null for empty cells."""
    blank = empty(text, names)
    return pc.if_else(blank, None, text) if blank.true_count > text.null_count else text


def without_decimals(text: pa.Array) -> pa.Array:
    """A tool that has taken ids or codes for floats writes 1000 as 1000.0."""
    if not holds(text, b".0", b",0"):
        return text
    return pc.replace_substring_regex(text, r"^(\s*[-\d]+)(\.0+|,00?)(\s*)$", r"\1\3")


def without_decimals_sql(bare: str) -> str:
    """Write `without_decimals` as SQL, for trimmed text."""
    end = f"ltrim({bare}, '{_DIGITS}')"
    is_zero = f"({end} LIKE '.0%' AND rtrim({end}, '0') = '.') OR {end} IN (',0', ',00')"
    whole = f"substr({bare}, 1, length({bare}) - length({end}))"
    return f"CASE WHEN ({is_zero}) AND {end} <> {bare} THEN {whole} ELSE {bare} END"


def as_levels(text: pa.Array) -> pa.Array:
    """Give the values of a category, a status or an invoice's number, or null."""
    return trimmed(without_blanks(without_decimals(text), names=True))


def id_keys(ids: pa.Array) -> pa.Array:
    """Give what ids are compared by: an address in any letter case, a name in any Unicode form."""
    if not content(ids).isascii():
        ids = pc.utf8_normalize(ids, "NFD")
    if not holds(ids, b"@"):
        return ids
    return pc.if_else(pc.match_substring(ids, "@"), pc.utf8_lower(ids), ids)


def id_key_sql(composed: str) -> str:
    """Write `id_keys` as SQL, for trimmed text in one Unicode form."""
    return f"CASE WHEN {composed} LIKE '%@%' THEN lower({composed}) ELSE {composed} END"


def accented_letters(text: pa.Array) -> set[str]:
    """List the letters that Unicode writes in two ways, which some databases cannot compose."""
    if content(text).isascii():
        return set()
    composed = unicodedata.normalize("NFC", " ".join(pc.unique(text).drop_null().to_pylist()))
    points = np.unique(np.frombuffer(composed.encode("utf-32-le"), np.uint32))
    return {sign for sign in map(chr, points) if not unicodedata.is_normalized("NFD", sign)}
