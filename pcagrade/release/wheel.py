"""Wheels of the installed package, since it is on no index that students or a grading service could use."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import pcagrade
from pcagrade.course.library import bundled_files, files_under
from pcagrade.files import zipped

STUDENT_WHEEL = f"pcagrade-{pcagrade.__version__}-0student-py3-none-any.whl"
FULL_WHEEL = f"pcagrade-{pcagrade.__version__}-py3-none-any.whl"

_BESIDE_THE_PACKAGE = ("assignments", "solutions", "autograder")
_INSTRUCTOR_ONLY = {"clevercsv", "filelock", "landlockpy", "python-calamine", "seccompy", "tomlkit"}


def student_wheel() -> bytes:
    """The same code without `solutions/`, and without the libraries that only grading a class needs."""
    return _wheel(student=True)


def full_wheel() -> bytes:
    return _wheel(student=False)


def _wheel(student: bool) -> bytes:
    paths = files_under(Path(pcagrade.__file__).parent)
    for folder in _BESIDE_THE_PACKAGE:
        paths |= {f"{folder}/{name}": path for name, path in bundled_files(folder).items()}
    files = {
        f"pcagrade/{name}": path.read_bytes()
        for name, path in sorted(paths.items())
        if not (student and name.startswith(("solutions/", "autograder/")))
    }
    installed = metadata.distribution("pcagrade")
    info = f"pcagrade-{pcagrade.__version__}.dist-info"
    tags = "Wheel-Version: 1.0\nGenerator: pcagrade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/WHEEL"] = (tags + "Build: 0student\n" * student).encode()
    files[f"{info}/METADATA"] = _metadata(installed, student).encode()
    for name in ("entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_checksum(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return zipped(files)


def _metadata(installed: metadata.Distribution, student: bool) -> str:
    fields = ("Name", "Version", "Summary", "Requires-Python", "License-Expression")
    lines = ["Metadata-Version: 2.4", *(f"{name}: {installed.metadata[name]}" for name in fields)]
    if not student:
        lines += [f"Provides-Extra: {extra}" for extra in installed.metadata.get_all("Provides-Extra") or ()]
    for text in installed.requires or ():
        if not (student and ("extra ==" in text or Requirement(text).name in _INSTRUCTOR_ONLY)):
            lines.append(f"Requires-Dist: {text}")
    return "\n".join([*lines, ""])


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
