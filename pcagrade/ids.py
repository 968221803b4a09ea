"""Student ids: when two are the same, and which may name a folder."""

import re
import unicodedata

_MAX_BYTES = 120
_UNSAFE_IN_A_PATH = re.compile(r'[<>:"/\\|?*]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def match_key(student_id: str) -> str:
    """The form in which ids are compared: normalised, trimmed and case-folded."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", student_id).casefold()).strip()


def unusable_because(student_id: str) -> str | None:
    """Why the id cannot name a folder on Linux, macOS and Windows, or None if it can."""
    if not student_id.strip():
        return "it is empty"
    if not student_id.isprintable():
        return "it holds an invisible character"
    if len(student_id.encode()) > _MAX_BYTES:
        return f"it is longer than {_MAX_BYTES} bytes"
    if unsafe := _UNSAFE_IN_A_PATH.search(student_id):
        return f"a folder's name cannot have {unsafe.group()!r} there"
    return None
