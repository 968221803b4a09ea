"""What needs a human. None of it changes a mark, and none of it reaches a student."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from pcagrade.exams.comparison import in_odds
from pcagrade.files import digest_of
from pcagrade.grading.result import ManualMark, Result
from pcagrade.grading.writing import TYPED_IN
from pcagrade.intake.submission import PLACEHOLDER_ID
from pcagrade.parts.verdicts import Cause, Hold, RubricItem, Status
from pcagrade.records.ledger import Ledger
from pcagrade.records.revisions import Decision, Value
from pcagrade.records.standings import Standing, State
from pcagrade.release.stored import Release
from pcagrade.reports.copying import Match, matches
from pcagrade.similarity.findings import Findings, Group

_MOST_PARTS_NAMED, _MOST_STUDENTS_NAMED = 6, 8
# Fewer model solutions than this, if they are half of the class or more, are a trial made with `solve`.
_A_TRIAL = 10


class Kind(StrEnum):
    """In the order of the report."""

    HELD = "Held"
    GRADER_ERROR = "Grader error"
    NOT_GRADED_YET = "Not graded yet"
    OUT_OF_DATE = "Out of date"
    UNMATCHED = "Unmatched file"
    TO_MARK = "To mark"
    TWO_MARKS = "Two marks"
    TWO_RUBRICS = "Two rubrics"
    ANSWER_CHANGED = "Answer changed"
    PASSED_OVER = "Passed over"
    LATENESS = "Lateness"
    ANOTHER_ID = "Another id"
    COPYING = "Possible copying"
    SIMILAR = "Similar work"

    @property
    def bears_on_a_grade(self) -> bool:
        return self in (Kind.TWO_MARKS, Kind.TWO_RUBRICS, Kind.ANSWER_CHANGED, Kind.LATENESS, Kind.ANOTHER_ID)

    @property
    def is_a_flag(self) -> bool:
        """Whether it is enough that a person has looked."""
        return self in (
            Kind.UNMATCHED,
            Kind.PASSED_OVER,
            Kind.LATENESS,
            Kind.ANOTHER_ID,
            Kind.COPYING,
            Kind.SIMILAR,
        )


@dataclass(frozen=True)
class Concern:
    """`cure` says which command ends it. `about` names the work that a flag was raised on."""

    kind: Kind
    subject: str
    text: str
    cure: str = ""
    about: str = ""
    hold: Hold | None = None
    match: Match | None = None
    group: Group | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.group.students if self.group else (self.subject,)

    @property
    def with_cure(self) -> str:
        return f"{self.text} {self.cure}".strip()


def concerns(
    release: Release,
    ledger: Ledger,
    class_: Sequence[Standing],
    passed_over: Mapping[str, str],
    similar: Findings,
) -> list[Concern]:
    name, codes = release.assignment.name, {s.student.id: s.handin.code for s in class_ if s.handin}
    fitting = {match.student: match for match in matches(release, [s.result for s in class_ if s.result])}
    found, regrade = list(unmatched(ledger)), f"Run `pcagrade grade {name}`."
    cure = "To use this one instead, grade it with --student."
    for student, why in passed_over.items():
        found.append(Concern(Kind.PASSED_OVER, student, why, cure, str(len(ledger.handins[student]))))
    for standing in class_:
        student = standing.student.id
        if standing.state is State.NOT_GRADED_YET:
            found.append(Concern(Kind.NOT_GRADED_YET, student, "", regrade))
        elif standing.state is State.OUT_OF_DATE:
            text = "An exercise or the variant has changed since it ran."
            found.append(Concern(Kind.OUT_OF_DATE, student, text, regrade))
        elif result := standing.result:
            match = fitting.get(student)
            has_the_same_code = bool(match and codes.get(match.source) == codes[student])
            own = list(_identity_concerns(release, result, match, has_the_same_code))
            own += [] if standing.state is State.EXCUSED else _marking_concerns(result)
            if standing.lateness.needs_review and not standing.lateness.is_disputed:
                own.append(Concern(Kind.LATENESS, student, standing.lateness.note))
            found += [replace(each, about=codes[student]) for each in own]
        for part, marks in ledger.decisions.get(student, {}).items():
            if clashing := marks.clashing:
                found.append(Concern(Kind.TWO_MARKS, student, _clash(f"For {part},", clashing, _shown)))
    found += _similar(name, similar, codes)
    for part, items in ledger.edits.items():
        for rivals in filter(None, (edits.clashing for edits in items.values())):
            found.append(Concern(Kind.TWO_RUBRICS, part, _clash("For one item,", rivals, _described)))
    left = (each for each in found if (each.kind, each.subject, each.about) not in ledger.dismissed)
    order = list(Kind)
    return sorted(left, key=lambda concern: order.index(concern.kind))


def _similar(name: str, findings: Findings, codes: Mapping[str, str]) -> Iterator[Concern]:
    """One for each group, under its first student. It comes back if the group or its work changes."""
    for group in findings.groups:
        first, *others = students = group.students
        if group.is_of_the_model and len(findings.works) / 2 <= len(students) < _A_TRIAL:
            continue
        named = ", ".join(others[:_MOST_STUDENTS_NAMED])
        more = f" and {len(others) - _MOST_STUDENTS_NAMED} more" * (len(others) > _MOST_STUDENTS_NAMED)
        if group.is_of_the_model:
            text = "This work is close to the model solution" + f", and so is that of {named}{more}" * bool(
                others
            )
        else:
            text = f"This work and that of {named}{more} have {group.what}"
        yield Concern(
            Kind.SIMILAR,
            first,
            f"{text}. That can be innocent, and changes no mark.",
            f"Compare them with `pcagrade review {name}`.",
            digest_of(group.is_of_the_model, [(student, codes[student]) for student in students]),
            group=group,
        )


def unmatched(ledger: Ledger) -> Iterator[Concern]:
    """Those that nobody has since been given, and no person has dismissed."""
    given = {each.code for handins in ledger.handins.values() for each in handins if each.by_hand}
    for file, reason in ledger.unmatched.files:
        code = kept.code if (kept := ledger.unmatched.kept.get(file)) else ""
        if code not in given and (Kind.UNMATCHED, file, code) not in ledger.dismissed:
            yield Concern(Kind.UNMATCHED, file, f"Not graded: {reason}.", about=code)


def _clash(opening: str, decisions: Sequence[Decision[Value]], shown: Callable[[Value | None], str]) -> str:
    *earlier, last = decisions
    firsts = ", ".join(f"{each.by} gave {shown(each.value)}" for each in earlier)
    second = f"{last.by}, who had not seen that, {shown(last.value)}"
    return f"{opening} {firsts} and {second}. That stands until you set it again."


def _shown(mark: ManualMark | None) -> str:
    return f"{mark.points:g}" if mark else "the automatic mark"


def _described(item: RubricItem | None) -> str:
    return f"{item.share:.0%} for “{item.comment}”" if item else "no such item"


def _identity_concerns(
    release: Release, result: Result, match: Match | None, has_the_same_code: bool
) -> Iterator[Concern]:
    own = (result.student, result.variant)
    typed = {text: release.roster.find(text) for text in result.typed_ids if text != PLACEHOLDER_ID}
    others = {text: who and who.id for text, who in typed.items() if who is None or who.id not in own}
    if match is None:
        for text in others:
            yield Concern(
                Kind.ANOTHER_ID,
                result.student,
                f"The file gives the id {text!r}. It was marked on its owner's variant.",
            )
        return
    parts = ", ".join(match.parts)
    odds = in_odds(match.chance)
    fit = f"{parts} are wrong for this variant and right for {match.source}'s (by chance: {odds})."
    flag = Concern(Kind.COPYING, result.student, fit, match=match)
    if has_the_same_code:
        yield replace(flag, text=f"{fit} The two handed in the same code.")
    elif match.source in others.values():
        cure = (
            f"If it is a slip, run `pcagrade reassign {result.assignment} {result.student} {match.source}`."
        )
        yield replace(flag, kind=Kind.ANOTHER_ID, text=f"{fit} The file gives that id.", cure=cure)
    elif result.file == TYPED_IN:
        yield replace(
            flag, cure=f"If they sat that paper, type “{result.student} on {match.source}” as their id."
        )
    else:
        yield flag


def _marking_concerns(result: Result) -> Iterator[Concern]:
    open_parts = [part for part in result.parts if not part.is_final or part.manual]

    def parts_with(status: Status) -> str:
        return ", ".join(part.id for part in open_parts if part.status is status)

    held: dict[Hold, list[str]] = defaultdict(list)
    for part in open_parts:
        for hold in part.holds if part.is_held else ():
            held[hold].append(part.id)
    for hold, parts in held.items():
        which = ", ".join(parts) if len(parts) <= _MOST_PARTS_NAMED else f"{len(parts)} parts"
        which = "" if len(parts) == len(result.parts) else f"{which}: "
        standing = f"Provisionally {result.provisional:g} / {result.max_score:g}."
        yield Concern(
            Kind.HELD, result.student, f"{which}{hold.message} {standing}", _cure(hold, result), hold=hold
        )
    if failed := parts_with(Status.GRADER_ERROR):
        yield Concern(
            Kind.GRADER_ERROR,
            result.student,
            f"No mark for {failed}. The feedback page gives the cause; the next run tries again.",
        )
    if waiting := parts_with(Status.MANUAL):
        yield Concern(Kind.TO_MARK, result.student, waiting)
    if stale := ", ".join(part.id for part in open_parts if part.manual_is_stale):
        yield Concern(
            Kind.ANSWER_CHANGED,
            result.student,
            f"{stale} changed after it was marked by hand. The mark stands until you set it again.",
        )


def _cure(hold: Hold, result: Result) -> str:
    name = result.assignment
    settle = f"run `pcagrade settle {name} {shlex.quote(result.student)}`."
    if hold.cause is Cause.LIBRARY:
        return f"If the library is fair to use, run `pcagrade retry {name} --with PACKAGE`; if not, {settle}"
    if hold.cause.yields_to_retry:
        older = " If that does not help, try `--with` an older version, or"
        return f"Run `pcagrade retry {name}`.{older} {settle}"
    cures = {
        Cause.FILE: "Grade the right file with --student",
        Cause.LATENESS: "Correct `[late]` or the time",
        Cause.FIRST_SITTING: "Finish that one",
    }
    return f"{cures.get(hold.cause, 'Mark it')}, or {settle}"
