"""Who on a new roster is who in an earlier release. Nobody takes over another's place without evidence."""

from dataclasses import dataclass, replace

from pcagrade.errors import InputError
from pcagrade.ids import match_key
from pcagrade.roster.matching import is_another_person, is_the_same_name
from pcagrade.roster.people import Roster, Student, is_telling

_NEXT_TERM = "A new class needs a course folder of its own, from `pcagrade init`."


@dataclass(frozen=True)
class Renaming:
    """The roster now calls `student` by `new_id`; `evidence` names the columns that stayed the same."""

    student: str
    new_id: str
    evidence: tuple[str, ...]


def merged(released: Roster, roster: Roster, has_work: bool) -> tuple[list[Student], list[Renaming]]:
    """The roster's students, each under their first id, with any new one as an alias."""
    before = {match_key(student.id): student for student in released.students}
    listed = {match_key(student.id) for student in roster.students}
    students, renamings = [], []
    # A roster with no such column takes nobody out of their group or section.
    unstated = [name for name in ("group", "sections") if not any(getattr(s, name) for s in roster.students)]
    for student in roster.students:
        known, aliases = before.get(match_key(student.id)), student.aliases
        if known and is_another_person(released, known, student):
            raise InputError(
                f"The id {student.id!r} was released to {_described(known)}, and this roster gives it to "
                f"{_described(student)}. If the ids are row numbers, put the rows back in their order. "
                f"{_NEXT_TERM}"
            )
        if known is None and (found := _former(released, roster, student, listed)):
            known, evidence = found
            aliases = roster.ids_of(student)
            listed.add(match_key(known.id))
            if match_key(known.alias(roster.id_column) or "") != match_key(student.id):
                renamings.append(Renaming(known.id, student.id, evidence))
        if known:
            kept = {name: getattr(known, name) for name in unstated}
            student = replace(
                student, id=known.id, name=student.name or known.name, aliases=known.aliases | aliases, **kept
            )
        students.append(student)
    staying = sum(match_key(student.id) in before for student in students)
    newcomers = len(students) - staying
    # A few names alone are latecomers. Otherwise a student who repeats would be given last year's work.
    is_another_class = newcomers and (staying or 2 * newcomers > max(len(before), 2))
    if has_work and 2 * staying < len(before) and is_another_class:
        raise InputError(
            f"This roster has only {staying} of the {len(before)} students whose work is stored here, and "
            f"{newcomers} new. {_NEXT_TERM} To add to this class, list its earlier students too."
        )
    return students, renamings


def _former(
    released: Roster, roster: Roster, student: Student, listed: set[str]
) -> tuple[Student, tuple[str, ...]] | None:
    """The student who has left the roster and is this one under another id."""
    shared: dict[Student, list[str]] = {}
    for column, value in roster.ids_of(student).items():
        is_own = column == roster.id_column or (is_telling(column, value) and roster.find_in(column, value))
        if is_own and (former := released.find_in(column, value)) and match_key(former.id) not in listed:
            shared.setdefault(former, []).append(column)
    if not shared:
        return None
    (former, columns), *others = shared.items()
    if others or (len(columns) < 2 and not is_the_same_name(former.name, student.name)):
        raise InputError(
            f"{student.id!r} is new, but has the {columns[0]} of {former.id!r}, who has left the roster. "
            "If they are one person, give them their earlier id or name there; if not, empty that cell."
        )
    return former, tuple(columns)


def _described(student: Student) -> str:
    return " ".join([student.name, *student.aliases.values()][:2]).strip()
