"""Checks on an assignment itself, made with the code that marks students. `release` runs them all."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pcagrade.authoring import Function, Misconception, Model, Solution
from pcagrade.authoring.cases import Bench
from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.keys import AnswerKey
from pcagrade.authoring.solution import Formula
from pcagrade.authoring.values import Value
from pcagrade.authoring.verdicts import Status, Verdict
from pcagrade.grading.functions import mark_function
from pcagrade.grading.paper import Paper
from pcagrade.grading.values import mark_value
from pcagrade.sandbox import LiveSession


def bench_problems(
    part: Function, model: Model, bench: Bench, misconceptions: Mapping[str, Misconception]
) -> Iterator[str]:
    def verdict_on(function: Formula, cases: Bench) -> Verdict:
        calls = LiveSession({"answer": function}).call("answer", [case.args for case in cases.cases])
        return mark_function(part, cases, calls, misconceptions)

    # Models and mistakes are written with the divisor n, whichever one the course asks students for.
    if "ddof" in part.conventions:
        part = replace(part, conventions={**part.conventions, "ddof": (0, 1)})
    verdict = verdict_on(model.function, bench)
    if verdict.status is not Status.CORRECT:
        yield f"the model answer to {part.id} is marked {verdict.status}: {verdict.message}"
    for known, wrong in model.each_mistake():
        verdict = verdict_on(wrong, bench.public_half())
        if verdict.mistake != known.code:
            found = (
                f"is taken for {verdict.mistake}" if verdict.mistake else f"is {verdict.status} and unnamed"
            )
            yield f"the mistake {known.code} ({wrong.__name__}) {found}"


def variant_problems(variant: Variant, solution: Solution, keys: Mapping[str, AnswerKey]) -> list[str]:
    """Each value that a known mistake gives, typed as a student would round it, has to get its own code."""
    name = variant.exercise.name
    paper = Paper("", "", {name: variant}, {}, solution.misconceptions(), keys, {name: solution})
    problems = []

    def verdict_on(part: Value, value: Any) -> Verdict:
        return mark_value(paper, variant, part, {part.id: part.read(part.rounded(value), variant.stated)})

    for part in variant.exercise.parts:
        if isinstance(part, Value):
            for code, value in keys[part.id].mistaken:
                if verdict_on(part, value).mistake != code:
                    problems.append(f"in {part.id}, the mistake {code} is not recognised")
    return problems
