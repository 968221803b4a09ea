"""What runs in a fresh interpreter: a worker that forks children, or one spawned child."""

from __future__ import annotations

import gc
import json
import os
import shutil
import signal
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from pcagrade.sandbox import preload, standins
from pcagrade.sandbox.child import Channel, Kernel
from pcagrade.sandbox.confinement import Guard, Plan
from pcagrade.sandbox.records import Limits

PLAN_FILE = "plan.json"
NUMBER = struct.Struct("<i")
FORK_CHILD, FORK_TIER, REAP = b"c", b"t", b"r"


def main(folder: str, launcher: str, parent: str, *numbers: str) -> None:
    plan = Plan(**json.loads(Path(folder, PLAN_FILE).read_bytes()))
    guard = Guard(plan)
    standins.hide_our_modules()
    if launcher == "fork":
        _serve_forks(socket.socket(fileno=int(numbers[0])), guard, 0)
        # A living grader kills this process before it hangs up, so nobody else is left to tidy up.
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
    channel = Channel(os.dup(0), os.dup(1))
    _silence(0, 1)
    for tier in numbers:
        preload.load(int(tier))
    if sys.platform != "linux":
        threading.Thread(target=_exit_after, args=(int(parent),), daemon=True).start()
    _be_child(channel, guard, int(parent))


def _serve_forks(control: socket.socket, guard: Guard, tier: int) -> None:
    """Obey one-byte orders, each answered with a number, until the grader hangs up."""
    preload.load(tier)
    gc.freeze()  # or each child's collector would copy every page
    worker = os.getpid()
    child = 0
    with suppress(ConnectionError):
        while True:
            order, descriptors, _, _ = socket.recv_fds(control, 1, 1)
            if not order:
                break
            if order == REAP:
                reply, child = _reap(child), 0
            elif reply := os.fork():
                os.close(descriptors[0])
                child = reply if order == FORK_CHILD else child
            else:
                control.close()
                os.setsid()
                if order == FORK_CHILD:
                    _be_child(Channel(descriptors[0], descriptors[0]), guard, worker)
                _serve_forks(socket.socket(fileno=descriptors[0]), guard, tier + 1)
                os._exit(0)
            control.sendall(NUMBER.pack(reply))
    if child:
        _reap(child)


def _reap(child: int) -> int:
    os.kill(child, signal.SIGKILL)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _be_child(channel: Channel, guard: Guard, parent: int) -> NoReturn:
    try:
        try:
            limits = Limits(*channel.receive())
            _silence(2)
            guard.enter(limits, parent)
            kernel = Kernel(channel, limits)
        except Exception as error:
            channel.send("broken", f"{type(error).__name__}: {error}")
        else:
            channel.send("ready", os.getpid(), time.process_time())
            channel.is_relayed = guard.is_contained
            kernel.serve()
    finally:
        os._exit(1)


def _silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)


def _exit_after(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
