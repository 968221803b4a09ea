"""Moodle: Download all submissions, the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pcagrade.errors import InputError
from pcagrade.intake.layouts import DownloadFormat, Owners, Uploader, owners_by_id_or_name
from pcagrade.lms.columns import GradeColumn
from pcagrade.roster.matching import match_rows
from pcagrade.roster.people import Roster, Student, name_words, sole_holders
from pcagrade.roster.tables import Table, column_key

IDENTIFIER = "Identifier"
UPLOAD_STEPS = (
    "In Moodle, upload the worksheet first and the feedback zip second: after the zip, Moodle skips the "
    "grades. If "
    "the worksheet is older than any change there, tick 'Allow updating records that have been modified more "
    "recently in Moodle than in the spreadsheet'."
)
_GROUP = "Group"
_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_")
_LIKE_A_GROUP = re.compile(r"\b(team|group|gruppe|groupe|grupo|pair)\b", re.IGNORECASE)
_PARTICIPANT = re.compile(r"\D+(?P<number>\d+)")


def participant_number(identifier: str | None) -> str | None:
    found = _PARTICIPANT.fullmatch(identifier or "")
    return found["number"] if found else None


def with_participants(roster: Roster, worksheet: Table) -> Roster:
    """Each assignment numbers its participants afresh, so its own worksheet outranks the roster's."""
    columns = {name: at for name in (IDENTIFIER, _GROUP) if (at := worksheet.column(name)) is not None}
    if IDENTIFIER not in columns:
        return roster
    rows = {student.id: row for row, student in match_rows(worksheet, roster) if student}

    def renumbered(student: Student) -> Student:
        kept = {name: value for name, value in student.aliases.items() if column_key(name) != "identifier"}
        row = rows.get(student.id)
        return replace(
            student, aliases=kept | {n: row.cells[at] for n, at in columns.items() if row and row.cells[at]}
        )

    return replace(roster, students=tuple(map(renumbered, roster.students))) if rows else roster


def identifier_of(student: Student) -> str:
    """Under blind marking the worksheet has no other id, so this one is the student's id."""
    return student.alias(IDENTIFIER) or (student.id if student.id.startswith("Participant ") else "")


def _owners(uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    by_number = sole_holders((participant_number(identifier_of(each)), each) for each in roster.students)
    if not any(uploader.account in by_number for uploader in uploaders):
        return owners_by_id_or_name(uploaders, roster)

    named = roster.by_name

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


def _obstacle(names: Sequence[str], roster: Roster) -> str | None:
    folders = [found for name in names if (found := _FOLDER.match(name))]
    groups = {name_words(group) for student in roster.students if (group := student.alias(_GROUP))}
    of_groups = [
        each
        for each in folders
        if name_words(each["name"]) in groups
        or (_LIKE_A_GROUP.search(each["name"]) and name_words(each["name"]) not in roster.by_name)
    ]
    if of_groups and (2 * len(of_groups) >= len(folders) or not all(each["number"] for each in of_groups)):
        return (
            f"holds one hand-in for each Moodle group, such as {of_groups[0]['name']!r}, and group work is "
            "not "
            "supported. Grade a group's file for each member with --student, and use `reassign` for the "
            "numbers."
        )
    numbers = {participant_number(identifier_of(student)) for student in roster.students}
    is_blind = len(named := {each["name"] for each in folders}) == 1 and (
        len(folders) > 2 or "Participant" in named
    )
    if is_blind and not any(each["number"] in numbers for each in folders):
        return (
            "is from Moodle's anonymous marking, so nothing in it says whose variant a file answers. "
            "Reveal the "
            "identities in Moodle, and give the worksheet that you then download as --times."
        )
    return None


DOWNLOAD = DownloadFormat(
    names=re.compile(r"(?P<name>[^/]*?)_(?P<account>\d+)_assignsubmission_(?:file_?[_/](?P<file>.+)|.+)"),
    owners=_owners,
    why_unmatched="this is not certainly one student on the roster; give the grading worksheet as --times",
    obstacle=_obstacle,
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
