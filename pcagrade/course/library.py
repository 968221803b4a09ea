"""Finding an exercise's halves and templates: the course's own first, then the bundled ones."""

import ast
import importlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pcagrade.authoring import Exercise, Solution
from pcagrade.authoring.data import Data, Dataset
from pcagrade.course import datasets
from pcagrade.course.importer import HALVES, import_from_course
from pcagrade.errors import AuthorError
from pcagrade.files import digest_of

_BESIDE_THE_PACKAGE = ("assignments", "solutions", "autograder")
_ANY = "*"
Half = TypeVar("Half", Exercise, Solution)


def bundled_folder(name: str) -> Path | None:
    """A folder of the package. In a checkout, three of them lie beside it rather than in it."""
    spec = find_spec(f"pcagrade.{name}")
    return Path(spec.origin).parent if spec and spec.origin else None


def bundled_files(name: str) -> dict[str, Path]:
    """The files in a folder of the package, by their path from it."""
    folder = bundled_folder(name)
    return {} if folder is None else files_under(folder)


def package_files() -> dict[str, Path]:
    """Every file of the installed package, by its path from it."""
    paths = files_under(Path(__file__).parents[1])
    for folder in _BESIDE_THE_PACKAGE:
        paths |= {f"{folder}/{name}": path for name, path in bundled_files(folder).items()}
    return dict(sorted(paths.items()))


def files_under(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix != ".pyc" and path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


@cache
def grader_digest() -> str:
    """Changes with any of pcagrade's own code and content."""
    paths = package_files()
    names = (name for name in paths if not name.startswith(("assignments/", "autograder/")))
    return digest_of(b"".join(name.encode() + paths[name].read_bytes() for name in names))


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
    """`own` holds the text of a course's or a kit's files, by their path in a course folder.

    Data that it does not hold frozen is read from `data_folder`.
    """

    own: Mapping[str, str] = field(default_factory=dict)
    data_folder: Path | None = None
    _read: dict[str, Dataset] = field(default_factory=dict, init=False, compare=False, repr=False)

    def dataset(self, data: Data) -> Dataset:
        if (path := datasets.frozen_path(data)) in self.own:
            return datasets.thawed(self.own[path])
        if path not in self._read:
            self._read[path] = datasets.load(data, self.data_folder)
        return self._read[path]

    def frozen_data(self, names: Iterable[str], with_held_out: bool = False) -> dict[str, str]:
        """That of these exercises, each set once."""
        sets = {
            datasets.frozen_path(data): data for name in names for data in self.exercise(name).data.values()
        }
        return {path: datasets.frozen(self.dataset(data), with_held_out) for path, data in sets.items()}

    def text(self, path: str) -> str | None:
        if path in self.own:
            return self.own[path]
        top, _, rest = path.partition("/")
        folder = bundled_folder(top)
        return (folder / rest).read_text("utf-8") if folder and (folder / rest).is_file() else None

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: text for path in paths if (text := self.text(path)) is not None}

    def with_imports(self, *paths: str) -> dict[str, str]:
        """The text of these modules, and of each file of either half that they import, directly or not."""
        found: dict[str, str] = {}
        pending = list(paths)
        while pending:
            if (path := pending.pop()) not in found and (text := self.text(path)) is not None:
                found[path] = text
                imported = _imports_of(path, text)
                beside = (own for own in self._own_code if Path(own).parent == Path(path).parent)
                pending += [*imported, *(beside if _ANY in imported else ())]
        return dict(sorted(found.items()))

    @property
    def _own_code(self) -> dict[str, str]:
        return {path: text for path, text in self.own.items() if path.endswith(".py")}

    def module(self, path: str) -> ModuleType:
        if self.text(path) is None:
            raise AuthorError(f"There is no {path}, in the course or bundled. Check the exercise's name.")
        if self._own_code:
            return import_from_course(path, digest_of(sorted(self._own_code.items())), self.text)
        return importlib.import_module("pcagrade." + path.removesuffix(".py").replace("/", "."))

    def exercise(self, name: str) -> Exercise:
        return replace(
            self._half(public_path(name), "exercise", Exercise), name=name, prompt=name, load=self.dataset
        )

    def solution(self, name: str) -> Solution:
        return self._half(private_path(name), "solution", Solution)

    def solved_names(self) -> list[str]:
        """The exercises whose private half is at hand."""
        paths = [*self.own, *(f"solutions/{name}" for name in bundled_files("solutions"))]
        names = {Path(path).stem for path in paths if path == private_path(Path(path).stem)}
        return sorted(name for name in names if self.text(prompt_path(name)) is not None)

    def _half(self, path: str, attribute: str, kind: type[Half]) -> Half:
        half = getattr(self.module(path), attribute, None)
        if not isinstance(half, kind):
            raise AuthorError(f"{path} has to set `{attribute} = {kind.__name__}(…)`.")
        return half


@cache
def _imports_of(path: str, source: str) -> list[str]:
    """The paths that the source may import from either half. One that computes a name may import any."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return []
    package, modules = ["pcagrade", *path.split("/")[:-1]], []
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            module = ".".join([*start, *filter(None, [node.module])])
            modules += [module, *(f"{module}.{taken.name}" for taken in node.names)]
    paths = [f"{module.removeprefix('pcagrade.').replace('.', '/')}.py" for module in modules]
    computed = [_ANY] if "import_module" in source or "__import__" in source else []
    return [path for path in paths if path.partition("/")[0] in HALVES] + computed
