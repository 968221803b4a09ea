"""The image: a base with Python, then the libraries, then the sandbox's own files and no others of ours."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.sandbox.container import libraries
from pcagrade.sandbox.container.engine import Engine, EngineError, last_words
from pcagrade.sandbox.readable import PACKAGE, Interpreter

BASE_IMAGE = "PCAGRADE_BASE_IMAGE"

_USUAL_BASE = "docker.io/library/python:{python}-slim"
_LIBRARIES, _PACKAGE = "/opt/site-packages", "/opt/sandbox"
_BESIDE_THE_SANDBOX = ("__init__.py", "errors.py", "plain.py")
# Nothing can be written once it runs, and a slim base comes without its own bytecode.
_RECIPE = """\
FROM {base}
LABEL pcagrade=sandbox
ADD files.tar /
RUN ["python{minor}", "-I", "-S", "-c", "import compileall, os, re; \
[compileall.compile_dir(folder, quiet=2, workers=0, rx=re.compile('/tests?/')) for folder in [{folders}]]"]
"""
_STEPS = 4


def sandbox_files() -> dict[str, Path]:
    paths = [*(PACKAGE / name for name in _BESIDE_THE_SANDBOX), *sorted((PACKAGE / "sandbox").rglob("*.py"))]
    return {path.relative_to(PACKAGE.parent).as_posix(): path for path in paths}


class Image:
    """Each layer is named by a digest of what goes into it, so a change builds only what it has to."""

    def __init__(self, python: Interpreter) -> None:
        self._python = python
        self._base = (os.environ.get(BASE_IMAGE) or _USUAL_BASE).replace("{python}", python.minor)
        below = digest_of(self._base, _RECIPE, libraries.fingerprint(python))
        self._below = f"localhost/pcagrade-libraries:{below}"
        self.digest = digest_of(below, [(name, path.read_bytes()) for name, path in sandbox_files().items()])
        self.name = f"localhost/pcagrade-sandbox:{self.digest}"

    def command(self, module: str, *arguments: str) -> list[str]:
        """What runs one of this package's modules inside."""
        code = (
            f"import sys; sys.path += [{_LIBRARIES!r}, {_PACKAGE!r}]; "
            f"from {__package__}.{module} import main; main(*sys.argv[1:])"
        )
        return [f"python{self._python.minor}", "-I", "-S", "-c", code, *arguments]

    def build(self, engine: Engine) -> None:
        if not engine.has(self._below):
            _say("Students' code will run in a container. Building its image takes a few minutes, once.")
            self._build_libraries(engine)
        with _step(_STEPS, "Adding the sandbox"), tempfile.TemporaryDirectory(prefix="pcagrade-") as folder:
            # Only its owner may enter the folder, and students run as other users.
            _pack(sandbox_files(), _PACKAGE, 0o700, Path(folder))
            self._layer(engine, Path(folder), self._below, self.name, repr(_PACKAGE))

    def _build_libraries(self, engine: Engine) -> None:
        question = "image", "inspect", "--format", "{{.Architecture}}", self._base
        with _step(1, f"Getting {self._base}"):
            try:
                architecture = engine.ask(*question)
            except EngineError:
                cure = f"Check the connection, or name a copy of that image in {BASE_IMAGE}."
                _patiently(engine, ["pull", self._base], cure)
                architecture = engine.ask(*question)
        with tempfile.TemporaryDirectory(prefix="pcagrade-") as name:
            fetched, context = Path(name, "fetched"), Path(name, "context")
            with _step(2, "Fetching your libraries for Linux"):
                left_out = libraries.fetch(self._python, architecture, fetched)
            if left_out:
                _say(f"Left out, as no index has a Linux build that fits: {', '.join(sorted(left_out))}")
            with _step(3, "Installing them"):
                paths = {path.relative_to(fetched).as_posix(): path for path in sorted(fetched.rglob("*"))}
                _pack(paths, _LIBRARIES, 0o755, context)
                self._layer(
                    engine, context, self._base, self._below, f"{_LIBRARIES!r}, os.path.dirname(os.__file__)"
                )

    def _layer(self, engine: Engine, context: Path, base: str, name: str, folders: str) -> None:
        recipe = _RECIPE.format(base=base, minor=self._python.minor, folders=folders)
        (context / "Dockerfile").write_bytes(recipe.encode())
        command = ["build", "--network=none", "--force-rm", "--tag", name, str(context)]
        _patiently(
            engine,
            command,
            f"The engine needs free space, and {self._base} needs python{self._python.minor}.",
        )


def _pack(files: Mapping[str, Path], place: str, mode: int, context: Path) -> None:
    """As an archive, whose owners and modes owe nothing to this system or the user's umask."""
    context.mkdir(exist_ok=True)
    with tarfile.open(context / "files.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        for name, path in {"": context, **files}.items():
            member = tarfile.TarInfo(f"{place}/{name}".strip("/"))
            member.mode = mode
            if path.is_dir():
                member.type = tarfile.DIRTYPE
                archive.addfile(member)
            else:
                member.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)


def _patiently(engine: Engine, command: list[str], cure: str) -> None:
    """With no time limit, and within reach of Ctrl+C."""
    done = subprocess.run(engine.command(*command), stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise InputError(f"`{engine.name} {command[0]}` failed ({last_words(done.stderr)}). {cure}")


@contextmanager
def _step(number: int, title: str) -> Iterator[None]:
    """A line for each step, which on a terminal counts the seconds meanwhile."""
    began, finished = time.monotonic(), threading.Event()

    def line() -> str:
        return f"  {number}/{_STEPS} {title}: {time.monotonic() - began:.0f} s"

    def count() -> None:
        while _on_a_terminal() and not finished.wait(1):
            _say(line(), end="")

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        finished.set()
        counter.join()
        _say(line())


def _on_a_terminal() -> bool:
    return bool(sys.__stderr__ and sys.__stderr__.isatty())


def _say(text: str, end: str = "\n") -> None:
    """On a terminal, over the bar that another process of the run may have drawn."""
    if _on_a_terminal():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{text:{width}}", end=end, file=sys.__stderr__, flush=True)
    else:
        print(text, file=sys.stderr, flush=True)
