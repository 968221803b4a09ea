"""A function, called on public and hidden cases."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.maths.arrays import Array
from pcagrade.parts.base import Attempt, Lenience, Part, Question, Remedy
from pcagrade.parts.cases import Case, Model, Suite, Tables, Trial, draw_cases
from pcagrade.parts.diagnosis import Diagnosis
from pcagrade.parts.forms import as_array, describe, shown
from pcagrade.parts.keys import Formula
from pcagrade.parts.plots import Plot
from pcagrade.parts.sources import function_source
from pcagrade.parts.steps import Slipped
from pcagrade.parts.stops import advice_on, status_of, stop_behind
from pcagrade.parts.verdicts import Cause, Flaw, Hold, Misconception, Status, Verdict, WrongForm, correct
from pcagrade.plain import Calls, Opaque, Rng
from pcagrade.sandbox import CallResult, Ending, LiveSession, split_statements

LIBRARY_CALL = Misconception(
    "library-call",
    "A library does the work in a from-scratch part",
    "Write that step yourself. Comparing with a library outside your answer is fine.",
    "Say again which parts are from scratch, and that checking against a library is welcome.",
)
_MEND_FIRST = "Mend {} first, then check this again."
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
    `excerpt(result)` picks what an example shows of a result, where only some of it is judged.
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
    excerpt: Callable[[Any], Any] = lambda result: result
    then: str = ""
    insisted_on: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    private_half = Model
    has_cases = True
    is_typed_at_a_prompt = False
    noun: ClassVar[str] = "function"
    remedies = (*Part.remedies, Remedy.ACCEPT_MISTAKE)

    def configured(self, typed: bool | None, conventions: Mapping[str, Sequence[Any]]) -> Self:
        return replace(self, insisted_on=conventions)

    def each_convention(self) -> list[dict[str, Any]]:
        allowed = [self.insisted_on.get(name, values) for name, values in self.conventions.items()]
        return [dict(zip(self.conventions, pick, strict=True)) for pick in product(*allowed)]

    def diagnosis(self, suite: Suite) -> Diagnosis:
        """A mistake is the same one under any convention, whichever the course asks for."""
        conventions = replace(self, insisted_on={}).each_convention()
        reductions = [partial(self._reduced, **convention) for convention in conventions]
        return Diagnosis(suite, reductions, self.behaviour_tolerance)

    def _reduced(self, trial: Trial, **convention: Any) -> Array:
        return self.behaviour(self.seen_by_the_judge(trial), **convention)

    def seen_by_the_judge(self, trial: Trial) -> Trial:
        return trial

    def examine(self, trial: Trial, **convention: Any) -> None:
        """Raises Flaw unless the result is right."""
        self.judge(self.seen_by_the_judge(trial), **convention)

    def example(self, arguments: tuple[Any, ...], index: int) -> list[str]:
        """The lines that set up this public case."""
        names = (name.strip() for name in self.parameters.split(","))
        values = (
            f"np.random.default_rng({a.seed})" if isinstance(a, Rng) else indented(a) for a in arguments
        )
        whole = f'# In full: {self.name}(*work.cases("{self.id}")[{index}])'
        return [*(f"{name} = {value}" for name, value in zip(names, values, strict=False)), whole]

    def compared(self, trial: Trial, has_returned: bool) -> list[str]:
        yours = [f"\nyours: {indented(self.excerpt(trial.got))}"] if has_returned else []
        return [*yours, f"\none right result: {indented(self.excerpt(trial.expected))}"]

    def validate(self, question: Question) -> None:
        for dotted in self.forbidden:
            module, _, name = dotted.rpartition(".")
            with contextlib.suppress(ImportError):
                if not module or not hasattr(import_module(module), name):
                    raise AuthorError(
                        f"{self.id} forbids {dotted!r}, which is not the full name of anything."
                    )

    @property
    def relies_on(self) -> tuple[str, ...]:
        return self.may_call if self.name == self.id else (self.name, *self.may_call)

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

    def draw_suite(self, private: Model, seed_for: Callable[..., int], tables: Tables) -> Suite:
        """The first draw of cases on which the model passes and every known mistake is caught and named."""
        for attempt in range(_MAX_SUITE_DRAWS):
            suite = self.suite_of(
                private, draw_cases(private, self.equal_kinds, partial(seed_for, attempt), tables)
            )
            # Models and mistakes keep to one convention, whichever the course asks students for.
            problem = next(_problems(replace(self, insisted_on={}), private, suite), None)
            if problem is None:
                return suite
        raise AuthorError(
            f"No fair cases for {self.id!r} in {_MAX_SUITE_DRAWS} draws; in the last, {problem}."
        )

    def suite_of(self, private: Model, cases: Sequence[Case]) -> Suite:
        expected, *others = (
            tuple(_right_result(self, right, case) for case in cases)
            for right in (private.function, *private.also)
        )
        return self.diagnosis(Suite(tuple(cases), expected, (), tuple(others))).with_mistakes(private)

    def take(self, attempt: Attempt) -> Verdict | None:
        if isinstance(attempt.found, Opaque) and attempt.found.is_callable:
            return None
        message = f"{self.name} should be a {self.noun}, but it ends up as {describe(attempt.found)}."
        return Verdict(Status.UNREADABLE, message, hint="Is the name used for something else further down?")

    def may_be_in(self, prose: str) -> bool:
        return re.search(r"^\s*return\b", prose, re.MULTILINE) is not None

    def try_out(self, attempt: Attempt, public: bool) -> None:
        if public or any(call.ending is None and call.value is not ... for call in attempt.calls):
            attempt.calls += self._call(attempt, public)

    def _call(self, attempt: Attempt, public: bool, **options: Any) -> list[CallResult]:
        cases = [case.arguments for case in _suite(attempt).cases if case.public == public]
        answers = attempt.marking.answers
        return answers.call(attempt.name, cases, forbidden=self.forbidden, **options) if cases else []

    def mark(self, attempt: Attempt) -> Verdict:
        suite, calls = _suite(attempt), attempt.calls
        verdict = suite.once_for(
            (self.judge, repr(self.insisted_on)), calls, partial(_verdict, self, suite, calls)
        )
        stop = stop_behind(attempt.calls[0].message, attempt.marking.answers.failures)
        if stop and verdict.status is Status.ERROR:
            return replace(verdict, message=stop.message, hint=stop.hint, example="")
        return verdict

    def reconsider(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """Blame a wrong helper for what it causes, and put what is left of the diagnosis into words."""
        wrong = {
            name: other.verdict
            for name in self.relies_on
            if (other := attempt.marking.attempts.get(name)) and other.verdict and other.verdict.credit < 1
        }
        # Only public cases may be tried again. An example or a name shows that one of them failed.
        if wrong and (verdict.example or verdict.mistake):
            blame = self._marked_twice if self.name in wrong else self._through_helpers
            if (blamed := blame(attempt, verdict, wrong)) is not verdict:
                verdict = replace(blamed, rests_on=tuple(wrong))
        catalogue = {LIBRARY_CALL.code: LIBRARY_CALL, **attempt.question.misconceptions}
        if not (known := [catalogue[code] for code in verdict.mistakes]):
            return verdict
        message = _joined(*(each.named for each in known), verdict.message)
        return replace(verdict, message=message, hint=" ".join(each.hint for each in known))

    def _marked_twice(self, attempt: Attempt, verdict: Verdict, wrong: Mapping[str, Verdict]) -> Verdict:
        """A second look at a function that fails ordinary cases is news only if it names another mistake."""
        first = wrong[self.name]
        if set(verdict.mistakes) - set(first.mistakes) or (first.kinds and first.kinds[0][1]):
            return verdict
        return _put_down_to(self.name, verdict, f"This runs your {self.name}, which is not right yet.")

    def _through_helpers(self, attempt: Attempt, verdict: Verdict, wrong: Mapping[str, Verdict]) -> Verdict:
        if verdict.status is Status.TIMEOUT and all(
            each.status is not Status.TIMEOUT for each in wrong.values()
        ):
            return verdict
        called: set[str] = set()
        self._call(attempt, public=True, replace={name: partial(_note_call, called, name) for name in wrong})
        if not called:
            return verdict
        names = " and ".join(sorted(called))
        theirs, found = {code for name in called for code in wrong[name].mistakes}, set(verdict.mistakes)
        is_all_theirs = bool(verdict.example and found and found <= theirs)
        # A helper's mistake may pass for another one here, so the rest counts only beside that one.
        own = [code for code in verdict.mistakes if code not in theirs and found & theirs]
        # A self-check has no models to put in the helpers' place.
        if attempt.question.private:
            models = {name: attempt.marking.attempts[name].question.private for name in called}
            helpers = {name: partial(_on_small_input, model) for name, model in models.items()}
            again = _verdict(self, _suite(attempt).public_half(), self._call(attempt, True, replace=helpers))
            is_all_theirs, own = is_all_theirs or again.credit == 1, list(again.mistakes) or own
        if is_all_theirs:
            return _put_down_to(
                names, verdict, f"This fails only because it calls your {names}, which is not right yet."
            )
        message = f"It calls your {names}, which is not right yet. {verdict.message}"
        return _naming(replace(verdict, message=message, hint=_MEND_FIRST.format(names)), own)

    def relent(self, attempt: Attempt, lenience: Lenience, has_stopped: bool) -> Verdict | None:
        assert attempt.verdict is not None
        found, others = attempt.verdict.mistakes, attempt.marking.attempts
        is_accepted = bool(found) and set(found) <= set(lenience.mistakes)
        mended = [name for name in attempt.verdict.rests_on if (v := others[name].verdict) and v.credit == 1]
        if (
            is_accepted
            and attempt.verdict.is_fully_explained
            and not (has_stopped or attempt.verdict.rests_on)
        ):
            return correct("Your instructor has decided to accept this way of doing it.")
        if is_accepted or mended:
            whose = f"Its fault may lie in {mended[0]}, whose mistake" if mended else "Its mistake"
            message = f"{whose} is now accepted, but the grader cannot tell whether the rest is right."
            attempt.hold = Hold(Cause.CORRECTION, message, "Wait for a person to mark it.")
        return None

    def shown(self, attempt: Attempt) -> str:
        """The text of the last top-level statement that defines the function."""
        defines = re.compile(rf"^((def|class) +{self.name}\b|{self.name} *=)", re.MULTILINE)
        for source in filter(defines.search, reversed(attempt.marking.sources)):
            for _, text in reversed(split_statements(source)):
                if defines.search(text):
                    return text.strip()
        return ""

    def fingerprint(self, attempt: Attempt) -> list[str]:
        suite, work = attempt.question.suite, partial(super().fingerprint, attempt)
        return suite.once_for("fingerprint", attempt.calls[:1], work) if suite else work()

    def model_source(self, question: Question) -> str:
        return function_source(self.name, question.private.function, question.answer_names)

    def unmarked_source(self, question: Question) -> str:
        return str(question.private.then or self.then)

    def wrong_sources(self, question: Question, rng: RandomState) -> Iterator[str]:
        ways = [way for _, way, is_plain in _each_mistake(question.private) if is_plain]
        # The first mistakes that an author lists are the commonest.
        for way in ways[: 1 + rng.randint(len(ways))] if ways else ():
            yield function_source(self.name, way, question.answer_names)
        if not ways:
            yield self.starter


def _suite(attempt: Attempt) -> Suite:
    assert attempt.question.suite is not None
    return attempt.question.suite


def _right_result(part: Function, model: Formula, case: Case) -> Any:
    """None for a function that draws random data: it has no one right result, only properties."""
    try:
        return None if any(isinstance(arg, Rng) for arg in case.args) else case.result_of(model)
    except Exception as error:
        raise AuthorError(f"The model for {part.id!r} fails on a case ({case.kind}): {error!r}") from error


def _each_mistake(model: Model) -> Iterator[tuple[Misconception, Formula, bool]]:
    """With whether it has to show. A slip may do no harm in this function, but the first of its kind must."""
    last = None
    for known, wrong in model.each_mistake():
        yield known, wrong, known is not last or not isinstance(wrong, Slipped)
        last = known


def _problems(part: Function, model: Model, suite: Suite) -> Iterator[str]:
    calls = LiveSession({"answer": model.function}).call("answer", [case.args for case in suite.cases])
    verdict, public = _verdict(part, suite, calls), suite.public_half()
    if verdict.status is not Status.CORRECT:
        yield f"the model answer to {part.id} is marked {verdict.status}: {verdict.message}"
    for known, wrong, has_to_show in _each_mistake(model):
        verdict = _verdict(part, public, [case.call(wrong) for case in public.cases])
        if verdict.mistakes != (known.code,) and (verdict.mistake or has_to_show):
            found = (
                f"is taken for {verdict.mistake}" if verdict.mistake else f"is {verdict.status} and unnamed"
            )
            yield f"the mistake {known.code} {found}"


def _note_call(called: set[str], name: str, *args: Any, **keywords: Any) -> None:
    called.add(name)


def _on_small_input(model: Model, *args: Any, **keywords: Any) -> Any:
    """The model runs in our process, on whatever the student's code passes to it."""
    if sum(map(np.size, [*args, *keywords.values()])) > _MAX_HELPER_INPUT:
        raise ValueError("too large")
    return model.function(*args, **keywords)


@dataclass(frozen=True, eq=False)
class _Failure:
    case: Case
    expected: Any
    call: CallResult
    flaw: Flaw | None

    @property
    def credit(self) -> float:
        return self.flaw.credit if self.flaw else 0.0

    @property
    def size(self) -> int:
        return sum(
            sum(map(np.size, a.arrays)) if isinstance(a, Calls) else np.size(a) for a in self.case.args
        )


def _verdict(part: Function, suite: Suite, calls: Sequence[CallResult]) -> Verdict:
    """`calls` answers the suite's cases in order. Hidden ones may be left off if no public one returned.

    Mistakes are given by their codes only, since a helper may yet take the blame.
    """
    if all(call.value is ... or call.error_type == "NotImplementedError" for call in calls):
        return Verdict(Status.MISSING, f"The {part.noun} is not written yet.")
    failures = _fewest_failures(part, suite, calls)
    failed = [any(failure.case is case for failure in failures) for case in suite.cases]
    diagnosis = part.diagnosis(suite)
    codes = diagnosis.codes(calls, failed) if failures else []
    if library := next((call.forbidden_used for call in calls if call.forbidden_used), None):
        message = f"This part is to be written from scratch, but it ran {library}."
        return _naming(Verdict(Status.WRONG, message), [LIBRARY_CALL.code, *codes])

    failed_kinds = {failure.case.kind for failure in failures}
    kinds = tuple((kind, kind not in failed_kinds) for kind in dict.fromkeys(c.kind for c in suite.cases))
    if not failures:
        plot = _plot(part, suite.cases[0], suite.expected[0], calls[0])
        cases = "public cases" if suite.cases[-1].public else "cases"
        return Verdict(Status.CORRECT, f"Right on all {len(calls)} {cases}.", 1.0, kinds=kinds, plot=plot)

    # Only a public case may be shown, and the smallest of those that cost the most makes the best example.
    decisive = [failure for failure in failures if failure.case.kind == kinds[0][0]] or failures
    worst = min(decisive, key=lambda failure: failure.credit)
    first = min(failures, key=lambda f: (not f.case.public, f not in decisive, f.credit, f.size))
    # The first failure is an ordinary case if there is one, which draws better than the smallest.
    plot = _plot(part, failures[0].case, failures[0].expected, failures[0].call)
    status, credit = _standing(part, kinds, worst)
    message, earned = _what_happened(first), _earned(part, kinds)
    if earned and len(failed_kinds) < len(kinds) - 1:
        message = f"Right except on: {'; '.join(kind for kind, passed in kinds if not passed)}. {message}"
    if credit and not earned and worst.flaw:
        earned = worst.flaw.earned or f"What is right in it earns {credit:.0%} of the points."
    message, example = _joined(message, earned), _example(part, suite, first)
    verdict = Verdict(status, message, credit, _advice(part, first), None, example, kinds, plot=plot)
    if part.insisted_on and not _fewest_failures(replace(part, insisted_on={}), suite, calls):
        return replace(verdict, hint="It is right under another convention. Read which one is asked for.")
    return _naming(
        replace(verdict, is_fully_explained=bool(codes) and diagnosis.is_all_there_is(calls, codes)), codes
    )


def _naming(verdict: Verdict, codes: Sequence[str]) -> Verdict:
    return replace(verdict, mistake=next(iter(codes), None), other_mistakes=tuple(codes[1:]))


def _put_down_to(root: str, verdict: Verdict, message: str) -> Verdict:
    if verdict.credit:
        message += f" What is right all the same earns {verdict.credit:.0%} of the points."
    return _naming(replace(verdict, message=message, hint=_MEND_FIRST.format(root), example=""), [])


def _joined(*sentences: str) -> str:
    """An error's own message has no full stop."""
    *firsts, last = filter(None, sentences)
    closed = (each if each.endswith((".", "?", "!")) else f"{each.rstrip()}." for each in firsts)
    return " ".join([*closed, last])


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
                    part.examine(Trial(case.args, expected, call.value), **convention)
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


def _share_by_kinds(part: Function, kinds: Sequence[tuple[str, bool]]) -> float:
    """What a function earns for the kinds of case on which it is wholly right."""
    passed = sum(ok for _, ok in kinds)
    if part.equal_kinds:
        return passed / len(kinds)
    left = 1 - _COST_OF_A_KIND * (len(kinds) - passed)
    # One that fails most of many kinds has passed the ordinary cases by luck.
    is_luck = left <= 0 and 2 * passed < len(kinds)
    return max(left, _COST_OF_A_KIND) if kinds[0][1] and not is_luck else 0.0


def _earned(part: Function, kinds: Sequence[tuple[str, bool]]) -> str:
    if not (share := _share_by_kinds(part, kinds)):
        return ""
    passed = sum(ok for _, ok in kinds)
    return f"It is right on {passed} of {len(kinds)} kinds of case, which earns {share:.0%} of the points."


def _standing(part: Function, kinds: Sequence[tuple[str, bool]], worst: _Failure) -> tuple[Status, float]:
    if share := _share_by_kinds(part, kinds):
        return Status.PARTIAL, share
    if worst.flaw is None:
        return status_of(worst.call.ending), 0.0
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


def _advice(part: Function, failure: _Failure) -> str:
    call = failure.call
    if call.ending:
        return advice_on(call.ending, call.message if failure.case.public else call.error_type or "")
    if not failure.case.public:
        return (
            "It passes the public cases of that kind, so look for something that holds for some sizes or "
            "numbers only. Try it on larger random cases."
        )
    if isinstance(failure.flaw, WrongForm):
        return "Compare what you return with what the question asks for, and print each shape on the way."
    return part.hint or "Run your function on the example, and check each step."


def _example(part: Function, suite: Suite, failure: _Failure) -> str:
    if not failure.case.public:
        return ""
    case, call = failure.case, failure.call
    index = next(index for index, each in enumerate(suite.cases) if each is case)
    lines = [f"# The case: {case.kind}", *part.example(case.args, index)]
    if failure.expected is not None:
        lines += part.compared(Trial(case.args, failure.expected, call.value), call.ending is None)
    return "\n".join(lines)


def indented(value: Any) -> str:
    text = shown(value, limit=900)
    # Numbers that differ only in their last figures would all print alike.
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size and np.isfinite(value).all():
        offset = float(f"{value.flat[0]:.3g}")
        if abs(offset) >= 1e5 and np.abs(value - offset).max() < 1e-4 * abs(offset):
            text = f"{offset:g} +\n{shown(value - offset, limit=900)}"
    return "\n    " + text.replace("\n", "\n    ") if "\n" in text else text


def _plot(part: Function, case: Case, expected: Any, call: CallResult) -> Plot | None:
    if part.plot is not None and case.public and call.ending is None:
        with contextlib.suppress(Flaw, IndexError):
            return part.plot(part.seen_by_the_judge(Trial(case.args, expected, call.value)))
    return None
