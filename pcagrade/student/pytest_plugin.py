"""`pytest --pcagrade=FILE`: one test item for each part.

pytest loads this module in every run, so it imports the rest only when it is asked to grade.
"""

from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import pcagrade
from pcagrade.errors import GraderError, InputError

if TYPE_CHECKING:
    from pcagrade.grading.result import PartResult, Result

_REAL_GRADE = ("course", "assignment", "student")
_MAY_NAME_A_STUDENTS_FILE = ("--pcagrade", "--pcagrade-assignment", "--pcagrade-student")
_WARNINGS = pytest.StashKey[list[str]]()
_RESULT = pytest.StashKey["Result"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pcagrade")
    group.addoption("--pcagrade", metavar="FILE", type=Path, help="check a notebook or script, part by part")
    group.addoption("--pcagrade-course", metavar="DIR", help="give the real grade, from this course folder")
    group.addoption("--pcagrade-assignment", metavar="NAME", help="the assignment to grade")
    group.addoption("--pcagrade-student", metavar="ID", help="whose variant to mark on")
    group.addoption("--pcagrade-unconfined", action="store_true", help="run the code with your own rights")
    group.addoption("--pcagrade-container", action="store_true", help="grade in Docker or Podman")


def _is_asked(config: pytest.Config) -> bool:
    return bool(config.option.pcagrade or config.option.pcagrade_course or config.option.pcagrade_assignment)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    if early_config.known_args_namespace.pcagrade_course:
        # A conftest.py among a student's files would run in this process, beside the keys.
        early_config.known_args_namespace.noconftest = True
        # pytest looks for its settings beside each argument that names a file, before it knows our options.
        for option, value in pairwise(args):
            if option in _MAY_NAME_A_STUDENTS_FILE and Path(value).exists():
                raise pytest.UsageError(
                    f"With a space after {option}, pytest takes its settings and plugins from {value}, which "
                    f"may be a student's. Write {option}={value}."
                )


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(config: pytest.Config) -> bool | None:
    """Other tests run as well only if they are named on the command line."""
    return True if _is_asked(config) and config.args_source is not pytest.Config.ArgsSource.ARGS else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    if _is_asked(config):
        file = config.option.pcagrade
        try:
            result = config.stash[_RESULT] = _result(file, config)
        except (InputError, GraderError) as error:
            pytest.exit(str(error), returncode=2 if isinstance(error, InputError) else 1)
        file = file or Path(result.file or result.student)
        parent = PaperFile.from_parent(session, path=file.resolve(), nodeid=file.name, result=result)
        items.extend(session.genitems(parent))


def _result(file: Path | None, config: pytest.Config) -> "Result":
    course, assignment, student = (config.getoption(f"pcagrade_{name}") for name in _REAL_GRADE)
    if file and course is None and assignment is None:
        from pcagrade.student.selfcheck import self_check

        checked = self_check(file, student)
        config.stash[_WARNINGS] = checked.warnings
        return checked.result
    if None in (course, assignment, student):
        raise InputError(
            f"The real grade needs all of {', '.join(f'--pcagrade-{name}' for name in _REAL_GRADE)}."
        )
    if not find_spec("pcagrade.workflow"):
        raise InputError("This is the student edition, which cannot grade. Give only --pcagrade=FILE.")
    from pcagrade.sandbox.records import confined_as

    confined = confined_as(config.option.pcagrade_unconfined, config.option.pcagrade_container)
    result: Result = pcagrade.grade(
        file, course=course, assignment=assignment, student=student, confined=confined
    )
    return result


class PaperFile(pytest.File):
    def __init__(self, *, result: "Result", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.result = result

    def collect(self) -> list[pytest.Item]:
        return [PartItem.from_parent(self, name=part.id, part=part) for part in self.result.parts]


class PartItem(pytest.Item):
    def __init__(self, *, part: "PartResult", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.part = part
        self.user_properties.append(("status", str(part.status)))
        if self.config.option.pcagrade_course and part.is_final:
            self.user_properties += [("points", part.points), ("max_points", part.max_points)]

    def setup(self) -> None:
        # Failing here makes it an error, not a failure of the student's.
        if self.part.status == "grader_error":
            pytest.fail(self._explanation(), pytrace=False)

    def runtest(self) -> None:
        if self.part.status in ("unchecked", "manual", "held", "void"):
            pytest.skip(self._explanation())
        if self.part.status != "correct":
            pytest.fail(self._explanation(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _explanation(self) -> str:
        from pcagrade.feedback.text import explanation

        return f"{self.part.status}: {explanation(self.part)}"


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter", config: pytest.Config) -> None:
    result = config.stash.get(_RESULT, None)
    if result is None:
        return
    from pcagrade.feedback.text import check_summary, warning_text

    if warnings := config.stash.get(_WARNINGS, None):
        terminalreporter.write_line(warning_text(warnings))
    score = f"Score{'' if result.is_final else ' so far'}: {result.provisional:g} / {result.max_score:g}"
    if result.score is None:
        score = f"No score yet: {'some parts are held' if result.is_held else 'the grader failed'}."
    terminalreporter.write_line(score if config.option.pcagrade_course else check_summary(result.parts))
