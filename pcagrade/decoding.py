"""Bytes from people's editors and spreadsheets, as text."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# In order of trust. Left to choose among all code pages, the detector reads a short "Zoë" as Urdu.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


def decode(data: bytes) -> "CharsetMatch":
    """`str()` of the result is the text; it also knows its `encoding` and whether it had a `bom`."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
