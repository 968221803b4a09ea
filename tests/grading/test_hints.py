"""Every lost mark says what was seen, what earned any points, and what to try."""

import html
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pcagrade.authoring import Bound, Key, Number, Record, Statements
from pcagrade.authoring.keys import fair_variant
from pcagrade.course.assignment import single_exercise
from pcagrade.course.folder import Secret
from pcagrade.course.library import Library, bundled_files
from pcagrade.errors import AuthorError
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import ManualMark, PartResult
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.verdicts import Cause, Hold, Status, Verdict, correct
from pcagrade.release.solve import model_answers, simulated_answers
from tests.support import (
    new_course,
    paper_of,
    pcagrade,
    released,
    result_of,
    script,
    verdicts_on,
    write,
)

ASSIGNMENTS = [name.removesuffix(".toml") for name in bundled_files("assignments") if name.endswith(".toml")]
LIBRARY = Library()
WITH_VALUES = [
    name for name in LIBRARY.solved_names() if any(p.is_guessable for p in LIBRARY.exercise(name).parts)
]


@cache
def values_paper(name, number=0):
    """One variant of an exercise, cut down to the parts that have a key."""
    assignment = single_exercise(name, LIBRARY)
    seed_for = Secret(str(number).encode()).seed
    variant, keys = fair_variant(assignment.exercises[name], assignment.solutions[name], seed_for)
    variant = variant.narrowed([part for part in variant.exercise.parts if part.id in keys])
    return Paper(name, "ada", {name: variant}, {}, assignment.misconceptions, keys, assignment.solutions)


def self_check_paper(name, with_values=False):
    paper = values_paper(name)
    keys = {part: AnswerKey(key.value) for part, key in paper.keys.items() if with_values}
    return replace(paper, keys=keys, solutions={}, misconceptions={})


def key_of(name):
    return Record({part: plain(key.value) for part, key in values_paper(name).keys.items()})


def given_of(name):
    return next(iter(values_paper(name).questions.values())).working()


def plain(value):
    return value.tolist() if hasattr(value, "tolist") else value


def last(paper, **answers):
    """The verdict on the last of these answers."""
    return verdicts_on(paper, answers)[list(answers)[-1]]


def graded(name, **answers):
    return last(values_paper(name), **answers)


def stray_value(question):
    """Wrong, but in no way that the exercise lists."""
    key, part = question.key.value, question.part
    if isinstance(part, Statements):
        return "".join(sorted(set(key) ^ set("ab")))
    if isinstance(key, str):
        return next(option for option in part.options if option != key)
    if isinstance(key, bool | int):
        return not key if isinstance(key, bool) else key + 3
    return plain(key * 0.73 + (np.arange(key.size).reshape(key.shape) if np.ndim(key) else 0))


def stray_answers(paper):
    for part, question in paper.questions.items():
        code = model_answers(paper)["answer", part] if question.part.starter else ""
        if question.key:
            yield part, f"{part} = {stray_value(question)!r}"
        elif question.part.has_cases and code:
            spoilt = "(lambda got: (*got[:-1], got[-1] * 0.73) if type(got) is tuple else got * 0.73 + 1)"
            yield part, f"{code}\n{part} = (lambda right: lambda *args: {spoilt}(right(*args)))({part})"
        elif code:
            yield part, code.replace("\n= ", "\n= 2 * ", 1)


def hand_in_a_class(root, name):
    def paper(student):
        return paper_of(root, student, name)

    known = simulated_answers(paper("known"), np.random.RandomState(0), error_rate=1)
    names = list(dict.fromkeys(question.part.name for question in paper("muddled").questions.values()))
    muddles = [
        "{0} = ...",
        "{0} = 1 / 0",
        "{0} = {{}}",
        "{0} = undefined",
        "{0} = -1",
        "{0} = lambda *_: None",
    ]
    answers = {
        "known": {part: code for (role, part), code in known.items() if role == "answer"},
        "stray": dict(stray_answers(paper("stray"))),
        "muddled": {each: muddles[place % len(muddles)].format(each) for place, each in enumerate(names)},
    }
    for student, code in answers.items():
        write(root / "in" / f"{student}.py", script(code))
    write(root / "in/damaged.ipynb", '{"cells": [')


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_lost_mark_in_a_simulated_class_says_what_was_seen_and_what_to_try(tmp_path, name):
    root, students = new_course(tmp_path), ["known", "stray", "muddled", "damaged"]
    parts = released(root, students, name).assignment.parts
    hand_in_a_class(root, name)
    pcagrade("grade", name, "in", "--jobs", 1, cwd=root, expect=None)
    for student in students:
        marked = result_of(root, student, name)["parts"].values()
        lost = [part for part in marked if part["status"] not in ("correct", "manual")]
        assert len(lost) > len(parts) / 2
        page = (root / "results" / name / "students" / student / "feedback.html").read_text("utf-8")
        shown = " ".join(html.unescape(re.sub(r"<.*?>", "", page)).split())
        for part in lost:
            assert part["status"] != "grader_error" and part["message"] and part["hint"], part
            assert "Work through it again" not in part["hint"], part
            for line in part["hint"].replace("`", "").splitlines() if student != "damaged" else ():
                assert line in shown, part


@pytest.mark.parametrize("name", WITH_VALUES)
def test_no_wrong_value_however_wild_goes_without_a_hint_or_breaks_the_grader(name):
    paper, keys = values_paper(name), key_of(name)
    for wild in (0, -1, 3, 1e-300, 1e140, -1e299):
        answers = {
            part: (np.sign(key) * np.clip(wild, -1e140, 1e140)).tolist() if isinstance(key, list) else wild
            for part, key in keys.items()
            if not isinstance(key, bool | str)
        }
        for part, verdict in verdicts_on(paper, answers).items():
            assert verdict.status is not Status.GRADER_ERROR, (part, wild, verdict)
            assert verdict.credit == 1 or (verdict.message and verdict.hint), (part, wild, verdict)


@pytest.mark.parametrize("name", WITH_VALUES)
def test_every_bundled_statement_has_a_hint_of_its_own(name):
    for truths in values_paper(name).solutions[name].answers.values():
        assert (
            set(getattr(truths, "ids", ()))
            <= getattr(truths, "hints", {}).keys() & getattr(truths, "why", {}).keys()
        )


@pytest.mark.parametrize(
    ("name", "part", "value", "why"),
    [
        ("spectrum", "explained_fraction", 250, "between 0 and 1"),
        ("spectrum", "explained_fraction", -0.2, "between 0 and 1"),
        ("spectrum", "k_needed", -1, "counted from 1"),
        ("spectrum", "k_needed", 13, "as many as features"),
        ("spectrum", "total_variance", -4.0, "never negative"),
        ("outlier", "outlier_swing_degrees", 120, "between 0 and 90"),
        ("rayleigh", "best_unit_direction", [1, 2, 2], "length 1"),
        ("singular_values", "scores_from_svd", [1, 2], "3 numbers"),
        ("floor", "floor_claims", "abcde", "earns nothing"),
    ],
)
def test_a_self_check_rejects_what_no_variant_can_have(name, part, value, why):
    verdict = last(self_check_paper(name), **{part: value})
    assert verdict.status == "wrong" and why in verdict.message and verdict.hint


@pytest.mark.parametrize("name", WITH_VALUES)
def test_a_self_check_cannot_tell_the_key_from_a_wrong_value_near_it(name):
    paper = self_check_paper(name)
    for part, key in key_of(name).items():
        right = last(paper, **{part: key})
        assert right.status == "unchecked"
        if isinstance(key, float):
            assert last(paper, **{part: 0.9 * key}) == right


def test_a_self_check_does_not_measure_an_error_against_the_total_which_is_a_key():
    above = 1.1 * key_of("spectrum").total_variance
    assert last(self_check_paper("spectrum"), reconstruction_error=above).status == "unchecked"
    assert "more than the total" in graded("spectrum", reconstruction_error=above).message


def test_a_share_above_one_is_read_as_a_percentage_and_the_student_is_told():
    checked = last(self_check_paper("spectrum"), explained_fraction=1.7)
    assert checked.status == "unchecked" and "read as 1.7%" in checked.message
    assert "which no share can be" in graded("spectrum", explained_fraction=1.7).message


def test_a_bound_leaves_room_for_the_tolerance_of_a_key_on_its_edge():
    part = Number("x", bounds=[Bound("At most 90.", most=90)])
    assert [part.impossibility(value, Record()) for value in (90.4, 91)] == ["", "At most 90."]


@pytest.mark.parametrize(
    ("slip", "seen"),
    [
        (lambda key: -key, "wrong sign"),
        (lambda key: key / 100, "decimal point"),
        (lambda key: key / 2, "half the answer"),
        (lambda key: 1.3 * key, "is too high"),
        (lambda key: 0.37 * key, "far too low"),
    ],
)
def test_an_unknown_slip_is_described_after_grading_but_not_before(slip, seen):
    value = slip(key_of("spectrum").total_variance)
    assert seen in graded("spectrum", total_variance=value).message
    assert seen not in last(self_check_paper("spectrum", with_values=True), total_variance=value).message


def test_the_right_method_on_other_numbers_is_recognised_and_earns_nothing():
    given = given_of("spectrum")
    share = np.sort(given.eigenvalues)[::-1][: given.m + 1].sum() / given.eigenvalues.sum()
    verdict = graded("spectrum", explained_fraction=float(share))
    assert f"right for m = {given.m + 1}" in verdict.message and verdict.credit == 0


def test_a_wrong_answer_is_held_against_the_questions_own_definition():
    assert "but so do fewer" in graded("scree", noisy_k_by_threshold=15).message
    floor = 0.4 * key_of("floor").smallest_safe_floor
    assert "above the limit" in graded("floor", smallest_safe_floor=floor).message


def test_a_known_mistake_is_labelled_as_likely_and_explained_once_where_it_first_shows():
    keys = values_paper("spectrum").keys
    parts = ("total_variance", "explained_fraction")
    answers = {part: dict(keys[part].mistaken)["squared-eigenvalues"] for part in parts}
    first, second = map(verdicts_on(values_paper("spectrum"), answers).get, parts)
    assert first.message.startswith("Likely mistake: The eigenvalues are squared.")
    assert first.mistake == second.mistake and first.hint not in second.hint
    assert "`total_variance`" in second.message and "Mend `total_variance` first" in second.hint


def test_an_answer_built_on_a_wild_one_is_traced_to_it_and_earns_nothing():
    key = key_of("spectrum")
    verdict = graded(
        "spectrum", total_variance=7 * key.total_variance, explained_fraction=key.explained_fraction / 7
    )
    assert "follows from your `total_variance`" in verdict.message and verdict.credit == 0


def test_follow_through_names_only_the_earlier_answer_that_is_wrong():
    key = key_of("trace")
    largest = 0.9 * key.missing_eigenvalue
    verdict = graded(
        "trace",
        total_from_covariance=key.total_from_covariance,
        missing_eigenvalue=largest,
        missing_eigenvalue_share=largest / key.total_from_covariance,
    )
    assert "from your `missing_eigenvalue`, so" in verdict.message


def test_working_on_the_wrong_dataset_is_not_taken_for_a_second_mistake():
    other = "A" if key_of("signal").low_variance_dataset == "B" else "B"
    assert graded("signal", accuracy_at_95=0.95).mistake == "variance-is-signal"
    verdict = graded("signal", low_variance_dataset=other, accuracy_at_95=0.95)
    assert verdict.mistake is None and "Mend `low_variance_dataset` first" in verdict.hint


def test_misjudged_statements_are_named_after_grading_and_never_in_a_self_check():
    true = key_of("floor").floor_claims
    false = next(letter for letter in "abcde" if letter not in true)
    verdict = graded("floor", floor_claims=true[1:] + false)
    assert f"ticked ({false}), which is false, and left out ({true[0]}), which is true" in verdict.message
    assert [line[1] for line in verdict.hint.splitlines()] == sorted(true[0] + false)
    for with_values in (False, True):
        checked = last(self_check_paper("floor", with_values), floor_claims=true[1:] + false)
        assert not re.search(r"\([a-e]\)|\d", checked.message + checked.hint)


def test_partial_marks_say_what_earned_them():
    true = key_of("floor").floor_claims
    found = graded("floor", floor_claims=true[1:])
    assert f"earns {len(true) - 1}/{len(true)} of the points" in found.message
    assert found.credit == pytest.approx(1 - 1 / len(true))
    too_long = [3 * entry for entry in key_of("rayleigh").best_unit_direction]
    assert "direction is right, which earns half" in graded("rayleigh", best_unit_direction=too_long).message


def test_a_key_outside_its_own_bounds_is_an_authors_error():
    question = values_paper("spectrum").questions["total_variance"]
    private = Key(question.private.formula, bounds=[Bound("It is tiny.", most=0.001)])
    with pytest.raises(AuthorError, match="outside its own bounds: It is tiny"):
        question.part.validate(replace(question, private=private))


@pytest.mark.parametrize("cause", Cause)
def test_a_held_part_has_a_hint_whatever_the_verdict_beneath(cause):
    for verdict in (correct(), *(Verdict(status) for status in Status if status is not Status.CORRECT)):
        assert PartResult("x", 2, verdict, holds=(Hold(cause, "Why."),)).hint


def test_a_hold_on_the_whole_hand_in_keeps_a_wrong_answers_own_hint():
    part = PartResult(
        "x", 2, Verdict(Status.WRONG, hint="Sort them."), holds=(Hold(Cause.LATENESS, "Late."),)
    )
    assert part.hint == "Sort them. If you were given more time, tell your instructor."


def test_a_part_for_a_person_shows_its_hint_only_once_they_take_marks_off():
    waiting = PartResult("x", 2, Verdict(Status.MANUAL, hint="Quote the table."))
    hints = [replace(waiting, manual=mark).hint for mark in (None, ManualMark(2, 2), ManualMark(1, 2))]
    assert hints == ["", "", "Quote the table."]
    failed = PartResult("x", 2, Verdict(Status.GRADER_ERROR, hint="This will be marked again."))
    assert replace(failed, manual=ManualMark(1, 2)).hint == "Ask your marker."
