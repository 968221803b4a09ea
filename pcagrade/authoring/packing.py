"""Given values, keys and cases as JSON, and back."""

from dataclasses import fields
from typing import Any

import numpy as np

from pcagrade.errors import AuthorError
from pcagrade.parts.cases import Case, Suite
from pcagrade.parts.keys import AnswerKey
from pcagrade.plain import Calls, Earlier, Record, Rng, Step, Table

# By the names under which they are stored.
_RECORDS: dict[str, type] = {"AnswerKey": AnswerKey, "Bench": Suite, "Case": Case, "Rng": Rng}
_RECORDS |= {"Calls": Calls, "Step": Step, "Earlier": Earlier}
_NAMES = {kind: name for name, kind in _RECORDS.items()}


def pack(value: Any) -> Any:
    match value:
        case np.ndarray():
            return {"$": "array", "dtype": value.dtype.name, "items": value.tolist()}
        case np.generic():
            return value.item()
        case AnswerKey() | Suite() | Case() | Rng() | Calls() | Step() | Earlier():
            return {"$": _NAMES[type(value)], **{e.name: pack(getattr(value, e.name)) for e in fields(value)}}
        case Table():
            return {"$": "Table", **pack(dict(value))}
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
        case {"$": "Table", **named}:
            table = Table(unpack(named))
            # No rows make no columns either, as a list.
            return Table(table, X=table.X.reshape(-1, len(table.columns)))
        case {"$": kind, **named}:
            return _RECORDS[kind](**unpack(named))
        case dict():
            return Record({name: unpack(item) for name, item in packed.items()})
    return packed
