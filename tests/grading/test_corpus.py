import tomllib

import pytest

from tests.support import ROOT


def corpus(name):
    return tomllib.loads((ROOT / "tests/corpus" / f"{name}.toml").read_text("utf-8"))["solution"]


@pytest.mark.parametrize("solution", corpus("right"), ids=lambda s: f"{s['part']}: {s['style'][:40]}")
def test_a_right_solution_earns_full_marks(marks, solution):
    result = marks(solution["code"])
    part = result.part(solution["part"])
    assert (part.status, part.points) == ("correct", part.max_points), part.verdict.message
    assert result.is_final


@pytest.mark.parametrize("solution", corpus("wrong"), ids=lambda s: f"{s['part']}: {s['fault'][:40]}")
def test_a_wrong_solution_loses_marks_for_good_and_gets_the_right_diagnosis(marks, solution):
    result = marks(solution["code"])
    part = result.part(solution["part"])
    assert result.is_final and part.points < part.max_points and part.hint
    assert part.verdict.mistake in [solution.get("mistake"), *[None] * ("may_go_unnamed" in solution)]
