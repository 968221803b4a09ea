import shutil

import pytest

from tests.support import new_course, released, write

STUDENTS = ("ada", "bob", "cy", "dee")
# Every kind of part that paper can take, with figures, matrices and follow-through.
EXAM = """title = "Test #1: <b>$PCA$ / *all*"
exercises = [
  { name = "spectrum", points = { k_needed = 2.5 } },
  { name = "scree" },
  { name = "rayleigh", omit = ["rayleigh_proof"], points = { projected_variance_proof = 4 } },
  { name = "ky_fan", omit = ["ky_fan_proof"] },
  { name = "singular_values", omit = ["covariance_from_svd_proof"] },
]
"""


@pytest.fixture(scope="session")
def shared_exam(tmp_path_factory):
    root = new_course(tmp_path_factory.mktemp("exam"))
    write(root / "assignments/exam.toml", EXAM)
    released(root, STUDENTS, "exam")
    return root


@pytest.fixture
def root(shared_exam, tmp_path):
    return shutil.copytree(shared_exam, tmp_path / "course")
