"""Real Podman, but for the engines that fail. The mishaps and `either_launcher` run in it too."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pcagrade
from pcagrade.errors import GraderError, InputError
from pcagrade.grading.machine import machine_of
from pcagrade.sandbox import Limits, Worker
from pcagrade.sandbox.container import image, libraries
from pcagrade.sandbox.readable import Interpreter
from tests import support
from tests.containers import engine_that, exists, laptop, podman, started, watched
from tests.sandbox.programs import endings, run, wait_until
from tests.support import hand_in, refusal, result_of, write

NOSY = {
    "read a neighbour's file": "open(folder + '/note')",
    "list a neighbour's folder": "os.listdir(folder)",
    "write in a neighbour's folder": "open(folder + '/planted', 'w')",
    "find neighbours": "os.listdir('/tmp')",
    "go through a neighbour's process": "open(f'/proc/{pid}/cwd/note')",
    "read a neighbour's memory": "open(f'/proc/{pid}/mem')",
    "read a neighbour's channel": "os.listdir(f'/proc/{pid}/fd')",
    "signal a neighbour": "os.kill(pid, 0)",
    "read the sandbox": "os.listdir('/opt/sandbox')",
    "become root": "os.setuid(0)",
}
WRITABLE = """
import os
writable = []
for folder, inner, files in os.walk('/'):
    inner[:] = [name for name in inner if os.path.join(folder, name) not in ('/proc', '/sys', '/opt', '/usr')]
    writable += [folder] * os.access(folder, os.W_OK)
"""


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """The folder in which the engine's commands are noted."""
    for name, value in watched(tmp_path).items():
        monkeypatch.setenv(name, value)
    return tmp_path


def test_the_image_has_the_graders_versions_and_nothing_of_ours_but_the_sandbox(contained):
    ours, theirs = machine_of(Interpreter()), machine_of(contained.python)
    assert contained.confinement == "container+landlock+uid+seccomp"
    assert contained.python.minor == Interpreter().minor
    assert {**theirs.versions, "python": ""} == {**ours.versions, "python": ""}
    # So code that imports it is held, and not marked as wrong.
    assert "flask" in ours.modules - theirs.modules
    assert not any(name.startswith("pcagrade") for name in contained.python.names())
    beside = {name for name in image.sandbox_files() if not name.startswith("pcagrade/sandbox/")}
    assert beside == {"pcagrade/__init__.py", "pcagrade/errors.py", "pcagrade/plain.py"}


def test_students_share_one_bare_container_and_are_kept_apart_without_landlock(engine, monkeypatch):
    for name, value in {"PCAGRADE_DISABLE": "landlock", "LMS_TOKEN": "hush", "https_proxy": "hush"}.items():
        monkeypatch.setenv(name, value)
    careless = "import os\nos.umask(0)\nopen('note', 'w').write('x')\nfolder, pid = os.getcwd(), os.getpid()"
    with Worker(confined="container") as one, Worker(confined="container") as other:
        assert one.confinement == other.confinement == "container+uid+seccomp"
        with run(one, careless) as first:
            setup = f"import os\nglobals().update({first.read(['folder', 'pid'])})"
            with run(other, setup, *NOSY.values(), WRITABLE) as second:
                errors = [failure.message.partition(":")[0] for failure in second.failures]
                assert errors == ["PermissionError"] * (len(NOSY) - 1) + ["OSError"]
                assert second.read(["writable"]) == {"writable": []}
        (name,) = started(engine)
        (found,) = json.loads(podman("inspect", name))
    assert "hush" not in str(found) and found["Mounts"] == []
    assert (found["HostConfig"]["NetworkMode"], found["HostConfig"]["ReadonlyRootfs"]) == ("none", True)
    assert len(found["EffectiveCaps"]) == 6
    wait_until(lambda: not exists(name))


def test_limits_and_crashes_are_told_as_they_are_outside(contained, worker):
    source = """
import ctypes, os, threading, time
def f(how):
    exec(how)
    return 1
"""
    ways = [
        *("while True: pass", "time.sleep(99)", "ctypes.string_at(0)", "os._exit(3)", "bytearray(1 << 40)"),
        "for n in range(9): threading.Thread(target=time.sleep, args=(9,)).start()",
        "for n in range(200): open(str(n), 'w')\nwhile True: pass",
        "pass",
    ]
    limits = Limits(part_seconds=0.3, wall_seconds=0.3, processes=4, scratch_mb=1)
    found = []
    for each in (contained, worker):
        with run(each, source, limits=limits) as session:
            found.append([session.call("f", [(way,)])[0] for way in ways])
    assert found[0] == found[1]
    assert endings(found[0]) == ["timeout", "timeout", "died", "died", "limit", "limit", "limit", None]


def test_every_byte_crosses_both_ways_while_the_child_is_talking(contained):
    data = np.tile(np.arange(256, dtype="u1"), 12_000)
    with run(contained, "def f(x): return g(x)\ndef g(x): pass", files={"big": data.tobytes()}) as session:
        results = session.call("f", [(data,)] * 2, replace={"g": lambda x: x[::-1]})
    assert [np.array_equal(result.value, data[::-1]) for result in results] == [True, True]


def test_a_container_that_dies_is_our_fault_and_another_takes_its_place(engine):
    with Worker(confined="container") as worker:
        with run(worker, "def f(): return g()\ndef g(): pass") as session, pytest.raises(GraderError):
            session.call("f", [()], replace={"g": lambda: podman("kill", *started(engine))})
        with run(worker, "x = 1") as session:
            assert session.read(["x"]) == {"x": 1}
    assert len(started(engine)) == 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_container_goes_with_the_grader(engine, how):
    grader = """
import signal
from pcagrade.sandbox import *
signal.signal(signal.SIGINT, signal.default_int_handler)
loop = "import pcagrade\\npcagrade.start().given.go\\nwhile True: pass"
with Worker(confined="container") as worker:
    with worker.session(Program((Cell("", loop),)), Limits(cell_seconds=999), lambda name: print(flush=True)):
        pass
"""
    with subprocess.Popen([sys.executable, "-c", grader], stdout=subprocess.PIPE, process_group=0) as process:
        process.stdout.readline()
        (name,) = started(engine)
        assert exists(name)
        os.killpg(process.pid, how)
    wait_until(lambda: not exists(name))


def test_a_change_in_the_package_rebuilds_only_the_last_layer(contained, engine, monkeypatch, capsys):
    files = image.sandbox_files() | {"pcagrade/new.py": write(engine / "new.py", f"# {engine}")}
    monkeypatch.setattr(image, "sandbox_files", lambda: files)
    with Worker(confined="container"):
        (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("  4/4 Adding the sandbox")
    wait_until(lambda: not exists(*started(engine)))
    podman("rmi", image.Image(Interpreter()).name)


def test_each_library_is_fetched_for_linux_in_its_version_or_named_as_left_out(tmp_path):
    def installed(name, version):
        text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        return write(tmp_path / f"site-packages/{name}-{version}.dist-info/METADATA", text).parent

    python = Interpreter(path=(str(installed("six", "1.16.0").parent),))
    before = image.Image(python).name
    installed("pywin32", "306")
    write(installed("our_answers", "1.0") / "direct_url.json", '{"url": "file:///course"}')
    assert image.Image(python).name != before
    assert libraries.fetch(python, "arm64", tmp_path / "linux") == ["pywin32", "our-answers"]
    assert (tmp_path / "linux/six-1.16.0.dist-info").exists()
    assert "aarch64" in next(tmp_path.glob("linux/psutil-*-info/WHEEL")).read_text()


def test_retry_builds_an_image_of_its_second_environment(small_course, environment, tmp_path):
    root, python = small_course, tmp_path / "old/bin/python"
    support.run("uv", "venv", "--python", sys.executable, "old", cwd=tmp_path, env=environment)
    support.run("uv", "pip", "install", "-p", python, "numpy==2.2.6", cwd=tmp_path, env=environment)
    right = support.model_code(support.paper_of(root, "ada"))["k_needed"].partition(" = ")[2]
    support.pcagrade(
        "grade", "pca", hand_in(root, "ada", k_needed=f"np.in1d(1, 1) and {right}").parent, cwd=root
    )
    assert result_of(root, "ada")["score"] is None
    support.pcagrade("retry", "pca", "--python", python, cwd=root, env=environment | laptop(tmp_path))
    result = result_of(root, "ada")
    assert (result["score"], result["confinement"]) == (5, "container+uid+seccomp")
    assert "NumPy 2.2" in result["retried_with"][0]


def test_the_command_and_pytest_can_ask_for_a_container(small_course, engine):
    support.pcagrade("grade", "pca", hand_in(small_course, "bob").parent, "--container", cwd=small_course)
    assert result_of(small_course, "bob")["confinement"].startswith("container")
    assert "one of the two" in refusal("grade", "pca", "--container", "--unconfined", cwd=small_course)
    options = ["--pcagrade-course=.", "--pcagrade-assignment=pca", "--pcagrade-student=ada"]
    options += [f"--pcagrade={hand_in(small_course, 'ada')}", "--pcagrade-container"]
    assert "Score: 5 / 5" in support.run("pytest", *options, cwd=small_course).stdout
    assert len(started(engine)) == 2


def test_nbgrader_stops_at_once_with_no_engine_and_then_uses_a_container(small_course, tmp_path):
    school, students = tmp_path / "nbgrader", ("ada", "bob")
    support.pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=small_course)
    for student in students:
        out = school / "submitted" / student / "pca/pca.ipynb"
        support.pcagrade("solve", "pca", student, "--out", out, cwd=small_course)
    support.run("nbgrader", "generate_assignment", "pca", cwd=school)
    bare = {"PCAGRADE_DISABLE": "seccomp"}
    said = support.run("nbgrader", "autograde", "pca", cwd=school, env=bare, expect=1).stderr
    assert said.count("without a container") == 1 and "Traceback" not in said
    support.run("nbgrader", "autograde", "pca", cwd=school, env=bare | watched(tmp_path))
    support.run("nbgrader", "export", cwd=school)
    assert [
        row["score"] for row in support.rows_of(school / "grades.csv") if row["student_id"] in students
    ] == ["5.0"] * 2
    assert len(started(tmp_path)) == 1


def test_an_engine_that_is_not_running_stops_the_grading_with_no_marks(small_course, tmp_path):
    for student in ("ada", "bob"):
        hand_in(small_course, student)
    settings = laptop(tmp_path) | engine_that("echo 'Cannot connect.' >&2; exit 1", tmp_path, "docker")
    line = refusal("grade", "pca", "in", cwd=small_course, env=settings)
    assert "docker is installed but does not answer (Cannot connect). Start it" in line
    assert not list(small_course.glob("results/pca/students/*/result.json"))


def test_with_no_engine_the_message_says_what_to_install(small_course, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PCAGRADE_DISABLE", "seccomp")
    monkeypatch.delenv("PCAGRADE_ENGINE")
    with pytest.raises(InputError, match=r"Install Docker or Podman.*--unconfined"):
        pcagrade.grade(hand_in(small_course, "ada"), course=small_course, assignment="pca", student="ada")


def test_self_checks_and_unconfined_runs_ask_for_no_container(engine, monkeypatch):
    monkeypatch.setenv("PCAGRADE_DISABLE", "seccomp")
    for confined in ("if possible", False):
        with Worker(confined=confined) as worker:
            assert worker.confinement == "none"
    assert not Path(engine, "commands").exists()


def test_a_base_that_cannot_be_had_names_the_setting(engine, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(engine))
    engine_that('[ "$1" = images ] || { echo "no route" >&2; exit 1; }', engine)
    with pytest.raises(InputError, match=r"no route.*PCAGRADE_BASE_IMAGE"), Worker(confined="container"):
        pass
