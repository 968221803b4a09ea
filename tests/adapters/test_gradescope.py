import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from pcagrade.adapters import gradescope
from pcagrade.errors import InputError
from tests.lms.samples import ZOE, write_sheet
from tests.support import model_code, new_course, paper_of, pcagrade, released, run, script, write

LATE = '\n[late]\ndue = 2027-03-01T23:59:59\ntimezone = "Europe/Berlin"\npenalty_per_day = 0.1\n'
ADA = [{"id": 1, "name": "Ada", "email": "ADA@example.edu"}]


@pytest.fixture(scope="module")
def image():
    """A mock of Gradescope's /autograder after setup.sh has run, and the course that it came from."""
    with tempfile.TemporaryDirectory() as folder:
        course, root = new_course(Path(folder) / "course", settings=LATE), Path(folder) / "autograder"
        released(course, ["ada", "bob"])
        pcagrade("export", "pca", "--to", "gradescope", "--out", "autograder.zip", cwd=course)
        shutil.unpack_archive(course / "autograder.zip", root / "source")
        assert not list(root.rglob("secret.key"))
        run("bash", "source/setup.sh", cwd=root, env={"AUTOGRADER_ROOT": str(root)})
        yield root, course


def hand_in(root, code, users=ADA, created_at="2027-03-01T10:00:00.000-08:00"):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write(root / "submission/answers.py", code)
    write(root / "submission_metadata.json", json.dumps({"created_at": created_at, "users": users}))


def results(root, **environment):
    run(
        "bash",
        "source/run_autograder",
        cwd=root,
        env={"AUTOGRADER_ROOT": str(root)} | environment,
        expect=None,
    )
    return json.loads((root / "results/results.json").read_bytes())


def test_a_full_solution_scores_100_within_768_mb(image):
    root, course = image
    pcagrade("solve", "pca", "ada", "--out", "ada.py", cwd=course)
    hand_in(root, "import pandas, seaborn, sklearn.linear_model\n" + (course / "ada.py").read_text("utf-8"))
    grader = psutil.Popen(
        ["bash", "source/run_autograder"],
        cwd=root,
        env=os.environ | {"AUTOGRADER_ROOT": str(root)},
        stdin=subprocess.DEVNULL,
    )
    peak = 0
    while grader.poll() is None:
        try:
            peak = max(peak, sum(child.memory_full_info().pss for child in grader.children(recursive=True)))
        except psutil.Error:
            continue
        time.sleep(0.05)
    found = json.loads((root / "results/results.json").read_bytes())
    assert found["score"] == sum(test["score"] for test in found["tests"]) == 100
    assert 50e6 < peak < 768e6


def test_what_a_student_sees_is_no_oracle_for_values(image):
    root, course = image
    code = model_code(paper_of(course, "ada"))

    def visible(**changes):
        hand_in(root, script(code | changes))
        found = results(root)
        return found["output"], [test for test in found["tests"] if test["visibility"] == "visible"]

    assert visible() == visible(k_needed="k_needed = 77", signal_claims="signal_claims = 'a'")
    assert "k_needed: Expected a whole number" in visible(k_needed="k_needed = 1.5")[0]


def test_lateness_comes_from_the_metadata_and_the_owner_from_its_users(image):
    root, course = image
    code = (
        "import pcagrade\nwork = pcagrade.start('pca', student='bob')\n"
        + model_code(paper_of(course, "bob"))["total_variance"]
    )
    for users, score in ((ADA, 0), ([], 1.8), ([*ADA, {"email": "bob@example.edu"}], 1.8)):
        hand_in(root, code, users, created_at="2027-03-01T15:30:00-08:00")
        assert results(root)["score"] == score
    hand_in(root, code, [{"email": "eve@example.edu"}])
    assert "not your grade" in results(root)["output"]


@pytest.mark.parametrize("disabled", ["", "landlock"] if os.geteuid() == 0 else [""])
def test_student_code_cannot_read_the_bundle_or_write_the_results(image, disabled):
    root, course = image
    attempts = [
        f"open('{root}/source/course/released/pca.json')",
        f"open('{root}/results/results.json', 'w')",
        "import pcagrade.solutions",
    ]
    hand_in(root, "\n".join([*attempts, model_code(paper_of(course, "ada"))["k_needed"]]))
    found = results(root, PCAGRADE_DISABLE=disabled)
    assert (found["score"], found["output"].count("Error")) == (4, 3)
    assert found["extra_data"]["confinement"].startswith("uid" if disabled else "landlock")


def test_a_crash_still_leaves_valid_results(image):
    root, _ = image
    hand_in(root, "x = 1")
    write(root / "submission_metadata.json", "{")
    assert "not your grade" in results(root)["output"]


def test_a_student_number_is_not_matched_to_canvass_own_key(tmp_path):
    course = new_course(tmp_path / "source/course", ["spectrum"])
    pcagrade("release", "pca", "--roster", write_sheet("canvas", course / "roster.csv"), cwd=course)
    hand_in(tmp_path, "x = 1", [{"email": "someone@example.org", "sid": f"00{ZOE.number + 700}"}])
    assert gradescope.run(tmp_path, "pca")["extra_data"]["student"] == ZOE.login
    hand_in(tmp_path, "x = 1", [{"email": "someone@example.org", "sid": str(ZOE.number)}])
    with pytest.raises(InputError, match="roster"):
        gradescope.run(tmp_path, "pca")
