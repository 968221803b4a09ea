"""Bytes from people's editors and spreadsheets, as text."""


def encoding_of(data: bytes) -> str:
    import chardet

    # The Baltic page claims any short text with an ë in it, and ISO 2022 any with an escape character.
    unlikely = ("cp1257", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr")
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        exclude_encodings=unlikely,
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
