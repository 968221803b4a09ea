"""The one path from a submission to a result."""

from dataclasses import replace

from pcagrade.authoring.verdicts import Status, Verdict
from pcagrade.grading.marking import fault_verdict, mark
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.grading.submission import Submission
from pcagrade.plain import Record
from pcagrade.sandbox import Limits, Worker

# A student may fairly expect these. Any other missing module is more likely a typo or a forgotten file.
_WELL_KNOWN_LIBRARIES = frozenset(
    "cv2 ipywidgets jax matplotlib mpmath numba pandas PIL plotly polars scipy seaborn skimage sklearn "  # noqa: SIM905
    "statsmodels sympy tensorflow torch tqdm".split()
)
_MAX_NOTICES = 10


def grade(paper: Paper, submission: Submission, worker: Worker, limits: Limits) -> Result:
    """Never raises for a fault of the submission's or of ours; ours gives `grader_error`."""

    def given(exercise: str) -> Record:
        return paper.variants[exercise].given

    try:
        with worker.session(submission.program, limits, given) as session:
            parts = mark(paper, session, [cell.source for cell in submission.program.cells])
            notices = [f"{fail.label}, line {fail.line}: {fail.message}" for fail in session.failures]
            typed_ids, missing_modules = session.typed_ids, session.missing_modules
    except Exception as error:
        return replace(uniform_result(paper, fault_verdict(error)), file=submission.name)
    if libraries := sorted(_WELL_KNOWN_LIBRARIES.intersection(missing_modules)):
        parts = tuple(_held_for(libraries, part) for part in parts)
    return Result(
        paper.assignment,
        paper.student,
        parts,
        file=submission.name,
        confinement=worker.confinement,
        notices=tuple(notices[:_MAX_NOTICES]),
        typed_ids=typed_ids,
        missing_modules=missing_modules,
    )


def _held_for(libraries: list[str], part: PartResult) -> PartResult:
    """Hold back a part that may have stopped for want of a library, until the library is installed."""
    verdict = part.verdict
    fails_on_some_kinds = verdict.status is Status.PARTIAL and verdict.kinds
    if verdict.status is not Status.ERROR and not fails_on_some_kinds:
        return part
    message = f"This could not be marked, because the grader lacks {', '.join(libraries)}."
    return replace(part, verdict=Verdict(Status.GRADER_ERROR, message, hint="This will be marked again."))


def uniform_result(paper: Paper, verdict: Verdict) -> Result:
    parts = tuple(PartResult(part.id, part.points, verdict) for _, part in paper.each_part())
    return Result(paper.assignment, paper.student, parts)


def unreadable_result(paper: Paper, reason: str) -> Result:
    return replace(uniform_result(paper, Verdict(Status.UNREADABLE, reason)), unreadable=reason)
