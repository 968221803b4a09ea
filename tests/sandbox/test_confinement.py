import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest

from pcagrade.errors import GraderError, InputError
from pcagrade.sandbox import Worker, readable
from tests.anyone import AS_NOBODY, NOBODY, python_for_anyone
from tests.sandbox import escapes
from tests.sandbox.programs import is_gone, run, wait_until

IS_ROOT = os.geteuid() == 0


@pytest.fixture
def course():
    """A folder that every user may enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder).resolve()


def test_every_attempt_works_when_unconfined(spawner, course):
    assert spawner.confinement == "none"
    assert escapes.got_through(spawner, course) == set(escapes.ATTEMPTS)


@pytest.mark.parametrize("launcher", ["fork", "spawn"])
def test_nothing_gets_out(launcher, course):
    with Worker(private=[course], launcher=launcher) as worker:
        assert worker.confinement != "none"
        assert escapes.got_through(worker, course) == set()


def test_without_landlock_only_root_can_confine(course, monkeypatch):
    monkeypatch.setenv("PCAGRADE_DISABLE", "landlock")
    with nullcontext() if IS_ROOT else pytest.raises(InputError), Worker(private=[course]) as worker:
        assert worker.confinement == "uid+seccomp"
        assert escapes.got_through(worker, course) == set()
        source = "import os, helper, sqlite3, ssl, scipy.fft\nuser = os.getuid()\nopen('helper.py', 'a')"
        with run(worker, source, files={"helper.py": b""}) as session:
            assert session.failures == ()
            assert session.read(["user"])["user"] > 60000


@pytest.mark.parametrize("disabled", ["landlock,uid", "seccomp", "landlock,seccomp"])
def test_refusal_names_the_ways_on(disabled, monkeypatch):
    monkeypatch.setenv("PCAGRADE_DISABLE", disabled)
    with pytest.raises(InputError, match=r"without a container.*--unconfined"), Worker():
        pass


def test_an_ordinary_user_with_python_inside_the_course_folder(course):
    python, environment = python_for_anyone(course / ".venv")
    script = Path(shutil.copy(escapes.__file__, course))
    script.chmod(0o644)
    for launcher in ("fork", "spawn"):
        command = [python, script, launcher]
        done = subprocess.run(
            command, cwd=course, env=environment, capture_output=True, text=True, **AS_NOBODY
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == {
            "user": NOBODY if IS_ROOT else os.getuid(),
            "confinement": "landlock+seccomp",
            "got through": [],
            "tidied": True,
        }


def test_a_private_folder_is_cut_out_of_a_readable_one(tmp_path):
    root = tmp_path.resolve()
    for name in ("library/a.py", "pcagrade/key.py", "teaching/notes", "teaching/course/secret"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "teaching/course/venv").mkdir()
    (root / "shortcut").symlink_to(root / "teaching/course")
    (root / "itself").symlink_to(root)
    paths = readable.readable([root, root / "teaching/course/venv"], [root / "teaching/course"])
    assert set(paths) == {root / "library", root / "teaching/notes", root / "teaching/course/venv"}
    with pytest.raises(InputError, match="cannot be private"):
        readable.readable([root], [root])


def test_a_checkout_on_the_path_is_not_a_library(tmp_path, monkeypatch):
    (tmp_path / "project.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert tmp_path.resolve() in readable.Interpreter().import_path
    (tmp_path / "pyproject.toml").touch()
    assert tmp_path.resolve() not in readable.Interpreter().import_path


def test_the_child_inherits_nothing(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    source = """
import gc, os, sys
environment = dict(os.environ)
loaded = [m.__name__ for m in gc.get_objects() + list(sys.modules.values()) if type(m) is type(os)]
def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False
descriptors = sum(map(is_open, range(3, 200)))
"""
    with (
        Worker() as worker,
        run(worker, source, "import pcagrade.maths", "import pcagrade.solutions") as session,
    ):
        found = session.read(["environment", "loaded", "descriptors"])
    assert "COURSE_TOKEN" not in found["environment"]
    assert not [name for name in found["loaded"] if name.startswith(("pcagrade.maths", "IPython", "scipy"))]
    assert found["descriptors"] == 1
    assert [failure.label for failure in session.failures] == ["cell 2", "cell 3"]


def test_limits_cannot_be_lifted(worker):
    with run(worker, "import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))") as session:
        assert [failure.line for failure in session.failures] == [2]


def test_one_submission_leaves_nothing_for_the_next(worker):
    litter = """
import numpy, os
numpy.allclose = None
open('note', 'w').write('answers')
for _ in range(1500):
    os.mkdir('d')
    os.chdir('d')
"""
    with run(worker, litter):
        pass
    with run(worker, "import numpy, os\nfiles = os.listdir()\nclose = numpy.allclose(1, 1)") as session:
        assert session.read(["files", "close"]) == {"files": [], "close": True}


def test_files_cannot_be_placed_outside_scratch(worker, tmp_path):
    names = [
        str(tmp_path / "a"),
        "../" * 20 + str(tmp_path / "b"),
        "x" * 300,
        "nul\0",
        "",
        "kept",
        "kept/under",
    ]
    with run(worker, "import os\nfiles = os.listdir()", files=dict.fromkeys(names, b"")) as session:
        assert session.read(["files"]) == {"files": ["kept"]}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("launcher", ["fork", "spawn"])
def test_everything_dies_with_the_grader(launcher, tmp_path):
    grader = f"""
from pcagrade.sandbox import *
loop = "import pcagrade\\npcagrade.start().given.go\\nwhile True: pass"
with Worker(launcher={launcher!r}) as worker:
    with worker.session(Program((Cell("", loop),)), Limits(), lambda name: print(flush=True)):
        pass
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", grader], stdout=subprocess.PIPE, env=environment) as process:
        process.stdout.readline()
        started = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert started
    wait_until(lambda: all(map(is_gone, started)))
    assert launcher == "spawn" or not list(tmp_path.iterdir())


@pytest.mark.parametrize("launcher", ["fork", "spawn"])
def test_an_unconfined_submission_leaves_nothing_running(launcher):
    source = """
import os, subprocess, sys
pids = [os.getpid(), subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(90)']).pid]
folder = os.getcwd()
"""
    with Worker(confined=False, launcher=launcher) as worker:
        with run(worker, source) as session:
            found = session.read(["pids", "folder"])
            started = [psutil.Process(pid) for pid in found["pids"]]
        wait_until(lambda: all(map(is_gone, started)))
    assert not Path(found["folder"]).exists()


def test_losing_the_worker_is_our_fault_and_the_next_session_recovers():
    with Worker() as worker:
        with run(worker, "import os\nparent = os.getppid()\ndef f(): return 1") as session:
            warm = psutil.Process(session.read(["parent"])["parent"])
            assert warm.ppid() == os.getpid()
            (child,) = warm.children()
            warm.kill()
            wait_until(lambda: is_gone(child))
            with pytest.raises(GraderError):
                session.call("f", [()])
        with run(worker, "x = 1") as session:
            assert session.read(["x"]) == {"x": 1}
