"""What needs a human. None of it changes a mark, and none of it reaches a student."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pcagrade.grading.result import ManualMark, Result
from pcagrade.intake.submission import PLACEHOLDER_ID
from pcagrade.maths.arrays import to_figures
from pcagrade.parts.verdicts import Cause, Hold, Status
from pcagrade.records.ledger import Ledger
from pcagrade.records.standings import Standing, State
from pcagrade.release.stored import Release
from pcagrade.reports.copying import Match, matches

_MOST_PARTS_NAMED = 6


class Kind(StrEnum):
    """In the order of the report."""

    HELD = "Held"
    GRADER_ERROR = "Grader error"
    NOT_GRADED_YET = "Not graded yet"
    OUT_OF_DATE = "Out of date"
    UNMATCHED = "Unmatched file"
    TO_MARK = "To mark"
    TWO_MARKS = "Two marks"
    ANSWER_CHANGED = "Answer changed"
    PASSED_OVER = "Passed over"
    LATENESS = "Lateness"
    ANOTHER_ID = "Another id"
    COPYING = "Possible copying"

    @property
    def bears_on_a_grade(self) -> bool:
        return self in (Kind.TWO_MARKS, Kind.ANSWER_CHANGED, Kind.LATENESS, Kind.ANOTHER_ID)


@dataclass(frozen=True)
class Concern:
    kind: Kind
    subject: str
    text: str


def concerns(
    release: Release, ledger: Ledger, class_: Sequence[Standing], passed_over: Mapping[str, str]
) -> list[Concern]:
    name, codes = release.assignment.name, {s.student.id: s.handin.code for s in class_ if s.handin}
    fitting = {match.student: match for match in matches(release, [s.result for s in class_ if s.result])}
    found = [Concern(Kind.UNMATCHED, file, f"Not graded: {reason}.") for file, reason in ledger.unmatched]
    cure = "To use this one instead, grade it with --student."
    found += [Concern(Kind.PASSED_OVER, student, f"{why} {cure}") for student, why in passed_over.items()]
    for standing in class_:
        student = standing.student.id
        if standing.state is State.NOT_GRADED_YET:
            found.append(Concern(Kind.NOT_GRADED_YET, student, f"Run `pcagrade grade {name}`."))
        elif standing.state is State.OUT_OF_DATE:
            text = f"An exercise or the variant has changed since it ran. Run `pcagrade grade {name}`."
            found.append(Concern(Kind.OUT_OF_DATE, student, text))
        elif result := standing.result:
            match = fitting.get(student)
            found += _identity_concerns(
                release, result, match, bool(match and codes.get(match.source) == codes[student])
            )
            found += [] if standing.state is State.EXCUSED else _marking_concerns(result)
            if standing.lateness.needs_review and not standing.lateness.is_disputed:
                found.append(Concern(Kind.LATENESS, student, standing.lateness.note))
        for first, second in ledger.clashes(student):
            text = (
                f"For {first.event.part}, {first.by} gave {_shown(first.event.mark)} and {second.by}, "
                f"who had not seen that, {_shown(second.event.mark)}. That stands until you set it again."
            )
            found.append(Concern(Kind.TWO_MARKS, student, text))
    return sorted(found, key=lambda concern: list(Kind).index(concern.kind))


def _shown(mark: ManualMark | None) -> str:
    return f"{mark.points:g}" if mark else "the automatic mark"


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
    odds = f"1 in {to_figures(1 / match.chance, 2):,.0f}" if match.chance > 1e-6 else "under 1 in a million"
    parts = ", ".join(match.parts)
    fit = f"{parts} are wrong for this variant and right for {match.source}'s (by chance: {odds})."
    if has_the_same_code:
        yield Concern(Kind.COPYING, result.student, f"{fit} The two handed in the same code.")
    elif match.source in others.values():
        cure = f"pcagrade reassign {result.assignment} {result.student} {match.source}"
        yield Concern(
            Kind.ANOTHER_ID, result.student, f"{fit} The file gives that id. If it is a slip, run `{cure}`."
        )
    else:
        yield Concern(Kind.COPYING, result.student, fit)


def _marking_concerns(result: Result) -> Iterator[Concern]:
    def parts_with(status: Status) -> str:
        return ", ".join(part.id for part in result.parts if part.status is status)

    held: dict[Hold, list[str]] = defaultdict(list)
    for part in result.parts:
        for hold in part.holds if part.is_held else ():
            held[hold].append(part.id)
    for hold, parts in held.items():
        which = ", ".join(parts) if len(parts) <= _MOST_PARTS_NAMED else f"{len(parts)} parts"
        which = "" if len(parts) == len(result.parts) else f"{which}: "
        standing = f"Provisionally {result.provisional:g} / {result.max_score:g}."
        yield Concern(Kind.HELD, result.student, f"{which}{hold.message} {standing} {_cure(hold, result)}")
    if failed := parts_with(Status.GRADER_ERROR):
        yield Concern(
            Kind.GRADER_ERROR,
            result.student,
            f"No mark for {failed}. The feedback page gives the cause; the next run tries again.",
        )
    if waiting := parts_with(Status.MANUAL):
        yield Concern(Kind.TO_MARK, result.student, waiting)
    if stale := ", ".join(part.id for part in result.parts if part.manual_is_stale):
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
    }
    return f"{cures.get(hold.cause, 'Mark it')}, or {settle}"
