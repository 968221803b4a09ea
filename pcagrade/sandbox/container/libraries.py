"""The Linux builds of an environment's libraries, in the same versions.

uv fetches them on this machine, so the user's mirror, certificates and passwords never enter an image.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.sandbox.container.engine import last_words
from pcagrade.sandbox.readable import Interpreter

LIBRARIES = "PCAGRADE_IMAGE_LIBRARIES"

_ALWAYS = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "seaborn", "ipython")
_FOR_THE_SANDBOX = ("landlockpy", "psutil", "seccompy")
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


def fingerprint(python: Interpreter) -> list[object]:
    """Changes when what `fetch` would bring does, and is quick to find."""
    found = {name for name in python.names() if name.endswith("-info") and not name.startswith("pcagrade-")}
    return [python.minor, sorted(found), os.environ.get(LIBRARIES), _tools()]


def fetch(python: Interpreter, architecture: str, target: Path) -> list[str]:
    """Installs them in `target`. Returns those that were left out, for want of a build that fits."""
    from uv import find_uv_bin

    if architecture not in _PROCESSORS:
        raise InputError(f"The base image is for {architecture}, and the sandbox needs amd64 or arm64.")
    installed, pins = _installed(python), target.with_name("pins.txt")
    versions = {
        name: library.version
        for name, library in installed.items()
        if name in _ALWAYS or (name not in _FOR_THE_SANDBOX and _came_from_an_index(library))
    }
    pins.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()), encoding="utf-8")
    command = [find_uv_bin(), "--quiet", "pip", "install", "--only-binary=:all:", "--link-mode=hardlink"]
    command += ["--python", python.executable, "--python-version", python.version, "--target", str(target)]
    command += ["--python-platform", f"{_PROCESSORS[architecture]}-manylinux_2_36", "-c", pins.as_uri()]

    def installs(names: Sequence[str], *, trial: bool = True) -> bool:
        done = subprocess.run(
            [*command, *["--dry-run"] * trial, "--", *names], stdin=subprocess.DEVNULL, capture_output=True
        )
        # Any other failure, such as the network's, must not cost a library without a word.
        if done.returncode and not (trial and b"No solution found" in done.stderr):
            raise InputError(
                f"The libraries for the sandbox's image could not be fetched ({last_words(done.stderr)}). "
                "Check the connection and the versions that are installed, and run this again."
            )
        return not done.returncode

    taken = [*(name for name in _ALWAYS if name in versions), *_tools()]

    def misfits(names: list[str]) -> list[str]:
        if installs([*taken, *names]):
            taken.extend(names)
            return []
        if len(names) > 1:
            return misfits(names[: len(names) // 2]) + misfits(names[len(names) // 2 :])
        return names

    wanted = [name for name in _wanted(installed) if name not in (*_ALWAYS, *_FOR_THE_SANDBOX)]
    others = [name for name in wanted if name in versions]
    left_out = misfits(others) if others and installs(taken) else []
    installs(taken, trial=False)
    return [*left_out, *(name for name in wanted if name not in versions)]


def _installed(python: Interpreter) -> dict[str, metadata.Distribution]:
    # Reversed, so that the first folder on the path has the last word.
    found = reversed(list(metadata.distributions(path=list(map(str, python.import_path)))))
    return {name: each for each in found if (name := _plain(each.name or "")) not in ("", "pcagrade")}


def _wanted(installed: Mapping[str, metadata.Distribution]) -> list[str]:
    """All of them, unless the user names some. What `retry` has added is wanted in any case."""
    if LIBRARIES not in os.environ:
        return list(installed)
    named, usual = map(_plain, re.findall(r"[^,\s]+", os.environ[LIBRARIES])), _installed(Interpreter())
    return list(dict.fromkeys([*named, *(name for name in installed if name not in usual)]))


def _came_from_an_index(library: metadata.Distribution) -> bool:
    """If not, a library of the same name there would be a stranger's. conda records where it built each."""
    return (
        not library.read_text("direct_url.json") or (library.read_text("INSTALLER") or "").strip() == "conda"
    )


def _tools() -> list[str]:
    """As pcagrade declares them: uv judges their markers for Linux."""
    return [text for text in metadata.requires("pcagrade") or () if text.startswith(_FOR_THE_SANDBOX)]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
