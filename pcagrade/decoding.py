"""Bytes from people's editors and spreadsheets, as text."""

import re

# A few names fit several code pages about equally well, and this is by far the commonest.
_WEIGHTS = {"Windows-1252": 2}


def encoding_of(data: bytes) -> str:
    import chardet

    # Ids, addresses and code are the same in every code page, and would drown the few words that differ.
    telling = (word + b" " for word in re.split(rb"[\s,;]+", data) if not word.isascii())
    sample = data if b"\0" in data else b"".join(telling)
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
