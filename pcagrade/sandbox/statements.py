"""Tells top-level statements apart, even in source that does not parse."""

from __future__ import annotations

import ast
import re
import warnings
from functools import lru_cache

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | '''(?:[^\\]|\\.)*?'''
    | \"\"\"(?:[^\\]|\\.)*?\"\"\"
    | '(?:[^\\'\n]|\\.)*'?
    | "(?:[^\\"\n]|\\.)*"?
    | \\.
    | [][(){}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_NEVER_IN_BRACKETS = re.compile(r"(def|class|import)\s")
_CONTINUES = re.compile(r"(else|elif|except|finally)\b|[])}]|\.\.\.[ :]")
_OPENS_BLOCK = re.compile(r"@|(async|class|def|for|if|match|try|while|with)\b|[^#]*:\s*(#|$)")


def normalise(source: str) -> str:
    """The source without a byte-order mark, its lines ending in a bare newline."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def split_statements(source: str) -> list[tuple[int, str]]:
    """Each top-level statement's first line (from 1) and text. Statements that share a line stay together."""
    source = normalise(source)
    lines, starts = source.split("\n"), _starts(source)
    ends = [*starts[1:], len(lines)]
    return [
        (start + 1, "\n".join(lines[start:end]).rstrip()) for start, end in zip(starts, ends, strict=False)
    ]


@lru_cache(maxsize=128)
def _starts(source: str) -> list[int]:
    """Marking asks several times of each cell, and a handout's own cells are the same for everyone."""
    try:
        return _parsed_starts(source, source.split("\n"))
    except UNPARSABLE:
        return _guessed_starts(source, source.split("\n"))


def _parsed_starts(source: str, lines: list[str]) -> list[int]:
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(source).body
    starts = []
    free = 0
    for node in body:
        if node.lineno > free:
            # Decorators come before `lineno`, so look for the first code after the previous statement.
            starts.append(next(row for row in range(free, node.lineno) if _is_code(lines[row])))
        free = node.end_lineno or node.lineno
    return starts


def _guessed_starts(source: str, lines: list[str]) -> list[int]:
    starts: list[int] = []
    decorating = in_block = False
    for row in _logical_rows(source):
        line = lines[row]
        if not _is_code(line):
            continue
        indented = line[0] in " \t"
        if not starts or not (decorating or _CONTINUES.match(line) or (indented and in_block)):
            starts.append(row)
            in_block = indented or bool(_OPENS_BLOCK.match(line))
        decorating = line.startswith("@")
    return starts


def _logical_rows(source: str) -> list[int]:
    """The rows that begin outside strings and brackets. A bracket that is never closed encloses nothing."""
    innermost: dict[int, int | None] = {0: None}
    opened: list[int] = []
    closed = set()
    row = 0
    for token in _TOKEN.finditer(source):
        text = token.group()
        row += text.count("\n")
        if text == "\n":
            if _NEVER_IN_BRACKETS.match(source, token.end()):
                opened.clear()
            innermost[row] = opened[-1] if opened else None
        elif text in "([{":
            opened.append(token.start())
        elif text in ")]}" and opened:
            closed.add(opened.pop())
    return [row for row, bracket in innermost.items() if bracket not in closed]


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")
