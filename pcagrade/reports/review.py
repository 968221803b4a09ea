"""What needs a human. None of it changes a mark, and none of it reaches a student."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcagrade.grading.result import Result
from pcagrade.maths.arrays import to_figures
from pcagrade.parts.verdicts import Status
from pcagrade.records.standings import Standing
from pcagrade.release.notebooks import PLACEHOLDER_ID
from pcagrade.release.stored import Release
from pcagrade.reports.copying import Match, matches


@dataclass(frozen=True)
class Concern:
    kind: str
    subject: str
    text: str


def concerns(
    release: Release,
    class_: Sequence[Standing],
    unmatched: Sequence[tuple[str, str]],
    known: Sequence[Concern],
) -> list[Concern]:
    results = {standing.student.id: standing.result for standing in class_ if standing.result}
    fitting = {match.student: match for match in matches(release, list(results.values()))}
    found = [Concern("Unmatched file", name, f"Not graded: {reason}.") for name, reason in unmatched]
    found += known
    for standing in class_:
        if result := standing.result:
            match = fitting.get(result.student)
            found += _identity_concerns(release, result, match, results.get(match.source) if match else None)
            found += _marking_concerns(result)
            if standing.lateness.needs_review:
                found.append(Concern("Lateness", result.student, standing.lateness.note))
        elif standing.state == "not graded yet":
            found.append(Concern("Not graded yet", standing.student.id, "A run was stopped. Grade again."))
    return sorted(found, key=lambda concern: concern.kind)


def _identity_concerns(
    release: Release, result: Result, match: Match | None, source: Result | None
) -> Iterator[Concern]:
    own = (result.student, result.variant)
    typed = {text: release.roster.find(text) for text in result.typed_ids if text != PLACEHOLDER_ID}
    others = {text: who and who.id for text, who in typed.items() if who is None or who.id not in own}
    if match is None:
        for text in others:
            yield Concern(
                "Another id",
                result.student,
                f"The file gives the id {text!r}. It was marked on its owner's variant.",
            )
        return
    odds = f"1 in {to_figures(1 / match.chance, 2):,.0f}" if match.chance > 1e-6 else "under 1 in a million"
    parts = ", ".join(match.parts)
    fit = f"{parts} are wrong for this variant and right for {match.source}'s (by chance: {odds})."
    if source is not None and source.inputs["submission"] == result.inputs["submission"]:
        yield Concern("Possible copying", result.student, f"{fit} The two handed in the same code.")
    elif match.source in others.values():
        cure = f"pcagrade reassign {result.assignment} {result.student} {match.source}"
        yield Concern(
            "Another id", result.student, f"{fit} The file gives that id. If it is a slip, run `{cure}`."
        )
    else:
        yield Concern("Possible copying", result.student, fit)


def _marking_concerns(result: Result) -> Iterator[Concern]:
    def parts_with(status: Status) -> str:
        return ", ".join(part.id for part in result.parts if part.status is status)

    if result.unreadable:
        yield Concern("Unreadable", result.student, result.unreadable)
    if result.origin.assignment not in (None, result.assignment):
        yield Concern("Wrong file?", result.student, f"It is the handout of {result.origin.assignment}.")
    elif all(part.status is Status.MISSING for part in result.parts):
        yield Concern("Wrong file?", result.student, "It answers nothing, and scores 0.")
    if result.missing_modules:
        modules = ", ".join(result.missing_modules)
        yield Concern(
            "Missing library",
            result.student,
            f"Could not import {modules}. If it is fair to use, install it and grade again.",
        )
    if failed := parts_with(Status.GRADER_ERROR):
        yield Concern(
            "Grader error",
            result.student,
            f"No mark for {failed}. The feedback page gives the cause; the next run tries again.",
        )
    if waiting := parts_with(Status.MANUAL):
        yield Concern("To mark", result.student, waiting)
    if stale := ", ".join(part.id for part in result.parts if part.manual_is_stale):
        yield Concern(
            "Answer changed",
            result.student,
            f"{stale} changed after it was marked by hand. The mark stands until you set it again.",
        )
