"""A function, called on public and hidden cases."""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.maths.arrays import Array, to_figures
from pcagrade.parts.base import Attempt, Part, Question
from pcagrade.parts.cases import Behaviour, Case, Model, Suite, Trial, draw_cases
from pcagrade.parts.diagnosis import behaviour_of, mistake_behind
from pcagrade.parts.forms import as_array, describe, shown
from pcagrade.parts.keys import Formula
from pcagrade.parts.plots import Plot
from pcagrade.parts.sources import function_source
from pcagrade.parts.verdicts import Flaw, Misconception, Status, Verdict, WrongForm
from pcagrade.plain import Opaque, Rng
from pcagrade.sandbox import CallResult, Ending, LiveSession, split_statements

LIBRARY_CALL = Misconception(
    "library-call",
    "A library does the work in a from-scratch part",
    "Write it with NumPy or SciPy. Comparing with a library outside the function is fine.",
    "Say again which parts are from scratch, and that checking against a library is welcome.",
)
_COST_OF_A_KIND = 0.25
_MAX_SUITE_DRAWS = 12
_MAX_HELPER_INPUT = 10_000


def close_to_expected(trial: Trial) -> None:
    """The default judge: each entry is within 0.1% of the largest expected one."""
    expected = np.asarray(trial.expected, dtype=float)
    error = np.abs(as_array(trial.got, expected.shape) - expected)
    if error.max() > 1e-3 * np.abs(expected).max() + 1e-9:
        raise Flaw("The result has the right shape but not the right values.")


def leading_entries(trial: Trial, **_: Any) -> Array:
    return as_array(trial.got, np.shape(trial.expected)).ravel()[:12]


@dataclass(frozen=True)
class Function(Part):
    """A function, called on public and hidden cases.

    `judge(trial, **convention)` raises Flaw unless the result is right. `conventions` lists the values
    allowed for each such keyword, which an assignment may narrow to those `insisted_on`; one choice has to
    fit every case. `behaviour(trial, **convention)` reduces a result to a few numbers that two functions
    share when they make the same mistake.
    With `equal_kinds`, each kind of case earns its own share, and none is the ordinary one.
    """

    parameters: str
    judge: Callable[..., None] = close_to_expected
    _: KW_ONLY
    conventions: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    behaviour: Callable[..., Array] = leading_entries
    behaviour_tolerance: float = 2e-3
    equal_kinds: bool = False
    forbidden: tuple[str, ...] = ()
    may_call: tuple[str, ...] = ()
    plot: Callable[[Trial], Plot] | None = None
    then: str = ""
    insisted_on: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    private_half = Model
    has_cases = True

    def configured(self, typed: bool | None, conventions: Mapping[str, Sequence[Any]]) -> Self:
        return replace(self, insisted_on=conventions)

    def each_convention(self) -> list[dict[str, Any]]:
        allowed = [self.insisted_on.get(name, values) for name, values in self.conventions.items()]
        return [dict(zip(self.conventions, pick, strict=True)) for pick in product(*allowed)]

    @property
    def instruction(self) -> str:
        if not self.forbidden or self.name != self.id:
            return ""
        names = ", ".join(dict.fromkeys(f"`{dotted.rpartition('.')[2]}`" for dotted in self.forbidden))
        return f"From scratch: calling a library's {names} loses the part."

    @property
    def starter(self) -> str:
        return f"def {self.name}({self.parameters}):\n    return ..." if self.name == self.id else ""

    @property
    def unmarked_starter(self) -> str:
        return self.then

    def draw_suite(self, private: Model, seed_for: Callable[..., int]) -> Suite:
        """The first draw of cases on which the model passes and every known mistake is caught and named."""
        for attempt in range(_MAX_SUITE_DRAWS):
            suite = self.suite_of(private, draw_cases(private, self.equal_kinds, partial(seed_for, attempt)))
            # Models and mistakes keep to one convention, whichever the course asks students for.
            problem = next(_problems(replace(self, insisted_on={}), private, suite), None)
            if problem is None:
                return suite
        raise AuthorError(
            f"No fair cases for {self.id!r} in {_MAX_SUITE_DRAWS} draws; in the last, {problem}."
        )

    def suite_of(self, private: Model, cases: Sequence[Case]) -> Suite:
        expected = tuple(_right_result(self, private.function, case) for case in cases)
        public = [(case, right) for case, right in zip(cases, expected, strict=True) if case.public]
        mistaken = tuple(
            (known.code, tuple(_mistaken_behaviour(self, wrong, case, right) for case, right in public))
            for known, wrong in private.each_mistake()
        )
        others = tuple(tuple(_right_result(self, other, case) for case in cases) for other in private.also)
        return Suite(tuple(cases), expected, mistaken, others)

    def take(self, attempt: Attempt) -> Verdict | None:
        if isinstance(attempt.found, Opaque) and attempt.found.is_callable:
            return None
        message = f"{self.name} should be a function, but it ends up as {describe(attempt.found)}."
        return Verdict(Status.UNREADABLE, message, hint="Is the name used for something else further down?")

    def may_be_in(self, prose: str) -> bool:
        return re.search(r"^\s*return\b", prose, re.MULTILINE) is not None

    def try_out(self, attempt: Attempt, public: bool) -> None:
        if public or any(call.ending is None and call.value is not ... for call in attempt.calls):
            attempt.calls += self._call(attempt, public)

    def _call(self, attempt: Attempt, public: bool, **options: Any) -> list[CallResult]:
        cases = [case.args for case in _suite(attempt).cases if case.public == public]
        answers = attempt.marking.answers
        return answers.call(attempt.name, cases, forbidden=self.forbidden, **options) if cases else []

    def mark(self, attempt: Attempt) -> Verdict:
        return _verdict(self, _suite(attempt), attempt.calls, attempt.question.misconceptions)

    def reconsider(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """Tell the author of a failing function if it passes once a wrong helper is replaced by the model."""
        helpers = {
            name: partial(_on_small_input, other.question.private)
            for name in self.may_call
            if (other := attempt.marking.attempts.get(name))
            and isinstance(other.question.private, Model)
            and other.verdict
            and other.verdict.status is not Status.CORRECT
        }
        # The example shows that a public case failed, so passing them all is news.
        if not helpers or not verdict.example or verdict.status is Status.TIMEOUT:
            return verdict
        retried = self._call(attempt, public=True, replace=helpers)
        if _verdict(self, _suite(attempt).public_half(), retried, attempt.question.misconceptions).credit < 1:
            return verdict
        names = " and ".join(helpers)
        message = f"This fails only because it calls your {names}. With a right {names}, it passes."
        return replace(verdict, message=message, hint=f"Mend {names} first.", example="")

    def shown(self, attempt: Attempt) -> str:
        """The text of the last top-level statement that defines the function."""
        defines = re.compile(rf"^(def +{self.name}\b|{self.name} *=)", re.MULTILINE)
        for source in filter(defines.search, reversed(attempt.marking.sources)):
            for _, text in reversed(split_statements(source)):
                if defines.search(text):
                    return text.strip()
        return ""

    def model_source(self, question: Question) -> str:
        return function_source(self.name, question.private.function, question.answer_names)

    def unmarked_source(self, question: Question) -> str:
        return str(question.private.then or self.then)

    def wrong_sources(self, question: Question, rng: RandomState) -> Iterator[str]:
        ways = [way for _, way in question.private.each_mistake()]
        # The first mistakes that an author lists are the commonest.
        for way in ways[: 1 + rng.randint(len(ways))] if ways else ():
            yield function_source(self.name, way, question.answer_names)
        if not ways:
            yield self.starter


def _suite(attempt: Attempt) -> Suite:
    assert attempt.question.suite is not None
    return attempt.question.suite


def _result_of(function: Formula, case: Case) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return function(*case.fresh_args())


def _right_result(part: Function, model: Formula, case: Case) -> Any:
    """None for a function that draws random data: it has no one right result, only properties."""
    try:
        return None if any(isinstance(arg, Rng) for arg in case.args) else _result_of(model, case)
    except Exception as error:
        raise AuthorError(f"The model for {part.id!r} fails on a case ({case.kind}): {error!r}") from error


def _mistaken_behaviour(part: Function, wrong: Formula, case: Case, expected: Any) -> Behaviour:
    try:
        got = _result_of(wrong, case)
    except Exception:  # A wrong implementation may well fail on some kinds of case.
        return None
    reduce = partial(part.behaviour, **part.each_convention()[0])
    behaviour = behaviour_of(reduce, Trial(case.args, expected, got))
    return to_figures(behaviour, 4) if isinstance(behaviour, np.ndarray) else behaviour


def _problems(part: Function, model: Model, suite: Suite) -> Iterator[str]:
    def verdict_on(function: Formula, cases: Suite) -> Verdict:
        calls = LiveSession({"answer": function}).call("answer", [case.args for case in cases.cases])
        return _verdict(part, cases, calls, {known.code: known for known in model.misconceptions})

    verdict = verdict_on(model.function, suite)
    if verdict.status is not Status.CORRECT:
        yield f"the model answer to {part.id} is marked {verdict.status}: {verdict.message}"
    for known, wrong in model.each_mistake():
        verdict = verdict_on(wrong, suite.public_half())
        if verdict.mistake != known.code:
            found = (
                f"is taken for {verdict.mistake}" if verdict.mistake else f"is {verdict.status} and unnamed"
            )
            yield f"the mistake {known.code} ({wrong.__name__}) {found}"


def _on_small_input(model: Model, *args: Any, **keywords: Any) -> Any:
    """The model runs in our process, on whatever the student's code passes to it."""
    if sum(map(np.size, [*args, *keywords.values()])) > _MAX_HELPER_INPUT:
        raise ValueError("too large")
    return model.function(*args, **keywords)


@dataclass(frozen=True)
class _Failure:
    case: Case
    expected: Any
    call: CallResult
    flaw: Flaw | None

    @property
    def credit(self) -> float:
        return self.flaw.credit if self.flaw else 0.0


def _verdict(
    part: Function, suite: Suite, calls: Sequence[CallResult], misconceptions: Mapping[str, Misconception]
) -> Verdict:
    """`calls` answers the suite's cases in order. Hidden ones may be left off if no public one returned."""
    if all(call.value is ... or call.error_type == "NotImplementedError" for call in calls):
        return Verdict(Status.MISSING, "The function is not written yet.")
    if library := next((call.forbidden_used for call in calls if call.forbidden_used), None):
        message = f"This part is to be written from scratch, but it ran {library}."
        return Verdict(Status.WRONG, message, hint=LIBRARY_CALL.hint, mistake=LIBRARY_CALL.code)

    failures = _fewest_failures(part, suite, calls)
    failed_kinds = {failure.case.kind for failure in failures}
    kinds = tuple((kind, kind not in failed_kinds) for kind in dict.fromkeys(c.kind for c in suite.cases))
    if not failures:
        plot = _plot(part, suite.cases[0], suite.expected[0], calls[0])
        cases = "public cases" if suite.cases[-1].public else "cases"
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
        status, message, credit, _advice(first), None, _example(part, suite, first), kinds, plot=plot
    )
    failed_cases = [any(failure.case is case for failure in failures) for case in suite.cases]
    reductions = (partial(part.behaviour, **convention) for convention in part.each_convention())
    if code := mistake_behind(suite, calls, failed_cases, reductions, part.behaviour_tolerance):
        known = misconceptions[code]
        return replace(verdict, mistake=code, message=f"{known.title}. {message}", hint=known.hint)
    return verdict


def _fewest_failures(part: Function, suite: Suite, calls: Sequence[CallResult]) -> list[_Failure]:
    """The failures under whichever allowed convention suits the function best."""
    options = []
    for results, convention in product((suite.expected, *suite.others), part.each_convention()):
        failures = []
        for case, expected, call in zip(suite.cases, results, calls, strict=False):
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
        if results is suite.expected:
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


def _example(part: Function, suite: Suite, failure: _Failure) -> str:
    if not failure.case.public:
        return ""
    lines = [
        f"{name.strip()} = {f'np.random.default_rng({arg.seed})' if isinstance(arg, Rng) else _indented(arg)}"
        for name, arg in zip(part.parameters.split(","), failure.case.args, strict=False)
    ]
    index = next(index for index, case in enumerate(suite.cases) if case is failure.case)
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
