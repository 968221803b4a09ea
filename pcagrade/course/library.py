"""Finding an exercise's halves and templates: the course's own first, then the bundled ones."""

import hashlib
import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pcagrade.authoring import Exercise, Solution
from pcagrade.errors import AuthorError

Half = TypeVar("Half", Exercise, Solution)


def bundled_folder(name: str) -> Path | None:
    """A folder of the package. In a checkout, three of them lie beside it rather than in it."""
    spec = find_spec(f"pcagrade.{name}")
    return Path(spec.origin).parent if spec and spec.origin else None


def bundled_files(name: str) -> dict[str, Path]:
    """The files in a folder of the package, by their path from it."""
    folder = bundled_folder(name)
    return {} if folder is None else files_under(folder)


def files_under(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path for path in paths}


def digest_of(*items: object) -> str:
    return hashlib.sha256(ascii(items).encode()).hexdigest()[:16]


@cache
def grader_digest() -> str:
    """Changes with any code that could change a mark."""
    folders = ("maths", "proofs", "authoring", "exercises", "solutions", "sandbox", "grading")
    digest = hashlib.sha256()
    for folder in folders:
        for name, path in bundled_files(folder).items():
            if name.endswith(".py"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def public_path(name: str) -> str:
    return f"exercises/{name}.py"


def private_path(name: str) -> str:
    return f"solutions/{name}.py"


def prompt_path(name: str) -> str:
    return f"assignments/prompts/{name}.md.j2"


def worked_path(name: str) -> str:
    return f"solutions/{name}.md.j2"


@dataclass(frozen=True)
class Library:
    """`own` holds the text of a course's or a kit's files, by their path in a course folder."""

    own: Mapping[str, str] = field(default_factory=dict)

    def text(self, path: str) -> str | None:
        if path in self.own:
            return self.own[path]
        top, _, rest = path.partition("/")
        folder = bundled_folder(top)
        return (folder / rest).read_text("utf-8") if folder and (folder / rest).is_file() else None

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: text for path in paths if (text := self.text(path)) is not None}

    def with_imports(self, path: str) -> dict[str, str]:
        """A module's text, after that of each file beside it that it takes from with `from .NAME import`."""
        found: dict[str, str] = {}

        def visit(path: str, importers: tuple[str, ...]) -> None:
            if path not in found and path not in importers and (text := self.text(path)) is not None:
                for name in re.findall(r"^from \.(\w+) import", text, re.MULTILINE):
                    visit(f"{path.rpartition('/')[0]}/{name}.py", (*importers, path))
                found[path] = text

        visit(path, ())
        return found

    def exercise(self, name: str) -> Exercise:
        return replace(self._half(public_path(name), "exercise", Exercise), name=name)

    def solution(self, name: str) -> Solution:
        return self._half(private_path(name), "solution", Solution)

    def solved_names(self) -> list[str]:
        """The exercises whose private half is at hand."""
        paths = [*self.own, *(f"solutions/{name}" for name in bundled_files("solutions"))]
        names = {Path(path).stem for path in paths if path == private_path(Path(path).stem)}
        return sorted(name for name in names if self.text(prompt_path(name)) is not None)

    def _half(self, path: str, attribute: str, kind: type[Half]) -> Half:
        if path in self.own:
            module = _load(tuple(self.with_imports(path).items()))
        elif self.text(path) is not None:
            module = importlib.import_module("pcagrade." + path.removesuffix(".py").replace("/", "."))
        else:
            raise AuthorError(f"There is no {path}, in the course or bundled. Check the exercise's name.")
        half = getattr(module, attribute, None)
        if not isinstance(half, kind):
            raise AuthorError(f"{path} has to set `{attribute} = {kind.__name__}(…)`.")
        return half


@cache
def _load(files: tuple[tuple[str, str], ...]) -> ModuleType:
    """Runs the files in order as one package, and returns the last."""
    package = f"course_{digest_of(files)}"
    sys.modules[package] = ModuleType(package)
    for file, source in files:
        module = ModuleType(f"{package}.{Path(file).stem}")
        module.__package__, module.__file__ = package, f"<{package}>/{file}"
        # Registered so that model functions can be printed from their source.
        linecache.cache[module.__file__] = (
            len(source),
            None,
            source.splitlines(keepends=True),
            module.__file__,
        )
        sys.modules[module.__name__] = module
        with author_errors():
            exec(compile(source, module.__file__, "exec"), vars(module))
    return module


@contextmanager
def author_errors() -> Iterator[None]:
    """Turns an error in a course's own code into one line that names the place."""
    try:
        yield
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        own = [
            f"{name.partition('>/')[2]}, line {line}" for name, line in places if name.startswith("<course_")
        ]
        if not own:
            raise
        raise AuthorError(f"{own[-1]}: {type(error).__name__}: {getattr(error, 'msg', error)}") from error
