"""Setting the same work again: as a resit, and next term."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit

from pcagrade.course.folder import SECRET_FILE, SETTINGS_FILE, Course, create_course
from pcagrade.course.library import files_under
from pcagrade.course.settings import read_text
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.release.stored import stored_release
from pcagrade.roster.people import Roster
from pcagrade.workflow.opening import open_assignment, open_release
from pcagrade.workflow.progress import Progress
from pcagrade.workflow.releasing import Released, release_assignment

_COPIED_FOLDERS = ("assignments", "exercises", "solutions", "data")
# Each of these is about one class, and would cost the next one marks or give it the answers.
_OF_THE_CLASS = ("dropped", "extra_slip_days", "lms_course")
_OF_THE_SITTING = ("due", "sections", "extensions", "excused")


def release_resit(
    course: Course, name: str, students: Sequence[str], keep: str | None, progress: Progress
) -> Released:
    """An assignment of its own, which is why its numbers are new. A second call adds students."""
    with course.locked():
        first, again = open_release(course, name), f"{name}-resit"
        people = {each.id: replace(each, group="") for each in (first.entry(s).student for s in students)}
        if not (file := course.assignment_file(again)).exists():
            settings = _for_another_sitting(course.assignment_file(name))
            for key in ("late", "practice", "groups"):
                settings.pop(key, None)
            settings["title"] = f"{first.assignment.settings.title} (resit)"
            settings["resit"] = {"of": name, "keep": keep or "better"}
            write_whole(file, tomlkit.dumps(settings), durable=True)
        assignment = open_assignment(course, again)
        if (resit := assignment.settings.resit) is None or resit.of != name:
            raise InputError(f"{file} exists, and is not a resit of {name}. Rename it.")
        if keep not in (None, resit.keep):
            raise InputError(
                f"{file} keeps the {resit.keep} score. Change it there, for everyone who resits."
            )
        earlier = stored_release(course, assignment)
        people = {each.id: each for each in (earlier.roster.students if earlier else ())} | people
        return release_assignment(
            course, again, Roster(first.roster.id_column, (*people.values(),)), None, progress
        )


def _for_another_sitting(file: Path) -> Any:
    settings: Any = tomlkit.parse(read_text(file))
    if "show_solutions" in settings:
        settings["show_solutions"] = False
    for key in _OF_THE_SITTING:
        settings.get("late", {}).pop(key, None)
    for key in ("corrections", "lms_assignment"):
        settings.pop(key, None)
    return settings


@dataclass(frozen=True)
class NextTerm:
    """The assignments that had a due time, and those that had corrections."""

    undated: list[str]
    corrected: list[str]


def next_term(root: Path, old: Course) -> NextTerm:
    """All is read before anything is written. course.toml, which makes it a course, comes last."""
    if (root / SETTINGS_FILE).exists():
        raise InputError(f"{root} is a course already. Give a new folder.")
    files = {
        f"{folder}/{name}": path.read_bytes()
        for folder in _COPIED_FOLDERS
        for name, path in files_under(old.root / folder).items()
        if not any(step.startswith((".", "__pycache__")) for step in name.split("/"))
    }
    done = NextTerm([], [])
    for name in old.assignment_names():
        settings, path = old.assignment(name).settings, f"assignments/{name}.toml"
        if settings.resit:
            del files[path]
            continue
        files[path] = tomlkit.dumps(_for_another_sitting(old.root / path)).encode()
        done.undated.extend([name] * bool(settings.late.due))
        done.corrected.extend([name] * bool(settings.corrections))
    general: Any = tomlkit.parse(read_text(old.root / SETTINGS_FILE))
    # At the old address, notebooks would fetch last term's kits.
    for key in (*_OF_THE_CLASS, "handout_url"):
        general.pop(key, None)
    files[SETTINGS_FILE] = tomlkit.dumps(general).encode()
    for path in (*files, SECRET_FILE, "released", "records"):
        if (root / path).exists() and not (path in files and (root / path).read_bytes() == files[path]):
            raise InputError(f"{root / path} exists. Give a new folder.")
    for path, data in files.items():
        write_whole(root / path, data)
    create_course(root)
    return done
