"""Text cells."""

import pyarrow as pa
import pyarrow.compute as pc

ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#NV"]


def without_blanks(text: pa.Array) -> pa.Array:
    """The text as it is, with null for blank cells and spreadsheet errors."""
    blank = pc.is_in(pc.utf8_trim_whitespace(text), pa.array(["", *ERRORS]))
    return pc.if_else(blank, None, text) if blank.true_count else text
