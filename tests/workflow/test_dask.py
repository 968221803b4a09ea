import json
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from pcagrade.course.library import Library
from pcagrade.release.solve import simulated_answers
from tests.support import (
    BIN,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    released,
    result_of,
    rows_of,
    script,
    write,
)

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def cluster(tmp_path, size):
    """The scheduler's address, its workers, and a function that starts another process."""
    from distributed import Client

    elsewhere, contact = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def start(*command, cwd=elsewhere):
            process = stack.enter_context(
                subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start(BIN / "dask", "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", contact)
        workers = [
            start(
                BIN / "dask",
                "worker",
                *LOOPBACK,
                "--scheduler-file",
                contact,
                "--no-nanny",
                "--nthreads",
                "1",
            )
            for _ in range(size)
        ]
        with Client(scheduler_file=str(contact), timeout=120) as client:
            client.wait_for_workers(size, timeout=120)
        yield json.loads(contact.read_text())["address"], workers, start


def test_a_worker_is_killed_and_every_student_is_still_stored_exactly_once(tmp_path):
    root, students = new_course(tmp_path / "course", ["spectrum", "svd"]), [f"sim{n:02}" for n in range(24)]
    release = released(root, students)
    for number, student in enumerate(students):
        answers = model_code(release.scheme.paper(release.entries[student]))
        answers |= {"k_needed": "k_needed = 0"} if number % 2 else {}
        write(root / "in" / f"{student}.py", script(answers) + "import time\ntime.sleep(0.2)")
    with cluster(tmp_path, 2) as (address, workers, start):
        grader = start(
            sys.executable, "-m", "pcagrade", "grade", "pca", "in", "--scheduler", address, cwd=root
        )
        while len(list(root.glob("results/pca/students/*/result.json"))) < 6:
            assert grader.poll() is None
            time.sleep(0.01)
        workers[0].kill()
        assert grader.wait(timeout=240) == 0
    assert [row["score"] for row in rows_of(root / "results/pca/grades.csv")] == ["9.0", "8.0"] * 12
    assert not list(root.glob("results/pca/students/*/history"))
    on_the_cluster = result_of(root, "sim01")
    (root / "results/pca/students/sim01/result.json").unlink()
    pcagrade("grade", "pca", "in", cwd=root)
    assert result_of(root, "sim01") == on_the_cluster


def test_figures_classes_data_and_proofs_get_the_same_marks_and_pages_on_a_cluster(tmp_path):
    root, students = new_course(tmp_path / "course", ["wines", "estimator", "rayleigh"]), ["ada", "bob", "cy"]
    released(root, students)
    for number, student in enumerate(students):
        answers = simulated_answers(paper_of(root, student), np.random.RandomState(number), number / 2)
        write(root / f"in/{student}.py", script(answers))
    here = shutil.copytree(root, tmp_path / "here")

    def published(course):
        files = course.glob("results/pca/students/*/[fr]*")
        return {file.relative_to(course): file.read_bytes() for file in files}

    with cluster(tmp_path, 1) as (address, _, _):
        for _ in range(2):
            pcagrade("grade", "pca", "in", "--scheduler", address, cwd=root)
            pcagrade("grade", "pca", "in", cwd=here)
            assert published(root) == published(here) and len(published(root)) == 6
            # The second time, the marks come from what the first run answered.
            for course in (root, here):
                write(course / "solutions/wines.py", Library().text("solutions/wines.py") + "# Edited.\n")
    assert b"data:image/png" in published(root)[Path("results/pca/students/ada/feedback.html")]
    assert (
        result_of(root, "ada")["score"]
        == result_of(root, "ada")["max_score"]
        > result_of(root, "cy")["score"]
    )
