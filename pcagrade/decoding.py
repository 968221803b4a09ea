"""Bytes from people's editors and spreadsheets, as text."""

from functools import lru_cache
from itertools import filterfalse

# A few names fit several code pages about equally well, and this is by far the commonest.
_WEIGHTS = {"Windows-1252": 2}
_SEPARATORS = bytes.maketrans(b",;", b"  ")


def encoding_of(data: bytes) -> str:
    # Ids, addresses and code are the same in every code page, and would drown the few words that differ.
    telling = filterfalse(bytes.isascii, data.translate(_SEPARATORS).split())
    return _likeliest(data if b"\0" in data else b"".join(word + b" " for word in telling))


@lru_cache(maxsize=4)
def _likeliest(sample: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
        # The Baltic page claims any short text with an ë in it.
        exclude_encodings=["cp1257"],
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _WEIGHTS.get(guess["encoding"] or "", 1))
    return best["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
