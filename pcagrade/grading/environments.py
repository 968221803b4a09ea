"""Second environments, made with uv, in which held work is tried again."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from importlib import metadata
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.grading.machine import LIBRARIES, machine_of
from pcagrade.sandbox.readable import Interpreter

# The oldest libraries that we support have no wheels for a later Python 3.
_LAST_FOR_THE_OLDEST = 12
_FOR_THE_SANDBOX = ("ipython", "landlockpy", "seccompy")
_DESCRIBE = (
    "import json, platform, sys; print(json.dumps([sys.base_prefix, platform.python_version(), sys.path]))"
)


class Libraries(StrEnum):
    """The oldest that we support, the newest that there are, or those that the Python has installed."""

    OLDEST = "oldest"
    NEWEST = "newest"
    OWN = "own"


@dataclass(frozen=True)
class Environment:
    """`python` is a path, or a version as uv spells it. `extras` are further requirements."""

    python: str
    libraries: Libraries
    extras: tuple[str, ...] = ()


def candidates(python: str | None, extras: tuple[str, ...], newer_python: bool) -> list[Environment]:
    """The environments to try, in order. `newer_python` adds one for code that this Python cannot parse."""
    if python and (path := shutil.which(python)):
        python = str(Path(path).absolute())
        if "numpy" in machine_of(_interpreter(python)).versions:
            return [Environment(python, Libraries.OWN, extras)]
    elif python and os.sep in python:
        raise InputError(f"{python} is not a Python that runs. Check --python.")
    minor = sys.version_info.minor
    found = [Environment(python or f"3.{min(minor, _LAST_FOR_THE_OLDEST)}", Libraries.OLDEST, extras)]
    if python or extras:
        found.append(Environment(python or f"3.{minor}", Libraries.NEWEST, extras))
    if newer_python and not python:
        found.append(Environment(f">=3.{minor + 1}", Libraries.NEWEST, extras))
    return found


def interpreter_of(environment: Environment) -> Interpreter:
    """Makes the environment on first use, in the user's cache folder. Raises InputError if uv cannot."""
    found = _made(environment)
    if isinstance(found, InputError):
        raise found
    return found


def described(python: Interpreter, extras: tuple[str, ...]) -> str:
    machine = machine_of(python)
    shown = [library for library in ("python", "numpy", "scipy", "sklearn") if library in machine.versions]
    return ", ".join([*map(machine.title, shown), *extras])


@cache
def _made(environment: Environment) -> Interpreter | InputError:
    from filelock import FileLock
    from platformdirs import user_cache_path

    try:
        own = _interpreter(environment.python) if environment.libraries is Libraries.OWN else None
        requirements = _requirements(environment)
        name = hashlib.sha256(ascii((environment.python, requirements)).encode()).hexdigest()[:16]
        folder = user_cache_path("pcagrade", ensure_exists=True) / name
        with FileLock(folder.with_suffix(".lock")):
            executable = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
            if not ((folder / "complete").exists() and executable.exists()):
                shutil.rmtree(folder, ignore_errors=True)
                _uv("venv", "--python", environment.python, str(folder))
                wheels_only = [f"--only-binary={title}" for title in LIBRARIES.values()]
                # Copies, since confined code cannot follow links out of its own folders.
                options = ["--python", str(executable), "--link-mode=copy", *wheels_only]
                _uv("pip", "install", *options, "--", *requirements)
                (folder / "complete").touch()
        made = _interpreter(str(executable))
        return replace(made, path=(*made.path, *own.path)) if own else made
    except InputError as error:
        return error


def _requirements(environment: Environment) -> list[str]:
    from packaging.requirements import Requirement

    declared = {each.name: each for each in map(Requirement, metadata.requires("pcagrade") or ())}
    tools = [str(declared[name]).partition("; extra")[0] for name in _FOR_THE_SANDBOX]
    chosen = {re.split(r"[^\w-]", extra)[0].lower().replace("_", "-") for extra in environment.extras}
    names = (
        []
        if environment.libraries is Libraries.OWN
        else [name for name in map(str.lower, LIBRARIES.values()) if name not in chosen]
    )
    if environment.libraries is Libraries.OLDEST:
        names = [f"{name}=={next(iter(declared[name].specifier)).version}.*" for name in names]
    return [*tools, *names, *environment.extras]


def _interpreter(executable: str) -> Interpreter:
    try:
        done = subprocess.run(
            [executable, "-I", "-c", _DESCRIBE], capture_output=True, stdin=subprocess.DEVNULL
        )
        base_prefix, version, path = json.loads(done.stdout)
    except (OSError, ValueError) as error:
        raise InputError(f"{executable} is not a Python that runs. Check --python.") from error
    if tuple(map(int, version.split(".")[:2])) < (3, 11):
        raise InputError(f"{executable} is Python {version}, and the sandbox needs 3.11 or later.")
    return Interpreter(executable, base_prefix, version, tuple(path))


def _uv(*arguments: str) -> None:
    from uv import find_uv_bin

    # uv sees only the one of pyenv's Pythons that is active.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/*/bin")
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), os.environ.get("PATH", ""), *map(str, sorted(pyenv))]
    )
    done = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PATH": path},
    )
    if done.returncode:
        raise InputError(f"uv could not make the environment: {' '.join(done.stderr.split())[-600:]}")
