"""The kit: an assignment's public half, frozen in one zip file beside the notebook."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcagrade import __version__
from pcagrade.authoring import Misconception
from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.packing import pack, unpack
from pcagrade.course.assignment import Assignment
from pcagrade.course.library import Library, private_path, prompt_path, public_path, worked_path
from pcagrade.course.prompts import SHARED_PROMPTS
from pcagrade.course.settings import AssignmentSettings, PublicSettings
from pcagrade.errors import AuthorError, InputError
from pcagrade.files import FORMAT, zipped
from pcagrade.grading.paper import Paper
from pcagrade.ids import match_key
from pcagrade.parts.keys import AnswerKey
from pcagrade.release.stored import Entry, Release

_ASSIGNMENT, _STUDENTS, _PRACTICE = "assignment.json", "students.json", "practice.json"


def _hashed(assignment: str, student: str) -> str:
    return hashlib.sha256(ascii((assignment, match_key(student))).encode()).hexdigest()[:24]


def _public_files(library: Library, names: Iterable[str]) -> dict[str, str]:
    names = list(names)
    halves = library.with_imports(*map(public_path, names))
    if private := [path for path in halves if path.startswith("solutions/")]:
        raise AuthorError(
            f"A public half imports {private[0]}, which students do not get. Move what it needs."
        )
    own = {path: text for path, text in halves.items() if path in library.own}
    partials = [path for path in library.own if path.startswith("assignments/prompts/_")]
    return own | library.texts([*map(prompt_path, [*names, *SHARED_PROMPTS]), *partials])


def shared_kit(release: Release) -> bytes:
    """A kit with no students in it yet."""
    assignment = release.assignment
    suites = {part: release.scheme.suites[part].public_half() for part in assignment.parts_with_cases}
    codes = {code for suite in suites.values() for code, _ in suite.mistaken}
    public = {
        "format": FORMAT,
        "version": __version__,
        "name": assignment.name,
        "settings": assignment.settings.model_dump(mode="json", include=set(PublicSettings.model_fields)),
        "files": _public_files(assignment.library, assignment.exercises),
        "benches": pack(suites),
        "misconceptions": [
            (code, known.title, known.hint)
            for code, known in assignment.misconceptions.items()
            if code in codes
        ],
    }
    return zipped({_ASSIGNMENT: json.dumps(public, separators=(",", ":"))})


def kit_for(shared: bytes, release: Release, entries: Iterable[Entry]) -> bytes:
    assignment = release.assignment
    students: list[dict[str, Any]] = []
    index = {}
    for entry in entries:
        stored = {name: entry.variants[name] for name in assignment.exercises}
        student: dict[str, Any] = {"variants": {name: (v["seed"], v["digest"]) for name, v in stored.items()}}
        if assignment.settings.self_check == "values":
            student["keys"] = pack({part: AnswerKey(key.value) for part, key in entry.keys().items()})
        for name in (entry.student.id, *entry.student.aliases.values()):
            if release.roster.find(name) == entry.student:
                index[_hashed(assignment.name, name)] = len(students)
        students.append(student)
    return zipped({_STUDENTS: json.dumps({"index": index, "students": students})}, onto=shared)


def practice_kit(library: Library, names: Iterable[str]) -> bytes:
    """Both halves of the exercises that are released for practice."""
    names = list(names)
    private = library.texts(map(worked_path, names))
    for name in names:
        private |= {
            p: text
            for p, text in library.with_imports(private_path(name)).items()
            if p.startswith("solutions/")
        }
    return zipped(
        {_PRACTICE: json.dumps({"format": FORMAT, "files": _public_files(library, names) | private})}
    )


def read_practice_kit(path: Path) -> Library:
    return Library(_member(path, _PRACTICE)["files"])


def _member(path: Path, name: str) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
            fields = json.loads(archive.read(name))
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged or is not a kit. Download it again.") from error
    if fields.get("format", FORMAT) > FORMAT:
        raise InputError(f"{path} needs a newer pcagrade. Install the .whl file that came with it.")
    return fields


@dataclass(frozen=True)
class Kit:
    path: Path

    @cached_property
    def _public(self) -> Mapping[str, Any]:
        return dict(_member(self.path, _ASSIGNMENT))

    @cached_property
    def _students(self) -> Mapping[str, Any]:
        return dict(_member(self.path, _STUDENTS))

    @cached_property
    def assignment(self) -> Assignment:
        settings = AssignmentSettings.model_validate(self._public["settings"])
        return Assignment(self._public["name"], settings, Library(self._public["files"]))

    @property
    def is_personal(self) -> bool:
        return len(self._students["students"]) == 1

    def paper(self, student: str | None) -> Paper:
        """The public paper of `student`. With None, that of the kit's first student."""
        assignment = self.assignment
        place = 0 if student is None else self._students["index"].get(_hashed(assignment.name, student))
        if place is None:
            whose = "the one that this copy was made for" if self.is_personal else "on the roster"
            raise InputError(
                f"The id {student!r} is not {whose}. Check its spelling; if it is right, ask your "
                f"instructor for a newer {self.path.name}."
            )
        stored = self._students["students"][place]
        return Paper(
            assignment.name,
            student or "",
            {
                name: Variant(exercise, *stored["variants"][name])
                for name, exercise in assignment.exercises.items()
            },
            unpack(self._public["benches"]),
            {fields[0]: Misconception(*fields) for fields in self._public["misconceptions"]},
            unpack(stored.get("keys", {})),
        )
