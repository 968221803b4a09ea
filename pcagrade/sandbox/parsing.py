"""Turns a cell, magics and mistakes included, into statements that can run one by one."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pcagrade.sandbox.statements import UNPARSABLE, normalise, split_statements

TRANSPARENT_MAGICS = frozenset({"capture", "prun", "time"})

_CELL_MAGIC = re.compile(r"(?P<before>(?:[ \t]*(?:#.*)?\n)*)[ \t]*%%(?P<name>\w+)(?P<line>.*)\n?")
_BINDING = re.compile(r"\s*(?:@.*\n)*(?:(?:async\s+)?(?:def|class)\s+(\w+)|([\w, ()]+)(?::[^=\n]*)?=(?!=))")
_IPYTHON_SYNTAX = re.compile(r"[%!?]|>>>|^In \[|^[ \t,;/]")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Unreadable:
    """A statement that does not parse."""

    lineno: int
    text: str
    error: Exception


Statement = ast.stmt | Unreadable


def _without_magics(text: str) -> str:
    if not _IPYTHON_SYNTAX.search(text):
        return text
    # Slow to import, so only for code that may need it.
    from IPython.core.inputtransformer2 import TransformerManager

    return str(TransformerManager().transform_cell(text))


def parse_cell(source: str) -> list[Statement]:
    source = normalise(source)
    with suppress(*UNPARSABLE):
        return list(ast.parse(source).body)
    while magic := _CELL_MAGIC.match(source):
        above, body = "\n" * magic["before"].count("\n"), source[magic.end() :]
        if magic["name"] not in TRANSPARENT_MAGICS:
            call = f"get_ipython().run_cell_magic({magic['name']!r}, {magic['line'].strip()!r}, {body!r})"
            return list(ast.parse(above + call).body)
        source = f"{above}\n{body}"
    pieces = split_statements(textwrap.dedent(source))
    return [statement for line, text in pieces for statement in _parse_piece(line, text)]


def _parse_piece(line: int, text: str) -> list[Statement]:
    try:
        tree = ast.parse(text)
    except UNPARSABLE:
        try:
            tree = ast.parse(_without_magics(text))
        except Exception as error:
            if isinstance(error, SyntaxError):
                error.lineno = (error.lineno or 1) + line - 1
            return [Unreadable(line, text, error)]
    return list(ast.increment_lineno(tree, line - 1).body)


def bound_names(statement: Statement) -> tuple[str, ...]:
    """The top-level names that the statement binds, or seems meant to."""
    if isinstance(statement, Unreadable):
        binding = _BINDING.match(statement.text)
        return tuple(re.findall(r"\w+", binding[1] or binding[2])) if binding else ()
    return tuple(dict.fromkeys(_bindings(statement)))


def _bindings(statement: ast.AST) -> Iterator[str]:
    pending = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.alias() if node.name != "*":
                yield node.asname or node.name.partition(".")[0]
            case ast.Call(
                ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
                [ast.Constant(magic), *_, ast.Constant(str(code))],
            ) if magic in TRANSPARENT_MAGICS:
                yield from (name for inner in parse_cell(code) for name in bound_names(inner))
            case _ if not isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
                pending.extend(reversed(list(ast.iter_child_nodes(node))))


def reads_first(statement: Statement, name: str) -> bool:
    """Whether the statement makes the name's new value out of its old one, other than by calling it."""
    for node in () if isinstance(statement, Unreadable) else ast.walk(statement):
        match node:
            case ast.AugAssign(target=ast.Name(id=target)) if target == name:
                return True
            case ast.Assign(value=value) if name in _bindings(node):
                called = {call.func for call in ast.walk(value) if isinstance(call, ast.Call)}
                used = (each for each in ast.walk(value) if isinstance(each, ast.Name) and each not in called)
                if any(each.id == name for each in used):
                    return True
    return False


def is_essential(statement: Statement) -> bool:
    """Whether a function may need this statement and it looks quick: a definition, import or constant."""
    if isinstance(statement, (Unreadable, ast.Import, ast.ImportFrom, *_DEFINITIONS)):
        return True
    if isinstance(statement, ast.If | ast.Try):
        inner = [*statement.body, *statement.orelse]
        return all(map(is_essential, inner))
    return isinstance(statement, ast.Assign | ast.AnnAssign) and (
        isinstance(statement.value, ast.Lambda)
        or not any(
            isinstance(node, _COMPREHENSIONS)
            or (isinstance(node, ast.Call) and isinstance(node.func, ast.Name))
            for node in ast.walk(statement)
        )
    )
