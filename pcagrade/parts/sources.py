"""Answers as source code, for model submissions and simulated students."""

import ast
import inspect
import re
import sys
import textwrap
from functools import cache
from types import FunctionType
from typing import Any

from pcagrade.errors import AuthorError
from pcagrade.parts.keys import Formula


def assignment_source(name: str, value: Any) -> str:
    if isinstance(value, str) and "\n" in value and '"""' not in value:
        return f'{name} = r"""\n{value.strip()}\n"""'
    return f"{name} = {value!r}"


@cache
def function_source(name: str, function: Formula, answers: tuple[str, ...]) -> str:
    """`function` under the given name, after the imports, constants and helpers that it uses.

    A helper that is called like one of the `answers` is renamed, so that it cannot replace that answer.
    """
    if not isinstance(function, FunctionType) or function.__name__ == "<lambda>" or function.__closure__:
        raise AuthorError(f"Write the model and the mistakes for {name!r} as top-level `def` functions.")
    pieces: dict[str, str] = {}
    _gather(function, pieces)
    source = "\n\n\n".join(
        sorted(pieces.values(), key=lambda piece: piece.startswith(("def ", "class ", "@")))
    )
    for taken in (pieces.keys() & set(answers)) - {function.__name__}:
        source = re.sub(rf"\b{taken}\b", f"{taken}_helper", source)
    return re.sub(rf"\b{function.__name__}\b(?=\()", name, source)


def _package(definition: FunctionType | type) -> object:
    return definition.__module__.rpartition(".")[0]


def _bare_signature(function: FunctionType) -> inspect.Signature:
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])


def _gather(function: FunctionType | type, pieces: dict[str, str]) -> None:
    source = textwrap.dedent(inspect.getsource(function)).rstrip()
    if isinstance(function, FunctionType):
        # Students' files have no type annotations, nor the imports that those may need.
        header = f"def {function.__name__}{_bare_signature(function)}:\n"
        source = re.sub(r"\A(@.*?\n)?def .*?:\n", lambda _: header, source, flags=re.DOTALL)
    names = vars(sys.modules[function.__module__])
    pieces[function.__name__] = ""
    used = sorted({node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)})
    for name in used:
        if name in pieces or name not in names:
            continue
        value = names[name]
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if isinstance(value, FunctionType | type) and _package(value) == _package(function):
            if value.__name__ != name:
                raise AuthorError(f"{function.__name__} uses {name!r}. Write that as a top-level `def`.")
            _gather(value, pieces)
        elif isinstance(value, int | float | str | tuple):
            pieces[name] = f"{name} = {value!r}"
        elif home is None or home.partition(".")[0] in ("pcagrade", function.__module__.partition(".")[0]):
            raise AuthorError(f"{function.__name__} uses {name!r}, which a student's code could not import.")
        elif inspect.ismodule(value):
            pieces[name] = f"import {home}" + f" as {name}" * (home != name)
        else:
            pieces[name] = f"from {home} import {value.__name__}" + f" as {name}" * (value.__name__ != name)
    del pieces[function.__name__]
    pieces[function.__name__] = source
