"""Marking a function from what it returned on each case."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pcagrade.authoring.cases import Bench, Case
from pcagrade.authoring.forms import shown
from pcagrade.authoring.parts import Function, Trial
from pcagrade.authoring.plots import Plot
from pcagrade.authoring.verdicts import Flaw, Misconception, Status, Verdict, WrongForm
from pcagrade.grading.diagnosis import mistake_behind
from pcagrade.plain import Rng
from pcagrade.sandbox import CallResult, Ending

LIBRARY_CALL = Misconception(
    "library-call",
    "A library does the work in a from-scratch part",
    "Write it with NumPy or SciPy. Comparing with a library outside the function is fine.",
    "Say again which parts are from scratch, and that checking against a library is welcome.",
)
_COST_OF_A_KIND = 0.25


@dataclass(frozen=True)
class _Failure:
    case: Case
    expected: Any
    call: CallResult
    flaw: Flaw | None

    @property
    def credit(self) -> float:
        return self.flaw.credit if self.flaw else 0.0


def mark_function(
    part: Function, bench: Bench, calls: Sequence[CallResult], misconceptions: Mapping[str, Misconception]
) -> Verdict:
    """`calls` answers the bench's cases in order. Hidden ones may be left off if no public one returned."""
    if all(call.value is ... or call.error_type == "NotImplementedError" for call in calls):
        return Verdict(Status.MISSING, "The function is not written yet.")
    if library := next((call.forbidden_used for call in calls if call.forbidden_used), None):
        message = f"This part is to be written from scratch, but it ran {library}."
        return Verdict(Status.WRONG, message, hint=LIBRARY_CALL.hint, mistake=LIBRARY_CALL.code)

    failures = _fewest_failures(part, bench, calls)
    failed_kinds = {failure.case.kind for failure in failures}
    kinds = tuple((kind, kind not in failed_kinds) for kind in dict.fromkeys(c.kind for c in bench.cases))
    if not failures:
        plot = _plot(part, bench.cases[0], bench.expected[0], calls[0])
        cases = "public cases" if bench.cases[-1].public else "cases"
        return Verdict(Status.CORRECT, f"Right on all {len(calls)} {cases}.", 1.0, kinds=kinds, plot=plot)

    # Only a public case may be shown, and the smallest makes the best counterexample.
    first = min(failures, key=lambda f: (not f.case.public, sum(map(np.size, f.case.args))))
    # The first failure is an ordinary case if there is one, which draws better than the smallest.
    plot = _plot(part, failures[0].case, failures[0].expected, failures[0].call)
    status, credit = _standing(part, kinds, failures)
    message = _what_happened(first)
    if status is Status.PARTIAL and len(failed_kinds) < len(kinds) - 1:
        message = f"Right except on: {'; '.join(kind for kind, passed in kinds if not passed)}. {message}"
    verdict = Verdict(
        status, message, credit, _advice(first), None, _example(part, bench, first), kinds, plot=plot
    )
    failed_cases = [any(failure.case is case for failure in failures) for case in bench.cases]
    if code := mistake_behind(part, bench, calls, failed_cases):
        known = misconceptions[code]
        return replace(verdict, mistake=code, message=f"{known.title}. {message}", hint=known.hint)
    return verdict


def _fewest_failures(part: Function, bench: Bench, calls: Sequence[CallResult]) -> list[_Failure]:
    """The failures under whichever allowed convention suits the function best."""
    options = []
    for convention in part.each_convention():
        failures = []
        for case, expected, call in zip(bench.cases, bench.expected, calls, strict=False):
            if call.ending is not None:
                failures.append(_Failure(case, expected, call, None))
                continue
            try:
                with np.errstate(all="ignore"):
                    part.judge(Trial(case.args, expected, call.value), **convention)
            except Flaw as flaw:
                failures.append(_Failure(case, expected, call, flaw))
        if not failures:
            return []
        options.append(failures)
    return min(
        options,
        key=lambda found: (
            sum(isinstance(f.flaw, WrongForm) for f in found),
            sum(1 - f.credit for f in found),
        ),
    )


def _standing(
    part: Function, kinds: Sequence[tuple[str, bool]], failures: Sequence[_Failure]
) -> tuple[Status, float]:
    passed = sum(ok for _, ok in kinds)
    if part.equal_kinds and passed:
        return Status.PARTIAL, passed / len(kinds)
    ordinary = [failure for failure in failures if failure.case.kind == kinds[0][0]]
    if not ordinary:
        return Status.PARTIAL, max(1 - _COST_OF_A_KIND * (len(kinds) - passed), _COST_OF_A_KIND)
    worst = min(ordinary, key=lambda failure: failure.credit)
    if worst.flaw is None:
        return (Status.TIMEOUT if worst.call.ending is Ending.timeout else Status.ERROR), 0.0
    if isinstance(worst.flaw, WrongForm):
        return Status.UNREADABLE, worst.credit
    return (Status.PARTIAL if worst.credit >= 0.5 else Status.WRONG), worst.credit


def _what_happened(failure: _Failure) -> str:
    call, case = failure.call, failure.case
    where = f" at {call.where}" if call.where else ""
    if call.ending is Ending.timeout:
        return f"It ran out of time on a case ({case.kind})."
    if case.public:
        return str(failure.flaw) if failure.flaw else f"It stopped{where}: {call.message}"
    # A message could quote the hidden case, as `raise ValueError(X)` would.
    if call.ending is None:
        return f"It gave a wrong result on a hidden case ({case.kind})."
    return f"It stopped{where} with {call.error_type or 'a crash'} on a hidden case ({case.kind})."


def _advice(failure: _Failure) -> str:
    if failure.call.ending is Ending.timeout:
        return "Look for a loop that may never end, or far more iterations than it needs."
    if failure.case.public:
        return "Run your function on the example, and check each step."
    return "Make a small case of that kind, and check each step."


def _example(part: Function, bench: Bench, failure: _Failure) -> str:
    if not failure.case.public:
        return ""
    lines = [
        f"{name.strip()} = {f'np.random.default_rng({arg.seed})' if isinstance(arg, Rng) else _indented(arg)}"
        for name, arg in zip(part.parameters.split(","), failure.case.args, strict=False)
    ]
    index = next(index for index, case in enumerate(bench.cases) if case is failure.case)
    lines.append(f'# In full: {part.name}(*work.cases("{part.id}")[{index}])')
    if failure.expected is not None:
        if failure.call.ending is None:
            lines.append(f"\nyours: {_indented(failure.call.value)}")
        lines.append(f"\none right result: {_indented(failure.expected)}")
    return "\n".join(lines)


def _indented(value: Any) -> str:
    text = shown(value, limit=900)
    return "\n    " + text.replace("\n", "\n    ") if "\n" in text else text


def _plot(part: Function, case: Case, expected: Any, call: CallResult) -> Plot | None:
    if part.plot is not None and case.public and call.ending is None:
        with contextlib.suppress(Flaw, IndexError):
            return part.plot(Trial(case.args, expected, call.value))
    return None
