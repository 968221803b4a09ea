"""The one path from a submission to a result."""

import shutil
import tempfile
from collections.abc import Container, Iterable
from dataclasses import replace

from pcagrade.grading.marking import fault_verdict, mark
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Status, Verdict
from pcagrade.plain import PUBLIC_CASES, Record
from pcagrade.sandbox import Limits, Worker
from pcagrade.sandbox.records import MEGABYTE

# A student may fairly expect these. Any other missing module is more likely a typo or a forgotten file.
_WELL_KNOWN_LIBRARIES = frozenset(
    "altair autograd bokeh cv2 cvxpy einops ipywidgets jax keras kneed matplotlib mlxtend mpmath numba "  # noqa: SIM905
    "pandas PIL plotly polars scipy seaborn skimage sklearn statsmodels sympy tabulate tensorflow torch "
    "tqdm umap xarray yellowbrick".split()
)
_MAX_NOTICES = 10


def grade(paper: Paper, submission: Submission, worker: Worker, limits: Limits) -> Result:
    """Never raises for a fault of the submission's or of ours; ours gives `grader_error`."""

    def given(exercise: str) -> Record:
        if exercise == PUBLIC_CASES:
            return Record(
                {
                    part: [case.args for case in suite.public_half().cases]
                    for part, suite in paper.suites.items()
                }
            )
        return paper.variants[exercise].given

    try:
        with worker.session(submission.program, limits, given) as session:
            parts = mark(paper, session, [cell.source for cell in submission.program.cells])
            notices = [f"{fail.label}, line {fail.line}: {fail.message}" for fail in session.failures]
            unset = {name for failure in session.failures for name in failure.names}
            typed_ids, missing_modules = session.typed_ids, session.missing_modules
    except Exception as error:
        return replace(uniform_result(paper, fault_verdict(error)), file=submission.name)
    if shortfall := _our_shortfall(missing_modules, limits):
        message = f"This could not be marked, because {shortfall}."
        held = Verdict(Status.GRADER_ERROR, message, hint="This will be marked again.")
        parts = tuple(
            replace(part, verdict=held) if _may_have_stopped(part, unset) else part for part in parts
        )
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


def _our_shortfall(missing_modules: Iterable[str], limits: Limits) -> str | None:
    """What this machine lacks that may have stopped right code."""
    if libraries := sorted(_WELL_KNOWN_LIBRARIES.intersection(missing_modules)):
        return f"the grader lacks {', '.join(libraries)}"
    if shutil.disk_usage(tempfile.gettempdir()).free < limits.scratch_mb * MEGABYTE:
        return "the grader's temporary folder is short of space"
    return None


def _may_have_stopped(part: PartResult, unset: Container[str]) -> bool:
    verdict = part.verdict
    fails_on_some_kinds = verdict.status is Status.PARTIAL and bool(verdict.kinds)
    return verdict.status is Status.ERROR or fails_on_some_kinds or (verdict.credit < 1 and part.id in unset)


def uniform_result(paper: Paper, verdict: Verdict) -> Result:
    parts = tuple(
        PartResult(part, question.part.points, verdict) for part, question in paper.questions.items()
    )
    return Result(paper.assignment, paper.student, parts)


def unreadable_result(paper: Paper, reason: str) -> Result:
    return replace(uniform_result(paper, Verdict(Status.UNREADABLE, reason)), unreadable=reason)
