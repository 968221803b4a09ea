"""Setting a supervised test: on paper, or as an LMS's quiz."""

import math
from dataclasses import dataclass
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.course.outputs import is_free, refuse_unless_free, write_outputs
from pcagrade.exams import moodle_xml, qti
from pcagrade.exams.answers import blank_table
from pcagrade.exams.fitness import refuse_unless_on_paper
from pcagrade.exams.papers import papers_and_keys
from pcagrade.exams.pools import pools_of
from pcagrade.grading.parallel import available_cores
from pcagrade.release import practice
from pcagrade.release.drawing import empty_release, extend_release, with_variants
from pcagrade.release.stock import clear_of
from pcagrade.release.stored import Entry, Release
from pcagrade.roster.people import Student
from pcagrade.workflow.opening import open_assignment, open_release

QUIZ_FORMATS = {"moodle-xml": (moodle_xml.moodle_xml, moodle_xml.STEPS), "qti": (qti.qti_package, qti.STEPS)}
_FEWEST_SPARES, _STUDENTS_TO_A_SPARE = 2, 20


@dataclass(frozen=True)
class Printed:
    """`table` is the file for the answers. It is `kept` if somebody has typed in it."""

    students: int
    spares: int
    papers: Path
    keys: Path
    table: Path
    is_table_kept: bool


def print_papers(course: Course, name: str, out: Path, spares: int | None, size: str) -> Printed:
    papers, keys, table = (out / file for file in ("papers.pdf", "keys.pdf", "answers.csv"))
    for path in (papers, keys):
        refuse_unless_free(course, path)
    with course.locked():
        earlier = open_release(course, name)
        refuse_unless_on_paper(earlier)
        if spares is None:
            spares = max(_FEWEST_SPARES, math.ceil(len(earlier.entries) / _STUDENTS_TO_A_SPARE))
        release = _with_spares(course, earlier, spares)
        named = [entry for entry in release.entries.values() if not course.has_lost(entry.student)]
        entries = [*named, *release.spares[:spares]]
        files: dict[Path, str | bytes] = {}
        files[papers], files[keys] = papers_and_keys(release.scheme, entries, size)
        if is_free(course, table):
            files[table] = blank_table(release.assignment, (entry.student.id for entry in entries))
        if release is not earlier:
            release.save(course)
        write_outputs(course, files)
    return Printed(len(named), spares, papers, keys, table, table not in files)


def _with_spares(course: Course, release: Release, count: int) -> Release:
    """Those that were drawn before stay, since they may have been printed."""
    ids = (f"spare-{number}" for number in range(1, count + len(release.papers) + 1))
    free = [each for each in ids if each not in release.papers and not release.roster.find(each)]
    if not (new := free[: max(count - len(release.spares), 0)]):
        return release
    secret, blank = course.secret(), (Entry(student=Student(each, "", {}), is_spare=True) for each in new)
    drawn = {
        entry.student.id: with_variants(release.assignment, secret, entry, release.editions)
        for entry in blank
    }
    return clear_of(practice.handed_out(course)[1], release.changed(drawn), release, secret)


def export_quiz(course: Course, name: str, kind: str, out: Path, variants: int) -> str:
    """Returns the steps to take in the LMS. The pools have numbers of their own, so no release is needed."""
    refuse_unless_free(course, out)
    assignment, secret = open_assignment(course, name), course.secret()
    whole, stocked = practice.handed_out(course)
    practice.refuse_giveaways(assignment, whole)
    empty = empty_release(assignment, "id", secret)
    takers = [Student(f"quiz variant {number}", "", {}) for number in range(1, variants + 1)]
    # What a quiz cannot ask is refused before all the rest is drawn.
    pools_of(empty.scheme, [with_variants(assignment, secret, Entry(student=takers[0]))])
    release = clear_of(stocked, extend_release(empty, takers, secret, available_cores()), empty, secret)
    write, steps = QUIZ_FORMATS[kind]
    write_outputs(course, {out: write(assignment, pools_of(release.scheme, release.entries.values()))})
    return steps
