import json
import subprocess
import sys
import time
from contextlib import ExitStack

from tests.support import BIN, model_code, new_course, pcagrade, released, result_of, rows_of, script, write

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_a_worker_is_killed_and_every_student_is_still_stored_exactly_once(tmp_path):
    from distributed import Client

    root, students = new_course(tmp_path / "course", ["spectrum", "svd"]), [f"sim{n:02}" for n in range(24)]
    release = released(root, students)
    for number, student in enumerate(students):
        answers = model_code(release.scheme.paper(release.entries[student]))
        answers |= {"k_needed": "k_needed = 0"} if number % 2 else {}
        write(root / "in" / f"{student}.py", script(answers) + "import time\ntime.sleep(0.2)")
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
            for _ in "12"
        ]
        with Client(scheduler_file=str(contact), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads(contact.read_text())["address"]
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
