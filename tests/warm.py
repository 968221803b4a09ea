"""Runs an installed program in a fork of a Python that has done its imports already.

The command is still a process of its own, with its own arguments, folder, streams and exit status.
"""

import atexit
import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from itertools import cycle
from pathlib import Path

from pcagrade.course.library import grader_digest, package_files
from pcagrade.decoding import decode
from pcagrade.feedback.markup import markdown, template
from tests.suites import drawn_once

BIN = Path(sys.executable).parent
LIBRARIES = {
    "pcagrade": ["filelock", "hypothesis.strategies", "rich.progress", "tomlkit"],
    "nbgrader": ["nbgrader.apps.nbgraderapp"],
}
_NOT_LOADED = ("__main__", "desk/", "adapters/nbgrader", "student/pytest", "autograder/")
_STREAMS = ("in", "out", "err")


def run_warm(command, cwd, environment, input=""):
    parent = next(_parents(command[0]))
    with tempfile.TemporaryDirectory() as folder:
        stdin, *outputs = (Path(folder, name) for name in _STREAMS)
        stdin.write_text(input, "utf-8")
        print(
            json.dumps([command, str(Path(cwd).resolve()), environment, folder]),
            file=parent.stdin,
            flush=True,
        )
        status = int(parent.stdout.readline())
        return subprocess.CompletedProcess(command, status, *(path.read_text("utf-8") for path in outputs))


@cache
def _parents(program):
    """Two take turns at our commands, so that output which depends on the hash seed still shows."""
    return cycle(_parent(program) for _ in range(2 if program == "pcagrade" else 1))


def _parent(program):
    command = [sys.executable, "-X", "utf8", "-m", __name__, program]
    parent = subprocess.Popen(
        command,
        cwd=Path(__file__).parents[1],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    atexit.register(parent.communicate)
    return parent


def _warm_up(program):
    """What every command would do alike."""
    ours = (path for path in package_files() if path.endswith(".py") and not path.startswith(_NOT_LOADED))
    for path in ours:
        import_module(f"pcagrade.{path[:-3].replace('/', '.')}".removesuffix(".__init__"))
    for name in LIBRARIES[program]:
        import_module(name)
    grader_digest()
    decode("σ".encode())
    markdown("$x$")
    template("feedback.html")


def _serve(program):
    _warm_up(program)
    drawn_once().start()
    sys.path[0] = str(BIN)
    gc.freeze()
    while order := sys.stdin.readline():
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            return _become(*json.loads(order))
    return None


def _become(command, cwd, environment, folder):
    for number, name in enumerate(_STREAMS):
        with Path(folder, name).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    runpy.run_path(str(BIN / command[0]), run_name="__main__")


if __name__ == "__main__":
    _serve(sys.argv[1])
