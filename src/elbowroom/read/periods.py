"""pandas periods, which are stored as counts since 1970, read without pandas."""

import json

import numpy as np
import pyarrow as pa

MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split()
MONTHS_IN = {"Y": 12, "A": 12, "Q": 3, "M": 1}
EPOCH = np.datetime64("1970-01-01")
WEEK_ZERO = np.datetime64("1969-12-22")  # of the weeks that end on a Sunday
# Where NumPy names a unit otherwise than some version of pandas.
UNITS = {"min": "m", "T": "m", "H": "h", "S": "s", "L": "ms", "U": "us", "N": "ns"}


def frequency(field: pa.Field) -> str | None:
    """A period is a type once pandas has registered it, and until then a note on a number."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return str(field.type.freq)
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None


def first_days(periods: pa.Array, frequency: str) -> pa.Array:
    """The day on which each period begins. A frequency such as Q-MAR names where years end."""
    counts = periods.cast(pa.int64()).fill_null(0).to_numpy()
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit in MONTHS_IN:
        early = MONTHS.index("DEC") - MONTHS.index(end or "DEC")
        starts = (counts * MONTHS_IN[unit] - early).astype("datetime64[M]")
    elif unit == "W":
        starts = WEEK_ZERO + (counts * len(WEEKDAYS) + WEEKDAYS.index(end)).astype("timedelta64[D]")
    elif unit == "B":
        starts = np.busday_offset(EPOCH, np.asarray(counts, np.int64))
    else:
        starts = counts.astype(f"datetime64[{UNITS.get(unit, unit)}]")
    empty = periods.is_null().to_numpy(zero_copy_only=False)
    return pa.array(starts.astype("datetime64[D]"), mask=empty)
