"""Given values, keys and cases as JSON, and back."""

from typing import Any

import numpy as np

from pcagrade.errors import AuthorError
from pcagrade.parts.cases import Case, Suite
from pcagrade.parts.keys import AnswerKey
from pcagrade.plain import Record, Rng

# By the names under which they are stored.
_RECORDS = {"AnswerKey": AnswerKey, "Bench": Suite, "Case": Case, "Rng": Rng}
_NAMES = {kind: name for name, kind in _RECORDS.items()}


def pack(value: Any) -> Any:
    match value:
        case np.ndarray():
            return {"$": "array", "dtype": value.dtype.name, "items": value.tolist()}
        case np.generic():
            return value.item()
        case AnswerKey() | Suite() | Case() | Rng():
            return {"$": _NAMES[type(value)], **pack(vars(value))}
        case tuple():
            return {"$": "tuple", "items": [pack(item) for item in value]}
        case list():
            return [pack(item) for item in value]
        case dict():
            return {name: pack(item) for name, item in value.items()}
        case None | int() | float() | str():
            return value
    raise AuthorError(f"Cases and their results must be numbers, text, arrays, lists or dicts: {value!r}")


def unpack(packed: Any) -> Any:
    match packed:
        case list():
            return [unpack(item) for item in packed]
        case {"$": "array"}:
            return np.array(packed["items"], dtype=packed["dtype"])
        case {"$": "tuple"}:
            return tuple(unpack(item) for item in packed["items"])
        case {"$": kind, **fields}:
            return _RECORDS[kind](**unpack(fields))
        case dict():
            return Record({name: unpack(item) for name, item in packed.items()})
    return packed
