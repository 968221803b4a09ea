"""Which files a child may read: Python and its libraries, and none of pcagrade or the course."""

from __future__ import annotations

import platform
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcagrade.errors import InputError

PACKAGE = Path(__file__).resolve().parent.parent

_LIBRARY_FOLDER = re.compile(r"(site|dist)-packages|lib-dynload|DLLs|python\d+\.zip")
_SHARED_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_DATA = (
    *("/dev/random", "/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max"),
    *("/sys/fs/cgroup/cpu", "/usr/share/fonts", "/usr/share/matplotlib", "/usr/share/zoneinfo"),
)


@dataclass(frozen=True)
class Interpreter:
    """A Python to run submissions in: by default, this one."""

    executable: str = sys.executable
    base_prefix: str = sys.base_prefix
    version: str = platform.python_version()
    path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))

    @property
    def minor(self) -> str:
        return ".".join(self.version.split(".")[:2])

    def names(self) -> list[str]:
        """Its built-in modules, and all that lies in the folders of its `import_path`, in their order."""
        folders = filter(Path.is_dir, self.import_path)
        return [*sys.builtin_module_names, *(entry.name for folder in folders for entry in folder.iterdir())]

    @property
    def import_path(self) -> list[Path]:
        """Its `sys.path`, less working folders and checkouts."""
        entries = dict.fromkeys(Path(entry).resolve() for entry in self.path if entry)
        return [entry for entry in entries if entry.exists() and _holds_libraries(entry)]


def _holds_libraries(folder: Path) -> bool:
    if _LIBRARY_FOLDER.fullmatch(folder.name) or (folder / "os.py").exists():
        return True
    return any(folder.glob("*.dist-info")) and not (folder / "pyproject.toml").exists()


def system_paths(base_prefix: str) -> list[Path]:
    paths = map(Path, (*_SHARED_LIBRARIES, f"{base_prefix}/lib", *_SYSTEM_DATA))
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def readable(roots: Sequence[Path], private: Iterable[Path]) -> list[Path]:
    """Files and whole folders that cover `roots` except for what is private or pcagrade's.

    A root inside a private folder, such as a course's own virtual environment, stays readable.
    """
    hidden = {path.resolve() for path in private}
    if clash := hidden.intersection(roots):
        raise InputError(
            f"{clash.pop()}: Python's libraries are here, so it cannot be private. Use another folder"
        )
    hidden.update((PACKAGE, PACKAGE.parent))
    for root in roots:
        for pattern in ("pcagrade*", "*-packages", "python*/*-packages"):
            hidden.update(path.resolve() for path in root.glob(pattern))
    hidden.difference_update(roots)
    above_hidden = {parent for path in hidden for parent in path.parents}

    def cover(path: Path) -> Iterator[Path]:
        if path not in above_hidden:
            yield path
            return
        for entry in sorted(path.iterdir()):
            if entry.is_symlink():
                target = entry.resolve()
                if (
                    target.exists()
                    and target not in above_hidden
                    and hidden.isdisjoint((target, *target.parents))
                ):
                    yield entry
            elif entry not in hidden:
                yield from cover(entry)

    return list(dict.fromkeys(path for root in roots for path in cover(root)))
