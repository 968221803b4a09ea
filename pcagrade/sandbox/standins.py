"""What a notebook expects to find around it: `pcagrade`, Colab, a keyboard and a screen."""

from __future__ import annotations

import builtins
import io
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType, SimpleNamespace
from typing import Any

from pcagrade import __version__
from pcagrade.plain import PUBLIC_CASES
from pcagrade.sandbox.shell import Shell

_BLANK_LINES_TYPED = 100  # then the input ends, and so does a loop that waits for a proper reply


def _nothing(*arguments: object, **options: object) -> None:
    return None


class _Given:
    """Each exercise's values, fetched on first use."""

    def __init__(self, fetch: Callable[[str], Any], fetched: dict[str, Any]) -> None:
        self._fetch = fetch
        self._fetched = fetched

    def __getitem__(self, name: str) -> Any:
        if name not in self._fetched:
            self._fetched[name] = self._fetch(name)
        return self._fetched[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]


def hide_our_modules() -> None:
    for name in [name for name in sys.modules if name.startswith("pcagrade.")]:
        del sys.modules[name]


def install_pcagrade(fetch: Callable[[str], Any], note_id: Callable[[str], None]) -> None:
    def start(assignment: object = None, student: object = None, *more: object, **options: object) -> object:
        if student is not None and student is not Ellipsis:
            note_id(str(student))
        calls = {"show": _nothing, "check": _nothing, "cases": lambda part: fetch(PUBLIC_CASES)[part]}
        return SimpleNamespace(assignment=assignment, student=student, given=_Given(fetch, {}), **calls)

    _module("pcagrade", start=start, require=_nothing, __version__=__version__)


def install_notebook(shell: Shell) -> None:
    vars(builtins).update(
        get_ipython=lambda: shell, display=_nothing, help=_nothing, exit=sys.exit, quit=sys.exit
    )
    sys.stdin = io.StringIO("\n" * _BLANK_LINES_TYPED)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot).update(show=close_figures, pause=_nothing)
    if "IPython" in sys.modules:
        # Only for the student's code: libraries that find a shell expect the whole of one.
        vars(sys.modules["IPython"]).update(
            get_ipython=lambda: shell if sys._getframe(1).f_globals is shell.user_ns else None
        )


def install_colab() -> None:
    tools: dict[str, dict[str, object]] = {
        "auth": {"authenticate_user": _nothing},
        "drive": {"mount": _nothing, "flush_and_unmount": _nothing},
        "files": {"upload": dict, "download": _nothing},
        "output": {"clear": _nothing, "enable_custom_widget_manager": _nothing},
        "userdata": {"get": _nothing},
    }
    modules = {name: _module(f"google.colab.{name}", **members) for name, members in tools.items()}
    # Other libraries share the `google` namespace.
    others = PathFinder.find_spec("google")
    path = list(others.submodule_search_locations or ()) if others else []
    _module("google", __path__=path, colab=_module("google.colab", __path__=[], **modules))


def close_figures(*arguments: object, **options: object) -> None:
    """What showing figures in a notebook comes to, when nobody looks."""
    if close := getattr(sys.modules.get("matplotlib.pyplot"), "close", None):
        close("all")


def _module(name: str, **members: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __spec__=ModuleSpec(name, None))
    return module
