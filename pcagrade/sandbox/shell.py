"""Runs statements as Jupyter would, and answers to `get_ipython()`."""

from __future__ import annotations
import __future__

import ast
import inspect
import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from pcagrade.sandbox.parsing import TRANSPARENT_MAGICS, Statement, Unreadable, parse_cell

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_OPTIONS = re.compile(r"\s*(?:-[nrp]\s*\d+\s+|--?[a-z][a-z-]*\s+)*")


class Shell:
    """Magics that hold Python run it. The others, and shell commands, do nothing."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.user_ns = names
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def execute(self, statement: Statement, filename: str, names: dict[str, Any]) -> Any:
        """Run one statement. An expression gives its value."""
        if isinstance(statement, Unreadable):
            raise statement.error
        if isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), filename, "eval", self._flags, dont_inherit=True)
        else:
            code = compile(ast.Module([statement], []), filename, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & _FUTURE_FLAGS
        value = eval(code, names)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            return asyncio.run(value)
        return value

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        names = caller.f_globals
        if caller.f_locals is not names or name == "timeit":
            names = {**names, **caller.f_locals}
        if name in TRANSPARENT_MAGICS or name == "timeit":
            return self._run(_OPTIONS.sub("", line, count=1), "<magic>", names)
        if name == "run":
            self._run_file(Path(shlex.split(_OPTIONS.sub("", line, count=1))[0]))
        elif name == "pylab":
            self._run("from pylab import *", "<magic>", names)
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in TRANSPARENT_MAGICS:
            self._run(body, "<magic>", self.user_ns)
        elif name == "timeit":
            self._run(f"{_OPTIONS.sub('', line + ' ', count=1)}\n{body}", "<magic>", dict(self.user_ns))
        elif name in ("writefile", "file"):
            *options, path = shlex.split(line)
            with Path(path).open("a" if {"-a", "--append"} & {*options} else "w", encoding="utf-8") as file:
                file.write(body)

    def magic(self, command: str) -> Any:
        """The spelling in scripts exported by old versions of Jupyter."""
        name, _, line = command.lstrip("%").partition(" ")
        return self._run(f"get_ipython().run_line_magic({name!r}, {line!r})", "<magic>", self.user_ns)

    def system(self, command: str) -> None:
        return None

    def getoutput(self, command: str) -> list[str]:
        return []

    def _run_file(self, path: Path) -> None:
        path = path if path.suffix else path.with_suffix(".py")
        source = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".ipynb":
            cells = (cell for cell in json.loads(source)["cells"] if cell["cell_type"] == "code")
            source = "\n".join("".join(cell["source"]) for cell in cells)
        self._run(source, str(path.absolute()), self.user_ns)

    def _run(self, source: str, filename: str, names: dict[str, Any]) -> Any:
        """Run every statement, then raise the first error if there was one."""
        errors = []
        value = None
        for statement in parse_cell(source):
            try:
                value = self.execute(statement, filename, names)
            except (Exception, SystemExit) as error:
                errors.append(error)
        if errors:
            raise errors[0]
        return value
