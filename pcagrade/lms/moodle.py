"""Moodle: Download all submissions, the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pcagrade.errors import InputError
from pcagrade.lms.columns import DownloadFormat, GradeColumn, Owners, Uploader, owners_by_id_or_name
from pcagrade.roster.matching import name_words, students_by_name
from pcagrade.roster.people import Roster, Student, sole_holders
from pcagrade.roster.tables import Table, column_key

IDENTIFIER = "Identifier"
_PARTICIPANT = re.compile(r"\D+(?P<number>\d+)")


def participant_number(identifier: str | None) -> str | None:
    found = _PARTICIPANT.fullmatch(identifier or "")
    return found["number"] if found else None


def with_participants(roster: Roster, participants: Mapping[str, str]) -> Roster:
    """Each assignment numbers its participants afresh, so its own worksheet outranks the roster's."""

    def renumbered(student: Student) -> Student:
        kept = {name: value for name, value in student.aliases.items() if column_key(name) != "identifier"}
        number = {IDENTIFIER: participants[student.id]} if student.id in participants else {}
        return replace(student, aliases=kept | number)

    return replace(roster, students=tuple(map(renumbered, roster.students))) if participants else roster


def identifier_of(student: Student) -> str:
    """Under blind marking the worksheet has no other id, so this one is the student's id."""
    return student.alias(IDENTIFIER) or (student.id if student.id.startswith("Participant ") else "")


def _owners(uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    by_number = sole_holders((participant_number(identifier_of(each)), each) for each in roster.students)
    if not any(uploader.account in by_number for uploader in uploaders):
        return owners_by_id_or_name(uploaders, roster)

    named = students_by_name(roster)

    def owner(uploader: Uploader) -> Student | None:
        student = by_number.get(uploader.account)
        if student is None or not student.name:
            return student
        if named.get(name_words(uploader.name), student) not in (student, None):
            return None
        # A team's folder has the group's number, which can equal a participant's.
        known = {*name_words(student.name), "participant"}
        return None if known.isdisjoint(name_words(uploader.name)) else student

    return {uploader: owner(uploader) for uploader in uploaders}


DOWNLOAD = DownloadFormat(
    names=re.compile(r"(?P<name>[^/]*?)_(?P<account>\d+)_assignsubmission_(?:file_?[_/](?P<file>.+)|.+)"),
    owners=_owners,
    why_unmatched="this is not certainly one student on the roster; give the grading worksheet as --times",
)


def grade_column(table: Table, names: Sequence[str], chosen: str | None) -> GradeColumn:
    """A worksheet belongs to one assignment, so `names` is not needed."""
    index = table.column(chosen or "Grade")
    if index is None or table.column(IDENTIFIER) is None:
        raise InputError(
            f"{table.path} lacks the column {IDENTIFIER!r} or {chosen or 'Grade'!r} in its header. "
            "Use the assignment's 'Download grading worksheet', in English."
        )
    if table.column("Scale") is not None:
        raise InputError(f"{table.path} has a column 'Scale'. Set the assignment's grade type to Point.")
    maximum, changeable = table.column("Maximum Grade"), table.column("Grade can be changed")
    maxima = [] if maximum is None else [row.cells[maximum] for row in table.rows if row.cells[maximum]]
    locked = (
        [] if changeable is None else [r.line for r in table.rows if column_key(r.cells[changeable]) == "no"]
    )
    return GradeColumn(
        index,
        table.header[index],
        next(iter(maxima), None),
        table.column("Feedback comments"),
        frozenset(locked),
    )


def feedback_name(student: Student, number: str) -> str:
    """Moodle splits the folder's name at underscores. Every version reads the form that ends in one."""
    name = " ".join(re.findall(r"[^\W_]+", student.name)) or "Participant"
    return f"{name}_{number}_assignsubmission_file_/feedback.html"
