"""Settings under which the tests use real Podman, on the base image that `.ci/tools` makes.

Run as a module, it builds the sandbox's image ahead of them.
"""

import os
import shutil
import subprocess

from pcagrade.sandbox import Worker

PODMAN = {
    "PCAGRADE_ENGINE": "podman",
    "PCAGRADE_BASE_IMAGE": "localhost/pcagrade-test-base:{python}",
    # The tools that only developers install would treble the image.
    "PCAGRADE_IMAGE_LIBRARIES": "numpy",
}
# Other tests must not reach whatever engine or registry the developer has.
NO_ENGINE = {"PCAGRADE_ENGINE": "no-engine"}
_AS_ON_A_LAPTOP = """
import multiprocessing, os, select, signal, socket, sys
sys.modules.update(landlockpy=None, seccompy=None)
spawn = multiprocessing.get_context("spawn")
multiprocessing.get_context = lambda method=None: spawn
del os.fork, os.killpg, os.chroot, select.select, signal.strsignal, socket.send_fds, socket.socketpair
"""


def podman(*arguments):
    return subprocess.run(["podman", *arguments], check=True, capture_output=True, text=True).stdout


def engine_that(script, folder, name="podman"):
    """A program that stands where the engine's client would."""
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return {"PCAGRADE_ENGINE": str(folder / name)}


def watched(folder):
    """Settings under which `started(folder)` can tell this test's containers from others'."""
    script = f'echo "$@" >> "{folder}/commands"\nexec "{shutil.which("podman")}" "$@"'
    return PODMAN | engine_that(script, folder)


def started(folder):
    words = (folder / "commands").read_text().split()
    return [word.removeprefix("--name=") for word in words if word.startswith("--name=")]


def exists(container):
    return container in podman("ps", "--all", "--format", "{{.Names}}").split()


def laptop(folder):
    """Takes from Python much that macOS or Windows lacks, and Landlock from the container's kernel."""
    (folder / "sitecustomize.py").write_text(_AS_ON_A_LAPTOP)
    return watched(folder) | {"PYTHONPATH": str(folder), "PCAGRADE_DISABLE": "landlock"}


if __name__ == "__main__":
    os.environ.update(PODMAN)
    with Worker(confined="container"):
        pass
