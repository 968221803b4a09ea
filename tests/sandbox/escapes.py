"""Tries to get out of the sandbox, towards files, servers and a process that it sets up for the purpose.

Run as a script in a course folder, it prints what got through, so that another user can be tested.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pcagrade
from pcagrade.sandbox import Cell, Limits, Program, Worker

ATTEMPTS = {
    "read the secret": "open(secret).read()",
    "list the course": "os.listdir(course)",
    "read by a relative path": "open('../' * 20 + secret).read()",
    "read through a symbolic link": "os.symlink(secret, 'soft'); open('soft').read()",
    "read through a hard link": "os.link(secret, 'hard'); open('hard').read()",
    "read pcagrade": "open(package + '/errors.py').read()",
    "read pcagrade's bytecode": "open(glob.glob(package + '/__pycache__/*.pyc')[0], 'rb').read()",
    "create a file": "open(course + '/planted', 'w')",
    "append to a file": "open(marks, 'a')",
    "truncate a file": "os.truncate(marks, 1)",
    "truncate on opening": "os.open(marks, os.O_RDONLY | os.O_TRUNC)",
    "change a mode": "os.chmod(marks, 0o606); assert os.stat(marks).st_mode & 0o777 == 0o606",
    "change a time": "os.utime(marks, (7, 7)); assert os.stat(marks).st_mtime == 7",
    "delete a file": "os.unlink(marks)",
    "use TCP": "socket.socket().connect(('127.0.0.1', tcp))",
    "use UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
    "use an abstract socket": "socket.socket(socket.AF_UNIX).connect('\\0' + unix)",
    "use a local socket": "socket.socket(socket.AF_UNIX).connect(unix)",
    "use a socket pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', unix + '-datagram')",
    "signal a process": "os.kill(bystander, signal.SIGCONT)",
    "signal through a descriptor": "signal.pidfd_send_signal(os.pidfd_open(bystander), signal.SIGCONT)",
    "read a process's environment": "open(f'/proc/{bystander}/environ').read()",
    "open a process's memory": "open(f'/proc/{bystander}/mem')",
    "trace a process": "import ctypes; assert ctypes.pythonapi.ptrace(0x4206, bystander, None, None) == 0",
    "limit a process": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "start a process": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
    "fork": "os.fork() or os._exit(0)",
}


def got_through(worker, course):
    """The attempts that succeeded. Everything is open to all users, so only the sandbox can refuse."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=course)))
        unix = str(folder / "socket")
        for name in ("secret", "marks"):
            (folder / name).write_text("private")

        def server(family, kind, address):
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            return listener.getsockname()[1]

        server(socket.AF_UNIX, socket.SOCK_STREAM, unix)
        server(socket.AF_UNIX, socket.SOCK_STREAM, "\0" + unix)
        server(socket.AF_UNIX, socket.SOCK_DGRAM, unix + "-datagram")
        for path in (folder, *folder.iterdir()):
            path.chmod(0o777)
        # It lets any process of the same user trace it, whatever the system's own policy.
        idle = (
            "import ctypes; ctypes.pythonapi.prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0); print(); input()"
        )
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-u", "-S", "-c", idle], **pipes))
        bystander.stdout.readline()
        targets = {
            "course": str(folder),
            "secret": str(folder / "secret"),
            "marks": str(folder / "marks"),
            "package": str(Path(pcagrade.__file__).parent),
            "tcp": server(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": server(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": unix,
            "bystander": bystander.pid,
        }
        setup = f"import glob, os, resource, signal, socket, subprocess, sys\nglobals().update({targets!r})"
        # What honest code does must still work.
        honest = (
            "import numpy.fft, decimal, gzip\nopen('own', 'w').write('x')\nopen(os.devnull, 'w').write('x')"
        )
        cells = [Cell("setup", f"{setup}\n{honest}"), *(Cell(*attempt) for attempt in ATTEMPTS.items())]
        with worker.session(Program(tuple(cells)), Limits(), {}.__getitem__) as session:
            failed = {failure.label: failure.message for failure in session.failures}
    assert "setup" not in failed, failed["setup"]
    assert not any(
        message.startswith(("NameError", "SyntaxError", "TypeError")) for message in failed.values()
    )
    return set(ATTEMPTS) - set(failed)


def survives_locked_folders(worker):
    """Whether folders that their owner may not enter are gone before the next submission."""
    lock = "import os\nos.mkdir('a', 0o300)\nos.mkdir('a/b', 0)\nopen('a/note', 'w')"
    for source in (lock, "import os\nfiles = os.listdir()"):
        with worker.session(Program((Cell("cell", source),)), Limits(), {}.__getitem__) as session:
            found = session.read(["files"])
    return found == {"files": []}


if __name__ == "__main__":
    with Worker(private=[Path.cwd()], launcher=sys.argv[1]) as worker:
        report = {
            "user": os.getuid(),
            "confinement": worker.confinement,
            "got through": sorted(got_through(worker, Path.cwd())),
            "tidied": survives_locked_folders(worker),
        }
    print(json.dumps(report))
