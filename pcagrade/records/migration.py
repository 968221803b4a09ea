"""Format 1 to format 2. Nothing else knows format 1.

It takes no clock and no user's name, so two clones that each migrate come to the same files.
"""

import ast
import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from pcagrade.authoring.exercise import Variant, VariantDrift
from pcagrade.authoring.packing import pack, unpack
from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Course
from pcagrade.course.importer import author_errors
from pcagrade.course.library import Library, private_path, public_path
from pcagrade.course.settings import read_text
from pcagrade.course.stored import DamagedRecord, format_at
from pcagrade.errors import InputError
from pcagrade.files import digest_of, unzipped, write_whole
from pcagrade.grading.result import ManualMark, Result
from pcagrade.plain import Record
from pcagrade.records.archive import LONG_AGO, Archive, Run
from pcagrade.records.events import (
    Content,
    Event,
    HandIn,
    LogEntry,
    MarkSet,
    Reassigned,
    TimeGiven,
    Unmatched,
)
from pcagrade.records.results import ResultStore
from pcagrade.release.stored import Entry, Release, StoredRelease, StoredVariant
from pcagrade.roster.people import Student

BEFORE_MIGRATION = ".format-1"
_BY = "format 1"
_LARGEST_POOL = 64
_SVD = ("svd_fit_pca", "svd_stability", "svd_reconstruct", "svd_choose_k")
_SIGNAL = ("signal_make_dataset", "signal_accuracy_curve", "signal_lda_direction")
# A course's copy of a bundled file imports these. Each has gone to one of the files in solutions/ beside it.
_MOVED = {
    "pcagrade.exercises.common": ("misconceptions",),
    "pcagrade.exercises.shapes": ("pca_cases",),
    "pcagrade.maths.pca": ("reference",),
    "pcagrade.maths.classify": ("classifiers",),
    **{f".svd_{half}": _SVD for half in ("cases", "mistakes", "models")},
    **{f".signal_{half}": _SIGNAL for half in ("cases", "mistakes", "models")},
}
_MAY_HAVE_MOVED = re.compile(r"^from (pcagrade\.(exercises|maths)|\.svd_|\.signal_)", re.MULTILINE)


def with_new_imports(course: Course) -> dict[str, str]:
    """Each of the course's own files that imports from where the bundled ones lay, rewritten."""
    own = course.library.own
    code = {path: text for path, text in own.items() if path.endswith(".py") and _MAY_HAVE_MOVED.search(text)}
    return {path: new for path, text in code.items() if (new := _rewritten(text, own)) != text}


def _rewritten(source: str, own: Container[str]) -> str:
    lines = source.splitlines(keepends=True)
    try:
        imports = [node for node in ast.parse(source).body if isinstance(node, ast.ImportFrom)]
    except SyntaxError:
        return source
    for node in reversed(imports):
        module = "." * node.level + (node.module or "")
        has_moved = module in _MOVED or any(f"{module}.{alias.name}" in _MOVED for alias in node.names)
        if has_moved and f"solutions/{module[1:]}.py" not in own:
            new = [_import_of(module, alias) for alias in node.names]
            if new != [f"from {module} import {ast.unparse(alias)}\n" for alias in node.names]:
                lines[node.lineno - 1 : node.end_lineno] = new
    return "".join(lines)


def _import_of(module: str, alias: ast.alias) -> str:
    if whole := _MOVED.get(f"{module}.{alias.name}"):
        return f"from pcagrade.solutions import {whole[0]} as {alias.asname or alias.name}\n"
    homes = [
        each
        for each in _MOVED.get(module, ())
        if hasattr(Library().module(f"solutions/{each}.py"), alias.name)
    ]
    return f"from {f'pcagrade.solutions.{homes[0]}' if homes else module} import {ast.unparse(alias)}\n"


def is_due(course: Course, name: str) -> bool:
    file = course.release_file(name)
    if not file.exists():
        return False
    # A colleague's clone may have migrated first, without the results that git ignores.
    store = ResultStore(course.results(name))
    has_old_results = store.folder.exists() and not store.marker.exists() and course.is_writable
    return format_at(file) < 2 or has_old_results or _marks_file(course, name).exists()


def migrate(course: Course, assignment: Assignment) -> None:
    """Safe to stop and run again. The old files stay, under `records/NAME/format-1/`."""
    name, archive = assignment.name, Archive(course.records(assignment.name))
    released, marks = course.release_file(name), _marks_file(course, name)
    is_old = format_at(released) == 1
    file = released
    try:
        stored = _release(released, assignment) if is_old else StoredRelease.read(released)
        release, file = Release(assignment, stored), marks
        decisions = list(_decisions(json.loads(marks.read_bytes()), release, marks)) if marks.exists() else []
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise DamagedRecord(f"{file} is damaged ({error!r}). Restore it from a copy.") from error
    for number, events in enumerate([list(_handins(course, release, archive)), decisions]):
        if events:
            archive.keep(LogEntry(by=_BY, at=LONG_AGO + timedelta(seconds=number), events=tuple(events)))
    for old in [released] * is_old + [marks] * marks.exists():
        data = old.read_bytes()
        write_whole(
            archive.folder / "format-1" / f"{old.parent.name}-{digest_of(data)[:8]}.json", data, durable=True
        )
    ResultStore(course.results(name)).make()
    # Results that git tracks already would conflict. Whatever a merge makes of them, they are made again.
    write_whole(course.root / "results/.gitattributes", "* merge=union\n")
    if is_old:
        release.save(course)
    marks.unlink(missing_ok=True)
    with suppress(OSError):
        marks.parent.rmdir()


def _marks_file(course: Course, name: str) -> Path:
    return course.root / "marks" / f"{name}.json"


def _release(file: Path, assignment: Assignment) -> StoredRelease:
    old = json.loads(file.read_bytes())
    sizes: dict[str, int | None] = {}
    entries = [
        Entry(
            student=Student(each["id"], each["name"], each["aliases"]),
            variants={name: _variant(assignment, name, v, sizes) for name, v in each["variants"].items()},
            handouts=each["handouts"],
        )
        for each in old["students"]
    ]
    kept = {name: old[name] for name in ("id_column", "proof_seed", "practice")}
    return StoredRelease(computed_by="", suites=old["benches"], entries=tuple(entries), **kept)


@author_errors()
def _variant(
    assignment: Assignment, name: str, old: dict[str, Any], sizes: dict[str, int | None]
) -> StoredVariant:
    """Format 1 has the statements that were asked, but not their pool's size. `sizes` has the last found."""
    drawn = list(_statements_in(unpack(old["stated"])))
    dealt = [Record(pool_size=None, statements=statements) for statements in drawn]
    if drawn and name in assignment.exercises:
        tries = [sizes.get(name), 0, *range(1, _LARGEST_POOL + 1)]
        for size in tries:
            # At size 0 they are drawn afresh, which finds the order of several draws.
            earlier = [] if size == 0 else [Record(pool_size=size, statements=each) for each in drawn]
            variant = Variant(assignment.exercises[name], old["seed"], old["digest"], earlier)
            with suppress(VariantDrift):
                _ = variant.given  # Raises unless these draws give the stored numbers.
                dealt, sizes[name] = variant.dealt, size
                break
    return StoredVariant(dealt=pack(dealt), **old)


def _statements_in(value: Any) -> Iterator[Record]:
    if isinstance(value, Record) and "a" in value and all(_is_a_statement(item) for item in value.values()):
        yield value
    elif isinstance(value, Record | list):
        for item in value.values() if isinstance(value, Record) else value:
            yield from _statements_in(item)


def _is_a_statement(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"id", "text"}


def _decisions(old: dict[str, Any], release: Release, file: Path) -> Iterator[Event]:
    def known(student: str) -> str:
        if (found := release.roster.find(student)) is None:
            raise InputError(
                f"{file} has a decision about {student!r}, who is not on the roster. Correct the id."
            )
        return found.id

    for student, parts in old["marks"].items():
        yield from (
            MarkSet(student=known(student), part=p, mark=ManualMark(**mark)) for p, mark in parts.items()
        )
    yield from (Reassigned(student=known(s), variant=known(other)) for s, other in old["variants"].items())


def _handins(course: Course, release: Release, archive: Archive) -> Iterator[Event]:
    """Also keeps each stored result as a run, and each copy of a student's work."""
    results, assignment = course.results(release.assignment.name), release.assignment
    store = ResultStore(results)
    current = _exercises_digest(course, assignment)
    for student in release.entries:
        folder = results / "students" / student
        history = sorted(folder.glob("history/*.json"), key=lambda path: (len(path.name), path.name))
        stored = list(filter(None, map(_stored_result, [*history, folder / "result.json"])))
        if not stored or ((now := store.read(student)) and now.format > 1):
            continue
        old = stored[-1][0]
        origin, code = old["origin"], old["inputs"]["submission"]
        files = None if old["unreadable"] else _kept_files(folder / "submission.zip", archive)
        for replaced in origin["replaces"]:
            yield HandIn(student=student, files=None, code=replaced, content=Content.UNREADABLE)
        yield HandIn(
            student=student,
            files=files,
            code=code,
            content=Content.UNREADABLE if old["unreadable"] else Content.WORK,
            problem=old["unreadable"] or None,
            submitted_at=origin["submitted_at"],
            late_flag=origin["late_flag"],
            by_hand=origin["by_hand"],
        )
        if origin["time_given"] and origin["submitted_at"]:
            yield TimeGiven(student=student, code=code, submitted_at=origin["submitted_at"])
        for number, (old, result) in enumerate(stored):
            was = old["inputs"]["submission"]
            run = Run(
                by=_BY,
                at=LONG_AGO + timedelta(seconds=number),
                work=(files if was == code else None) or was,
                code=was,
                exercises=assignment.marking_digest if current in (None, old["inputs"]["exercise"]) else "",
                grader="",
                libraries="",
                result=result,
            )
            archive.keep_run(run)
    with suppress(OSError, ValueError, LookupError):
        yield Unmatched(files=json.loads((results / "download.json").read_bytes())["unmatched"])


def _stored_result(path: Path) -> tuple[dict[str, Any], Result] | None:
    """None for one that is missing or damaged, which format 1 took for none too."""
    with suppress(OSError, ValueError, TypeError, LookupError):
        old = json.loads(path.read_bytes())
        parts = [part | {"verdict": part["automatic"], "manual": None} for part in old["parts"]]
        variant = old["inputs"]["variant"]
        fields = old | {"parts": parts, "reassigned_to": None if variant == old["student"] else variant}
        return old, _results().validate_python(fields | {"late_penalty": 0, "late_note": ""})
    return None


@cache
def _results() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


def _kept_files(packed: Path, archive: Archive) -> str | None:
    """Format 1 kept the cells and their places, and from those the file is written again."""
    try:
        members = unzipped(packed.read_bytes())
        main = json.loads(members.pop("main.json"))
    except Exception:  # zipfile has no common base for its errors.
        return None
    if main["script"]:
        lines: list[str] = []
        for cell in main["cells"]:
            lines += [""] * (cell["first_line"] - 1 - len(lines)) + cell["source"].split("\n")
        text = "\n".join(lines) + "\n"
    else:
        cells: list[dict[str, Any]] = []
        for cell in main["cells"]:
            number, source = int(cell["label"].split()[-1]), cell["source"]
            cells += [{"cell_type": "markdown", "source": ""}] * (number - 1 - len(cells))
            cells.append({"cell_type": "code", "source": source, "outputs": [], "execution_count": None})
        cells = [cell | {"metadata": {}} for cell in cells]
        text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    files = {name.removeprefix("files/"): data for name, data in members.items()}
    return archive.keep_files(files | {main["name"]: text.encode()})


def _exercises_digest(course: Course, assignment: Assignment) -> str | None:
    """As format 1 worked it out, to tell which results were current. None if that can no longer be done."""
    own, settings = dict(assignment.library.own), assignment.settings
    for path in own:
        with suppress(FileNotFoundError):
            own[path] = read_text(course.root / f"{path}{BEFORE_MIGRATION}")

    def with_imports(path: str, found: dict[str, str], importers: tuple[str, ...]) -> dict[str, str]:
        if path not in found and path not in importers:
            for name in re.findall(r"^from \.(\w+) import", own[path], re.MULTILINE):
                with_imports(f"{path.rpartition('/')[0]}/{name}.py", found, (*importers, path))
            found[path] = own[path]
        return found

    paths = sorted(path(name) for name in assignment.exercises for path in (public_path, private_path))
    try:
        code = [with_imports(path, {}, ()) for path in paths if path in own]
    except KeyError:  # It took in the text of a bundled file, as that was then.
        return None
    chosen = sorted((e.name, sorted(e.settings.items()), sorted(e.omit)) for e in settings.exercises)
    typed = sorted(part.id for part in assignment.parts.values() if getattr(part, "typed", False))
    return digest_of(digest_of(code, chosen, settings.divisor), typed, settings.limits)
