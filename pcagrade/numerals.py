"""Numbers as people type them."""

import re
import unicodedata

_MAX_LENGTH = 100
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_GROUPED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*(?!\1)[.,]\d+")
_THOUSAND_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def _tidy(text: str) -> str:
    # A raised digit is an exponent, which normalising would turn into one more digit.
    letters = (
        each if each.isdigit() and not each.isdecimal() else unicodedata.normalize("NFKC", each)
        for each in text
    )
    return "".join(letters).strip().replace("−", "-")


def is_plain_number(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def has_an_ambiguous_comma(text: str) -> bool:
    """As in 1,250, where it could mark decimals or thousands."""
    return _THOUSAND_OR_FRACTION.fullmatch(_tidy(text)) is not None


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma. None for anything else, the ambiguous 1,250 included."""
    if len(text) > _MAX_LENGTH or has_an_ambiguous_comma(text):
        return None
    text = _tidy(text)
    if grouped := _GROUPED_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if is_plain_number(text) else None
