"""Moodle: Download all submissions, the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pcagrade.errors import InputError
from pcagrade.intake.layouts import (
    DownloadFormat,
    Owners,
    Uploader,
    is_like_a_group,
    of_groups,
    owners_by_id_or_name,
)
from pcagrade.lms.columns import GradeColumn
from pcagrade.lms.moodle_status import Stage, stage_of
from pcagrade.roster.matching import match_rows
from pcagrade.roster.people import Roster, Student, name_words, sole_holders, student_rows
from pcagrade.roster.tables import Row, Table, column_key

IDENTIFIER = "Identifier"
UPLOAD_STEPS = (
    "In Moodle, upload the worksheet first and the feedback zip second: after the zip, Moodle skips the "
    "grades.\nIt also skips a student whose record changed after the worksheet was downloaded. Then export "
    "into a fresh worksheet, or tick 'Allow updating records that have been modified more recently in Moodle "
    "than in the spreadsheet', which also undoes comments made since."
)
ANONYMOUS = (
    "is from Moodle's anonymous marking, and none of its participants is known. Grade this assignment's "
    "download first. For group work, reveal the identities and download the worksheet again."
)
_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_")
_NAMES = re.compile(r"(?P<name>[^/]*?)(?:_(?P<account>\d+))?_assignsubmission_(?:file_?[_/](?P<file>.+)|.+)")
_PARTICIPANT = re.compile(r"\D+(?P<number>\d+)")


def participant_number(identifier: str | None) -> str | None:
    found = _PARTICIPANT.fullmatch(identifier or "")
    return found["number"] if found else None


def is_blind(worksheet: Table) -> bool:
    return worksheet.column(IDENTIFIER) is not None and worksheet.column("Full name") is None


def with_participants(roster: Roster, worksheet: Table) -> Roster:
    """Each assignment numbers its participants afresh, so its own worksheet outranks the roster's."""
    if (column := worksheet.column(IDENTIFIER)) is None:
        return roster
    numbers = {student.id: row.cells[column] for row, student in match_rows(worksheet, roster) if student}
    return _renumbered(roster, numbers)


def with_anonymous(roster: Roster, worksheet: Table, names: Mapping[str, Sequence[str]]) -> Roster:
    """An anonymous worksheet's rows are known by the numbers in the `names` of each student's files."""
    if not is_blind(worksheet):
        return roster
    identifiers = {participant_number(each): each for each in _cells(worksheet, IDENTIFIER)}
    numbers = {
        student: identifiers[found["account"]]
        for student, own in names.items()
        for found in map(_NAMES.fullmatch, own)
        if found and found["account"] and found["account"] in identifiers and not is_of_groups(worksheet)
    }
    return _renumbered(roster, numbers)


def is_of_groups(worksheet: Table) -> bool:
    return worksheet.column(IDENTIFIER) is not None and worksheet.column("Group") is not None


def _renumbered(roster: Roster, numbers: Mapping[str, str]) -> Roster:
    def renumbered(student: Student) -> Student:
        kept = {name: value for name, value in student.aliases.items() if column_key(name) != "identifier"}
        own = {IDENTIFIER: numbers[student.id]} if student.id in numbers else {}
        return replace(student, aliases=kept | own)

    return replace(roster, students=tuple(map(renumbered, roster.students))) if numbers else roster


def identifier_of(student: Student) -> str:
    """Under blind marking the worksheet has no other id, so this one is the student's id."""
    return student.alias(IDENTIFIER) or (student.id if student.id.startswith("Participant ") else "")


def _teams(worksheet: Table | None, titles: Sequence[str], roster: Roster) -> list[str]:
    """The titles, if they are of groups. Only a worksheet tells a group from a student of its name."""
    if worksheet and worksheet.column(IDENTIFIER) is not None and not is_of_groups(worksheet):
        return []
    groups = {name_words(each) for each in (*_cells(worksheet, "Group"), *(s.group for s in roster.students))}
    teams = [name for name in titles if name_words(name) in groups or is_like_a_group(name, roster)]
    return teams if 2 * len(teams) >= len(titles) or (worksheet and is_of_groups(worksheet)) else []


def _members(roster: Roster) -> dict[tuple[str, ...], Student]:
    """One member of each group, by its name."""
    present = (each for each in reversed(roster.students) if each.group and not each.has_dropped)
    return {name_words(each.group): each for each in present}


def _nameless(uploaders: Sequence[Uploader], roster: Roster) -> set[Uploader]:
    """Anonymous marking gives all one title, and the folder of those who are in no group has no number."""
    known = {participant_number(identifier_of(student)) for student in roster.students}
    numbered = [each for each in uploaders if each.account]
    titles = {each.name for each in numbered}
    is_unnamed = titles == {"Participant"} or (len(titles) == 1 and len(numbered) > 1)
    is_blind = is_unnamed and not any(name_words(title) in roster.by_name for title in titles)
    return {each for each in uploaders if not each.account or (is_blind and each.account not in known)}


def _owners(worksheet: Table | None, uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    if _teams(worksheet, sorted({each.name for each in uploaders}), roster):
        members = _members(roster)
        return {each: members.get(name_words(each.name)) for each in uploaders}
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


def _obstacle(worksheet: Table | None, has_groups: bool, names: Sequence[str], roster: Roster) -> str | None:
    folders = {(found["name"], found["number"]) for name in names if (found := _FOLDER.match(name))}
    titles, numbers = sorted({name for name, _ in folders}), {number for _, number in folders}
    if not folders:
        return None
    # Only the folder of those who are in no group has no number.
    if teams := _teams(worksheet, titles, roster) or sorted(name for name, number in folders if not number):
        return _regrouped(worksheet, roster) if has_groups and _members(roster) else of_groups(teams[0])
    stages = dict(zip(_cells(worksheet, IDENTIFIER), _cells(worksheet, "Status"), strict=False))
    listed = [stage_of(status) for each, status in stages.items() if participant_number(each) in numbers]
    if worksheet and stages and not listed:
        return f"and {worksheet.path} are from different assignments in Moodle. Give this one's worksheet."
    if worksheet and set(listed) == {Stage.NOTHING}:
        return f"is newer than {worksheet.path}, which shows none of its work. Download the worksheet again."
    return None


def _regrouped(worksheet: Table | None, roster: Roster) -> str | None:
    """Otherwise a group's marks would go to those who were in it at the release."""
    released = _members(roster)
    for row, student in match_rows(worksheet, roster) if worksheet and is_of_groups(worksheet) else ():
        assert worksheet is not None
        group = name_words(worksheet.cell(row, "Group"))
        if student and (student.group or group in released) and name_words(student.group) != group:
            return (
                f"has other groups than the release: {student.id} is in {worksheet.cell(row, 'Group')!r}. "
                f"Release again with {worksheet.path} as the roster."
            )
    return None


def _cells(worksheet: Table | None, name: str) -> list[str]:
    column = worksheet.column(name) if worksheet else None
    return [row.cells[column] for row in worksheet.rows] if worksheet and column is not None else []


def download(worksheet: Table | None = None, has_groups: bool = False) -> DownloadFormat:
    """With a worksheet, a download is refused unless the two belong together."""
    return DownloadFormat(
        _NAMES,
        partial(_owners, worksheet),
        "this is not certainly one student on the roster; give the grading worksheet as --times",
        obstacle=partial(_obstacle, worksheet, has_groups),
        nameless=_nameless,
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
    maximum = next(filter(None, (table.cell(row, "Maximum Grade") for row in student_rows(table))), None)
    locked = (row.line for row in table.rows if column_key(table.cell(row, "Grade can be changed")) == "no")
    comment = table.column("Feedback comments")
    return GradeColumn(index, table.header[index], maximum, comment, frozenset(locked))


def numbers_of(rows: Mapping[str, Row], worksheet: Table) -> dict[str, str]:
    numbers = {student: participant_number(worksheet.cell(row, IDENTIFIER)) for student, row in rows.items()}
    return {student: number for student, number in numbers.items() if number}


def group_feedback_name(downloads: Sequence[Sequence[str]]) -> str | None:
    """In a group assignment Moodle takes the number for a group's, which only a download shows."""
    matches = (_NAMES.fullmatch(name) for names in reversed(downloads) for name in names)
    return next((feedback_name(e["name"], e["account"]) for e in matches if e and e["account"]), None)


def feedback_name(title: str, number: str) -> str:
    """Moodle splits the folder's name at underscores. Every version reads the form that ends in one."""
    name = " ".join(re.findall(r"[^\W_]+", title)) or "Participant"
    return f"{name}_{number}_assignsubmission_file_/feedback.html"
