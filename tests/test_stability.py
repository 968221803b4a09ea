"""What earlier releases handed out or stored has to stay valid."""

import json
import re
import shutil
import sys

import pytest

from tests.support import ROOT, pcagrade, result_of, rows_of, run

OLDEST_NUMPY = re.search(r'"numpy>=([\d.]+)"', (ROOT / "pyproject.toml").read_text())[1]


@pytest.mark.parametrize("numpy", [f"numpy=={OLDEST_NUMPY}.*", "numpy"])
def test_variants_are_the_same_under_the_oldest_and_the_newest_numpy(tmp_path, numpy):
    run(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--target",
        tmp_path,
        numpy,
        cwd=tmp_path,
    )
    environment = {"PYTHONPATH": f"{tmp_path}:{ROOT}"}
    printed = run(sys.executable, "-S", ROOT / "tests/golden.py", cwd=tmp_path, env=environment).stdout
    assert json.loads(printed) == json.loads((ROOT / "tests/golden.json").read_text())


def test_a_course_stored_in_format_1_opens_whole(tmp_path):
    root = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "course")

    def scores():
        pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=root)
        return [row["score"] for row in rows_of(root / "out.csv")]

    assert scores() == ["7.0", "4.5"]
    pcagrade("grade", "pca", "in", cwd=root)
    assert scores() == ["7.0", "4.5"]
    assert result_of(root, "bob")["parts"]["k_needed"]["manual"]["comment"] == "One slip."
    output = pcagrade("check", "in/bob.py", "--kit", "pca.kit", "--student", "bob", cwd=root, expect=1).stdout
    assert "A position in an array is given as a count" in output
