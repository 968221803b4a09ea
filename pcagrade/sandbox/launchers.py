"""Two ways to start a child. Each gives a socket to it, and a function that ends it."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import IO, Any

from pcagrade.errors import GraderError
from pcagrade.sandbox import readable, server
from pcagrade.sandbox.confinement import Plan

LOG_FILE = "worker.log"
START_SECONDS = 600

_BOOT = """\
import os, sys
package, libraries, *arguments = sys.argv[1:]
sys.path[:] = [package, *libraries.split(os.pathsep)]
import pcagrade
del sys.path[0]
from pcagrade.sandbox.server import main
main(*arguments)
"""
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT", "WINDIR")
_ONE_THREAD = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "BLIS_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
_SETTINGS = {
    **{f"{library}_THREADS": "1" for library in _ONE_THREAD},
    "JOBLIB_MULTIPROCESSING": "0",
    "LANG": "C.UTF-8",
    "LOKY_MAX_CPU_COUNT": "1",
    "MALLOC_ARENA_MAX": "1",
    # As high as glibc would raise them in time. Until then, each large array would cost fresh pages.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "PATH": os.defpath,
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


@dataclass(frozen=True)
class Launched:
    """`end` kills the child, waits for it and gives its exit status."""

    connection: socket.socket
    end: Callable[[], int]


class Launcher:
    """Spawns a fresh interpreter for each child, on any system."""

    def __init__(self, folder: Path, plan: Plan, executable: str) -> None:
        self._executable = executable
        self._folder = folder
        self._plan = plan

    def launch(self, tiers: list[int]) -> Launched:
        process = self._python("spawn", tiers, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # Windows cannot wait on a pipe with a time limit, so threads carry the bytes to a socket.
        ours, theirs = socket.socketpair()
        pumps = [
            Thread(target=_pump_in, args=(theirs, process.stdin), daemon=True),
            Thread(target=_pump_out, args=(process.stdout, theirs), daemon=True),
        ]
        for pump in pumps:
            pump.start()

        def end() -> int:
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            for pump in pumps:
                pump.join(timeout=1)
            theirs.close()
            return process.wait()

        return Launched(ours, end)

    def close(self) -> None:
        """Stop whatever is kept warm."""

    def failure(self, what: str) -> GraderError:
        log = (self._folder / LOG_FILE).read_text("utf-8", "replace").strip().splitlines()
        return GraderError(f"the sandbox {what}" + (f": {log[-1]}" if log else ""))

    def _python(self, launcher: str, numbers: list[int], **streams: Any) -> subprocess.Popen[bytes]:
        folder = str(self._folder)
        places = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR"), folder)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        paths = [str(readable.PACKAGE.parent), os.pathsep.join(self._plan.import_path), folder]
        with (self._folder / LOG_FILE).open("ab") as log:
            return subprocess.Popen(
                [
                    self._executable,
                    "-S",
                    "-P",
                    "-c",
                    _BOOT,
                    *paths,
                    launcher,
                    *map(str, [os.getpid(), *numbers]),
                ],
                env=_SETTINGS | places | inherited,
                cwd=folder,
                stderr=log,
                start_new_session=True,
                **streams,
            )


class ForkLauncher(Launcher):
    """Forks each child from a warm worker. Each tier of libraries is a worker forked from the tier below."""

    def __init__(self, folder: Path, plan: Plan, executable: str) -> None:
        super().__init__(folder, plan, executable)
        self._start()

    def launch(self, tiers: list[int]) -> Launched:
        if not self._controls:
            self._start()
        while len(self._controls) <= max(tiers):
            self._controls.append(self._fork(self._controls[-1], server.FORK_TIER))
        control = self._controls[max(tiers)]
        return Launched(self._fork(control, server.FORK_CHILD), lambda: self._order(control, server.REAP, []))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        while self._controls:
            self._controls.pop().close()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            passed = [theirs.fileno()]
            null = subprocess.DEVNULL
            self._process = self._python("fork", passed, pass_fds=passed, stdin=null, stdout=null)
        self._controls = [ours]

    def _fork(self, control: socket.socket, order: bytes) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                self._order(control, order, [theirs.fileno()])
            except BaseException:
                ours.close()
                raise
        return ours

    def _order(self, control: socket.socket, order: bytes, descriptors: list[int]) -> int:
        reply = b""
        try:
            with suppress(OSError):
                control.settimeout(START_SECONDS)
                socket.send_fds(control, [order], descriptors) if descriptors else control.send(order)
                reply = control.recv(server.NUMBER.size)
        finally:
            # After an interrupt too, since a late reply would answer the next order.
            if not reply:
                self.close()
        if not reply:
            raise self.failure("lost its worker")
        return int(server.NUMBER.unpack(reply)[0])


def _pump_in(source: socket.socket, pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while chunk := source.recv(1 << 16):
            pipe.write(chunk)
            pipe.flush()


def _pump_out(pipe: IO[bytes], target: socket.socket) -> None:
    with suppress(OSError), pipe:
        while chunk := os.read(pipe.fileno(), 1 << 16):
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)
