"""What a Python has installed, and what a student's code asks of it that it lacks."""

import ast
import builtins
import io
import json
import re
import subprocess
import sys
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from pcagrade.grading.flow import Flow, Step
from pcagrade.parts.verdicts import Cause, Hold
from pcagrade.sandbox import CellFailure, Program
from pcagrade.sandbox.readable import Interpreter

# By the name under which each is imported.
LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "sklearn": "scikit-learn",
    "pandas": "pandas",
    "matplotlib": "Matplotlib",
    "seaborn": "seaborn",
}
_TITLES = {"python": "Python", **LIBRARIES}
_STOOD_IN_FOR = ("google", "pcagrade", "__main__")
# Below this length, one letter's difference is as likely to be another library.
_SHORTEST_TYPO = 5
_MAY_BE_NEWER = re.compile(r"""(?i:\b[ft]r?|\br[ft])["']|\btype +\w|\b(?:def|class) +\w+ *\[|\bexcept\b.*,""")
_IN_PYLAB = {"pylab", "numpy", "numpy.linalg", "matplotlib.pyplot"}
_PARSE = "import sys, libcst; libcst.parse_module(sys.stdin.buffer.read())"
_PARSE_SECONDS = 60


@cache
def _changes() -> dict[str, Any]:
    """By library: its `versions`, and for each name that some lack, the first and last that have it."""
    return dict(json.loads(Path(__file__).with_name("library_changes.json").read_bytes()))


def minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


@dataclass(frozen=True)
class Machine:
    """`versions` has "python", and each of LIBRARIES that is installed. `modules` can be imported."""

    versions: Mapping[str, str]
    modules: frozenset[str]

    def title(self, library: str) -> str:
        return f"{_TITLES[library]} {'.'.join(map(str, minor(self.versions[library])))}"

    def has(self, library: str, version: str) -> bool:
        """Whether the library is there, in that version or a later one."""
        return library in self.versions and minor(self.versions[library]) >= minor(version)

    @cached_property
    def lacking(self) -> dict[str, str]:
        """Each name or `name(keyword)` that only other versions have, with its library."""
        lacking: dict[str, str] = {}
        for library, version in self.versions.items():
            known, spans = list(map(minor, _changes()[library]["versions"])), _changes()[library]["spans"]
            nearest = max((each for each in known if each <= minor(version)), default=known[0])
            ends = {span: list(map(minor, span.split())) for span in set(spans.values())}
            outside = {span for span, (first, last) in ends.items() if not first <= nearest <= last}
            lacking |= {name: library for name, span in spans.items() if span in outside}
        return lacking

    @cached_property
    def lacking_words(self) -> frozenset[str]:
        """Code with none of these words in it uses nothing that is lacking."""
        return frozenset(re.findall(r"\w+", name)[-1] for name in self.lacking)

    def lacks_name(self, name: str) -> Hold:
        shown = name.replace(")", "=…)")
        message = (
            f"The code uses `{shown}`, which the grader's {self.title(self.lacking[name])} does not have."
        )
        cause = Cause.PYTHON if self.lacking[name] == "python" else Cause.VERSION
        return Hold(cause, message, f"Do without `{shown}`.")


@cache
def machine_of(python: Interpreter) -> Machine:
    names = python.names()
    # Reversed, so that the first folder on the path has the last word.
    installed = dict(
        name.lower().split("-")[:2] for name in reversed(names) if re.fullmatch(r".+-.+-info", name)
    )
    versions = {
        library: installed[key].removesuffix(".dist").removesuffix(".egg")
        for library, title in LIBRARIES.items()
        if (key := title.lower().replace("-", "_")) in installed
    }
    modules = {*(name.partition(".")[0] for name in names), *_STOOD_IN_FOR}
    return Machine({"python": python.version, **versions}, frozenset(filter(str.isidentifier, modules)))


def lacks_library(name: str) -> Hold:
    hint = f"Do without `{name}`, or hand it in too if it is a file of your own."
    return Hold(Cause.LIBRARY, f"The code imports `{name}`, which the grader does not have.", hint)


def is_typo(module: str) -> bool:
    """Whether the name is a slip of one key from that of a library which every course has."""
    typed = module.lower()
    known = (*LIBRARIES, "pcagrade", *sys.stdlib_module_names)
    return (typed in ("np", "pd", "plt", "scikit_learn", *known) and module not in known) or any(
        len(name) >= _SHORTEST_TYPO and name != module and _one_slip_apart(typed, name) for name in known
    )


def _one_slip_apart(typed: str, name: str) -> bool:
    at = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(typed, name, strict=False))))
    swapped = typed[at + 1 : at + 2] + typed[at : at + 1] + typed[at + 2 :]
    return name[at:] in (typed[at + 1 :], swapped) or name[at + 1 :] in (typed[at:], typed[at + 1 :])


class Needs:
    """What one program asks of a machine."""

    def __init__(self, program: Program, machine: Machine, failures: Sequence[CellFailure] = ()) -> None:
        self.machine, self._program, self._failures = machine, program, failures
        self._own = {word for name in program.files for word in name.removesuffix(".py").split("/")}
        # A notebook may write its own helper module, with %%writefile.
        self._own |= {name for cell in program.cells for name in re.findall(r"(\w+)\.py\b", cell.source)}

    @cached_property
    def flow(self) -> Flow:
        return Flow(self._program, self._failures, self.is_missing)

    def is_missing(self, package: str) -> bool:
        return package not in self.machine.modules and package not in self._own and not is_typo(package)

    def unmet(self, step: Step) -> Iterator[Hold]:
        yield from (lacks_library(each.package) for each in step.imports if self.is_missing(each.package))
        imported = (name for each in step.imports for name in (each.module, each.dotted))
        used = [*imported, *_library_names(step, self._aliases)]
        yield from (self.machine.lacks_name(name) for name in used if name in self.machine.lacking)
        if "numpy" in self._starred and self.machine.has("numpy", "2.0") and any(map(_compares, step.nodes)):
            message = "After `from numpy import *`, the grader's NumPy replaces Python's `min` and `max`."
            yield Hold(Cause.VERSION, message, "Use `import numpy as np`.")

    def newer_syntax(self, step: Step) -> Hold:
        python = self.machine.title("python")
        message = f"The code at {step.place} is written for a newer Python than the grader's {python}."
        hint = f"Write it as {python} would. Look at quotes inside an f-string, and at type parameters."
        return Hold(Cause.PYTHON, message, hint)

    @cached_property
    def _starred(self) -> set[str]:
        modules = {each.module for step in self.flow.steps for each in step.imports if each.name == "*"}
        uses_pylab = "pylab" in modules or any("%pylab" in cell.source for cell in self._program.cells)
        return modules | _IN_PYLAB if uses_pylab else modules

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """The dotted name behind each imported one, and behind each that a star import fails to bring."""
        taken = {*vars(builtins), *(name for step in self.flow.steps for name in step.bound)}
        absent = {
            last: name
            for name in (self.machine.lacking if self._starred else ())
            if name.rpartition(".")[0] in self._starred and (last := name.rpartition(".")[2]) not in taken
        }
        return absent | {each.name: each.dotted for step in self.flow.steps for each in step.imports}


def _compares(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="min" | "max"), args=[_, _, *_]):
            return True
    return False


def _library_names(step: Step, aliases: Mapping[str, str]) -> Iterator[str]:
    own = {node.id for node in step.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in step.nodes if isinstance(node, ast.arg)}

    def dotted(node: ast.AST) -> str | None:
        words: list[str] = []
        while isinstance(node, ast.Attribute):
            words, node = [node.attr, *words], node.value
        if isinstance(node, ast.Name) and node.id in aliases and node.id not in own:
            return ".".join([aliases[node.id], *words])
        return None

    for node in step.nodes:
        if name := dotted(node):
            yield name
        elif isinstance(node, ast.Call) and (name := dotted(node.func)):
            yield from (f"{name}({keyword.arg})" for keyword in node.keywords)


def parses_in_a_newer_python(text: str) -> bool:
    """In a process of its own, since the parser is native code and the text a student's."""
    if not _MAY_BE_NEWER.search(text):
        return False
    with suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-P", "-c", _PARSE]
        return not subprocess.run(
            command, input=text.encode(), capture_output=True, timeout=_PARSE_SECONDS
        ).returncode
    return False


def is_too_new_for(machine: Machine, step: Step) -> bool:
    """Whether code that this Python can parse is a syntax error on that machine's older one."""
    major, older = minor(machine.versions["python"])
    if step.tree is None or (major, older) >= sys.version_info[:2]:
        return False
    try:
        ast.parse(step.text, feature_version=(major, older))
    except SyntaxError as error:
        return "only supported in" in error.msg
    return older < 12 and _has_a_newer_f_string(step.text)


def _has_a_newer_f_string(text: str) -> bool:
    """Before Python 3.12, a field could not hold its string's own quotes, a backslash or a line break."""
    quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
        elif quotes and kind != "FSTRING_MIDDLE":
            breaks_line = kind == "NL" and len(quotes[-1]) == 1
            if breaks_line or any(banned in token.string for banned in ("\\", *quotes)):
                return True
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
    return False
