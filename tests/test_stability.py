"""What earlier releases handed out has to stay valid."""

import json
import re
import sys

import pytest

from tests.support import ROOT, run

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
