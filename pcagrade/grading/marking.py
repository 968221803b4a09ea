"""Marking every part of a paper from a running submission."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.forms import describe, shown
from pcagrade.authoring.parts import Function, Part, Proof
from pcagrade.authoring.solution import Model
from pcagrade.authoring.values import Value
from pcagrade.authoring.verdicts import Flaw, Status, Verdict
from pcagrade.grading.functions import mark_function
from pcagrade.grading.paper import Paper
from pcagrade.grading.proofs import mark_proof
from pcagrade.grading.result import PartResult
from pcagrade.grading.typed import typed_values
from pcagrade.grading.values import mark_value
from pcagrade.plain import Opaque
from pcagrade.sandbox import Answers, CallResult, CellFailure, Ending, split_statements

_MAX_SHOWN = 20_000
_MAX_HELPER_INPUT = 10_000


def mark(paper: Paper, answers: Answers, sources: Sequence[str]) -> tuple[PartResult, ...]:
    """`sources` is the code of the cells that `answers` ran."""
    return _Marking(paper, answers, sources).results()


def fault_verdict(error: BaseException) -> Verdict:
    message = f"The grader failed here, through no fault of yours ({type(error).__name__}: {error})."
    return Verdict(Status.GRADER_ERROR, message, hint="This will be marked again.")


class _Marking:
    def __init__(self, paper: Paper, answers: Answers, sources: Sequence[str]) -> None:
        self.paper, self.answers, self.sources = paper, answers, sources
        self.parts = [part for _, part in paper.each_part()]
        self.found = answers.read(list(dict.fromkeys(part.name for part in self.parts)))
        self.read: dict[str, Any] = {}
        self.verdicts: dict[str, Verdict] = {}
        self.calls: dict[str, list[CallResult]] = {}

    def results(self) -> tuple[PartResult, ...]:
        for variant, part in self.paper.each_part():
            if verdict := self._unanswered(part) or self._malformed(variant, part):
                self.verdicts[part.id] = verdict
        functions = [p for p in self.parts if isinstance(p, Function) and p.id not in self.verdicts]
        # Every call whose outcome is shown comes before the first hidden one, which code could remember.
        for part in functions:
            self.calls[part.id] = self._call(part, public=True)
        for part in functions:
            if any(call.ending is None and call.value is not ... for call in self.calls[part.id]):
                self.calls[part.id] += self._call(part, public=False)
        for variant, part in self.paper.each_part():
            if part.id not in self.verdicts:
                try:
                    self.verdicts[part.id] = self._judge(variant, part)
                except Exception as error:  # A fault in one judge must not cost the other parts.
                    self.verdicts[part.id] = fault_verdict(error)
        for part in functions:
            self._blame_helper(part)
        return tuple(map(self._result, self.parts))

    def _unanswered(self, part: Part) -> Verdict | None:
        answer = self.found.get(part.name)
        if not (answer is None or answer is ... or (isinstance(answer, str) and not answer.strip())):
            return None
        for failure in reversed(self.answers.failures):
            if part.name in failure.names:
                failure = _root_cause(failure, self.answers.failures)
                status = Status.TIMEOUT if failure.kind is Ending.timeout else Status.ERROR
                place = f"{failure.label}, line {failure.line}"
                message = f"The code that it depends on stopped at {place}: {failure.message}"
                return Verdict(status, message, hint="Restart the kernel and run everything from the top.")
        return Verdict(Status.MISSING, f"No answer called {part.name} was found.")

    def _malformed(self, variant: Variant, part: Part) -> Verdict | None:
        answer = self.found[part.name]
        if isinstance(part, Function) and not (isinstance(answer, Opaque) and answer.is_callable):
            message = f"{part.name} should be a function, but it ends up as {describe(answer)}."
            return Verdict(
                Status.UNREADABLE, message, hint="Is the name used for something else further down?"
            )
        if isinstance(part, Value):
            if part.typed and part.name not in self._typed:
                message = "This answer has to be a typed value, but it is worked out by code."
                return Verdict(
                    Status.UNREADABLE,
                    message,
                    hint="Write the value itself, or plain arithmetic on written numbers.",
                )
            try:
                self.read[part.id] = part.read(
                    self._typed[part.name] if part.typed else answer, variant.stated
                )
            except Flaw as flaw:
                return Verdict(Status.UNREADABLE, str(flaw))
        return None

    @cached_property
    def _typed(self) -> dict[str, Any]:
        return typed_values(self.sources)

    def _call(self, part: Function, public: bool, **options: Any) -> list[CallResult]:
        cases = [case.args for case in self.paper.benches[part.id].cases if case.public == public]
        return self.answers.call(part.name, cases, forbidden=part.forbidden, **options) if cases else []

    def _judge(self, variant: Variant, part: Part) -> Verdict:
        if isinstance(part, Function):
            bench = self.paper.benches[part.id]
            return mark_function(part, bench, self.calls[part.id], self.paper.misconceptions)
        if isinstance(part, Value):
            return mark_value(self.paper, variant, part, self.read)
        if isinstance(part, Proof):
            return mark_proof(part.theorem_for(variant.stated), self.found[part.name], self.paper.proof_seed)
        if not isinstance(self.found[part.name], str):
            return Verdict(
                Status.UNREADABLE, f"Expected text in quotes, but found {describe(self.found[part.name])}."
            )
        return Verdict(Status.MANUAL, "A person will mark this.")

    def _blame_helper(self, part: Function) -> None:
        """Tell the author of a failing function if it passes once a wrong helper is replaced by the model."""
        verdict = self.verdicts[part.id]
        helpers = {name: partial(_on_small_input, model) for name, model in self._wrong_helpers(part)}
        # The example shows that a public case failed, so passing them all is news.
        if not helpers or not verdict.example or verdict.status is Status.TIMEOUT:
            return
        bench = self.paper.benches[part.id].public_half()
        retried = self._call(part, public=True, replace=helpers)
        if mark_function(part, bench, retried, self.paper.misconceptions).status is Status.CORRECT:
            names = " and ".join(helpers)
            message = f"This fails only because it calls your {names}. With a right {names}, it passes."
            self.verdicts[part.id] = replace(
                verdict, message=message, hint=f"Mend {names} first.", example=""
            )

    def _wrong_helpers(self, part: Function) -> Iterator[tuple[str, Model]]:
        for solution in self.paper.solutions.values():
            for name in part.may_call:
                model, verdict = solution.answers.get(name), self.verdicts.get(name)
                if isinstance(model, Model) and verdict and verdict.status is not Status.CORRECT:
                    yield name, model

    def _result(self, part: Part) -> PartResult:
        verdict, answer = self.verdicts[part.id], self.found.get(part.name)
        if verdict.status is Status.MISSING or answer is None or answer is ...:
            text = ""
        elif isinstance(part, Function):
            text = self._definition(part.name)
        else:
            text = answer.strip() if isinstance(answer, str) else shown(answer)
        value = self.read.get(part.id)
        # A function's behaviour may change through its helpers while its own text stays the same.
        digest = hashlib.sha256(
            ascii(
                (text, [call.ending or shown(call.value) for call in self.calls.get(part.id, ())[:1]])
            ).encode()
        )
        return PartResult(
            part.id,
            part.points,
            verdict,
            text[:_MAX_SHOWN],
            value.tolist() if value is not None and hasattr(value, "tolist") else value,
            digest.hexdigest()[:16],
        )

    def _definition(self, name: str) -> str:
        """The text of the last top-level statement that defines the function `name`."""
        defines = re.compile(rf"^(def +{name}\b|{name} *=)", re.MULTILINE)
        for source in reversed(self.sources):
            if defines.search(source):
                for _, text in reversed(split_statements(source)):
                    if defines.search(text):
                        return text.strip()
        return ""


def _root_cause(failure: CellFailure, failures: Sequence[CellFailure]) -> CellFailure:
    """The earlier failure that left a name undefined, if that is all that went wrong here."""
    for earlier in reversed(failures[: failures.index(failure)]):
        if any(f"NameError: name {name!r}" in failure.message for name in earlier.names):
            failure = earlier
    return failure


def _on_small_input(model: Model, *args: Any, **keywords: Any) -> Any:
    """The model runs in our process, on whatever the student's code passes to it."""
    values = [*args, *keywords.values()]
    if sum(map(np.size, values)) > _MAX_HELPER_INPUT:
        raise ValueError("too large")
    return model.function(*args, **keywords)
