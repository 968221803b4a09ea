import tomllib

import pytest

from tests.support import ROOT


def corpus(name):
    return tomllib.loads((ROOT / "tests/corpus" / f"{name}.toml").read_text("utf-8"))["solution"]


@pytest.mark.parametrize("solution", corpus("right"), ids=lambda s: f"{s['part']}: {s['style'][:40]}")
def test_a_right_solution_earns_full_marks(marks, solution):
    part = marks(solution["code"]).part(solution["part"])
    assert (part.status, part.points) == ("correct", part.max_points), part.verdict.message


def test_wrong_solutions_lose_marks_and_nine_in_ten_common_ones_are_named(marks):
    parts = [(solution, marks(solution["code"]).part(solution["part"])) for solution in corpus("wrong")]
    assert len(parts) >= 60
    assert [s["fault"] for s, part in parts if part.points == part.max_points or not part.is_final] == []
    common = [part.verdict.mistake is not None for solution, part in parts if solution["common"]]
    assert sum(common) >= 0.9 * len(common)
