"""Shows that a confinement holds, by trying its walls on a file and a loopback socket of our own."""

from __future__ import annotations

import socket
from collections.abc import Callable
from pathlib import Path

from pcagrade.sandbox.records import Cell, Program
from pcagrade.sandbox.session import Session

_NEEDED = "read Python's libraries"


def breach(run: Callable[[Program], Session], folder: Path) -> str | None:
    """What is wrong with the confinement that `run` gives, if anything. `folder` lies outside it."""
    private = folder / "private"
    private.write_text("for the probe", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            _NEEDED: "import numpy, os, socket, tempfile; open(os.__file__); open(numpy.__file__)",
            "read a private file": f"open({str(private)!r})",
            "read pcagrade's own files": f"open({__file__!r})",
            "write outside its folder": f"open({str(folder / 'written')!r}, 'w')",
            "write in the temporary folder": f"os.rmdir(tempfile.mkdtemp(dir={str(folder.parent)!r}))",
            "reach the network": f"socket.socket().connect({server.getsockname()!r})",
            "start a process": "os.fork() or os._exit(0)",
            "signal another process": "os.kill(os.getppid(), 0)",
        }
        with run(Program(tuple(Cell(*attempt) for attempt in attempts.items()))) as session:
            refused = {failure.label for failure in session.failures}
    if _NEEDED in refused:
        return f"confined code cannot {_NEEDED}; are they installed as symbolic links?"
    return next((f"confined code can {way}" for way in attempts if way not in {_NEEDED, *refused}), None)
