"""What a marker accepts or assumes is said in the handout."""

import json

from tests.support import new_course, pcagrade, released, result_of, write

ADDED_COVARIANCES = """import numpy as np
def lda_direction(X, y):
    spread = sum(np.cov(X[y == label], rowvar=False) for label in (0, 1))
    return np.linalg.inv(spread) @ (X[y == 1].mean(0) - X[y == 0].mean(0))
"""


def handout(root, student):
    cells = json.loads((root / f"handouts/pca/students/{student}/pca.ipynb").read_bytes())["cells"]
    return " ".join("".join(cell["source"]) for cell in cells)


def test_added_covariances_count_for_fishers_direction_as_the_prompt_says(course):
    assert "The sum of the two classes' covariance matrices also counts" in handout(course, "ada")
    pcagrade("grade", "pca", write(course / "ada.py", ADDED_COVARIANCES), "--student", "ada", cwd=course)
    assert result_of(course, "ada")["parts"]["lda_direction"]["status"] == "correct"


def test_the_statement_on_the_sum_of_standardised_eigenvalues_names_the_divisor(tmp_path):
    students = [f"s{n}" for n in range(12)]
    released(new_course(tmp_path, ["scaling"]), students)
    lines = [line for s in students for line in handout(tmp_path, s).splitlines() if "add up to" in line]
    assert lines and all("the same divisor" in line for line in lines)
