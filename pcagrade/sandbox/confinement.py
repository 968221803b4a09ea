"""Chooses how children are confined, and confines them. The bindings are imported only when used."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pcagrade.errors import GraderError
from pcagrade.sandbox import jail, readable, threads
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import MEGABYTE, Limits

UNCONFINED = "none"
DISABLE = "PCAGRADE_DISABLE"

_ON_THE_MACHINE = ("landlock+seccomp", "uid+seccomp")
_IN_A_CONTAINER = ("container+landlock+uid+seccomp", "container+uid+seccomp")
_OPEN_FILES = 64
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Plan:
    """All that a worker is told. It names no student and no course file.

    In a container, which holds nothing to hide behind a `chroot`, children run as `user`.
    """

    confinement: str
    scratch: str
    import_path: Sequence[str]
    readable: Sequence[str]
    user: int


def on_offer(*, contained: bool = False) -> list[str]:
    """The confinements that the machine claims to have, best first, less any named in `DISABLE`."""
    offered = _mechanisms().difference(os.environ.get(DISABLE, "").split(","))
    ways = _IN_A_CONTAINER if contained else _ON_THE_MACHINE
    return [each for each in ways if offered.issuperset(each.removeprefix("container+").split("+"))]


def _mechanisms() -> set[str]:
    offered: set[str] = set()
    if sys.platform == "linux":
        if os.geteuid() == 0:
            offered.add("uid")
        with suppress(ImportError, OSError):
            import seccompy

            seccompy.syscall_nr("read")  # fails on an architecture that the binding does not know
            if seccompy.supported():
                offered.add("seccomp")
        with suppress(ImportError, OSError):
            import landlockpy

            if landlockpy.supported():
                offered.add("landlock")
    return offered


def make_plan(
    confinement: str, scratch: Path, private: Sequence[Path], python: Interpreter, user: int
) -> Plan:
    libraries = python.import_path
    paths = []
    if "landlock" in confinement:
        paths = readable.readable([*libraries, *readable.system_paths(python.base_prefix)], private)
    elif "uid" in confinement and not user:
        jail.build(scratch, readable.readable(libraries, private))
    return Plan(confinement, str(scratch), [*map(str, libraries)], [*map(str, paths)], user)


class Guard:
    """Prepared once in the worker, so that each child has only to step inside."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.is_contained = bool(plan.user)
        if plan.confinement != UNCONFINED:
            threads.install()
        if "landlock" in plan.confinement:
            self._prepare_landlock()
        if "uid" in plan.confinement and not self.is_contained:
            jail.load_system_libraries()
        if "seccomp" in plan.confinement:
            from pcagrade.sandbox.syscalls import build_filter

            self._filter = build_filter()

    def _prepare_landlock(self) -> None:
        from landlockpy import AccessFS, Ruleset, Scope

        read = AccessFS.READ_FILE | AccessFS.READ_DIR
        write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
        arrange = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
        try:
            self._ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
        except OSError:  # Some kernels claim these scopes and refuse them. seccomp bars the same ways.
            self._ruleset = Ruleset()
        self._ruleset.allow_path(self._plan.scratch, read | write | arrange | AccessFS.REFER)
        self._ruleset.allow_path(os.devnull, AccessFS.READ_FILE | write)
        for path in map(Path, self._plan.readable):
            with suppress(FileNotFoundError, PermissionError):
                self._ruleset.allow_path(path, read if path.is_dir() else AccessFS.READ_FILE)
        for path in filter(Path.is_dir, map(Path, self._plan.import_path)):
            self._ruleset.allow_path(path, AccessFS.READ_DIR)

    def enter(self, limits: Limits, parent: int) -> None:
        """Confine this process for good."""
        confinement = self._plan.confinement
        os.chdir(self._plan.scratch)
        _limit_resources(limits)
        if self.is_contained:
            jail.become(self._plan.user)
        elif "uid" in confinement:
            jail.enter(Path(self._plan.scratch))
        if sys.platform == "linux":
            # This comes after the change of user, which would clear it.
            ctypes.pythonapi.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            if os.getppid() != parent:
                raise GraderError("the worker has gone")
        if "landlock" in confinement:
            # Closing matters: rules added through the descriptor would reach later children.
            with self._ruleset:
                self._ruleset.restrict()
        if "seccomp" in confinement:
            self._filter.load()


def _limit_resources(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    ceilings = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: limits.file_mb * MEGABYTE}
    if sys.platform == "linux":
        loaded = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        ceilings[resource.RLIMIT_AS] = loaded + limits.memory_mb * MEGABYTE
        ceilings[resource.RLIMIT_NOFILE] = _OPEN_FILES
        # In a small container, the child is the one to go when memory runs out.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    for kind, ceiling in ceilings.items():
        with suppress(ValueError):  # the limit in force is already lower
            resource.setrlimit(kind, (int(ceiling), int(ceiling)))
