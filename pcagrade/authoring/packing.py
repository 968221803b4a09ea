"""Given values, keys and cases as JSON, and back."""

from typing import Any

import numpy as np

from pcagrade.authoring.cases import Bench, Case
from pcagrade.authoring.keys import AnswerKey
from pcagrade.errors import AuthorError
from pcagrade.plain import Record, Rng

_RECORDS = {kind.__name__: kind for kind in (AnswerKey, Bench, Case, Rng)}


def pack(value: Any) -> Any:
    match value:
        case np.ndarray():
            return {"$": "array", "dtype": value.dtype.name, "items": value.tolist()}
        case np.generic():
            return value.item()
        case AnswerKey() | Bench() | Case() | Rng():
            return {"$": type(value).__name__, **pack(vars(value))}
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
