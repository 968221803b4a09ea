"""Inside nbgrader: our assignments are graded by our sandbox, and every other one as before."""

import atexit
import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader import preprocessors as stock
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, autograde
from nbgrader.utils import rmtree
from traitlets.config.loader import LazyConfigValue
from traitlets.utils.importstring import import_item

from pcagrade.adapters.nbgrader_cells import explained, for_the_gradebook, marked, rebuilt
from pcagrade.adapters.nbgrader_gradebook import (
    ExportWithoutFalseZeros,
    gradebook_at,
    is_late,
    manual_marks,
    save_grades,
)
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.plain import printable
from pcagrade.release.stored import Release
from pcagrade.sandbox import Confined, Worker
from pcagrade.workflow.opening import open_ledger, open_release
from pcagrade.workflow.single import grade_with

Resources = dict[str, Any]


class _Ours:
    """The assignments that were exported into one nbgrader course."""

    def __init__(self, private: Path, confined: Confined) -> None:
        self.private, self.confined = private.resolve(), confined

    def __deepcopy__(self, memo: object) -> "_Ours":
        return self

    def has(self, name: str) -> bool:
        return (self.private / name / "course.toml").exists()

    def release(self, resources: Resources) -> Release | None:
        name = resources["nbgrader"]["assignment"]
        if resources["nbgrader"]["notebook"] != name or not self.has(name):
            return None
        course = Course(self.private / name)
        files = (course.release_file(name), course.assignment_file(name))
        return _release(course.root, name, max(file.stat().st_mtime_ns for file in files))


@cache
def _release(root: Path, name: str, _version: int) -> Release:
    """The version is part of the key because formgrader's server outlives an export."""
    return open_release(Course(root), name)


@cache
def _worker(confined: Confined, private: tuple[Path, ...]) -> Worker:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(Worker(confined=confined, private=private))


def configure(config: Any, private: str | os.PathLike[str], confined: Confined = True) -> None:
    """Call this last in nbgrader_config.py, so that it builds on the course's own settings."""
    ours = _Ours(Path(private), confined)
    sanitize = _configured(config, Autograde, "sanitize_preprocessors")
    grading = _configured(config, Autograde, "autograde_preprocessors")
    if any(hasattr(step, "stock_step") for step in grading):
        return
    if not any(issubclass(step, stock.Execute) for step in grading):
        raise InputError(
            "nbgrader_config.py: autograde_preprocessors has no Execute for pcagrade to stand in for."
        )
    config.Autograde.sanitize_preprocessors = [_for_ours(stock.NbGraderPreprocessor, ours, _rebuild)]
    config.Autograde.sanitize_preprocessors += _adapted(sanitize, ours)
    config.Autograde.autograde_preprocessors = _adapted(grading, ours)
    # It opens the gradebook five times for each student, which takes longer than grading them.
    vars(autograde).update(Gradebook=gradebook_at)
    generating = _configured(config, GenerateAssignment, "preprocessors")
    # Our starters hold no solution to clear, and `return ...` has to survive.
    actions = {stock.ClearSolutions: None, stock.SaveCells: _save_cells}
    config.GenerateAssignment.preprocessors = [
        next(
            (_for_ours(step, ours, action) for kind, action in actions.items() if issubclass(step, kind)),
            step,
        )
        for step in generating
    ]
    config.GenerateFeedback.preprocessors = [
        _for_ours(stock.NbGraderPreprocessor, ours, _explain),
        *_configured(config, GenerateFeedback, "preprocessors"),
    ]
    if "plugin_class" not in config.ExportApp:
        config.ExportApp.plugin_class = type(
            "CsvExportPlugin", (ExportWithoutFalseZeros,), {"is_ours": ours.has}
        )


def _adapted(steps: Sequence[Any], ours: _Ours) -> list[type]:
    # The rebuild does the work of these, and some would fail on a duplicated or stripped cell.
    actions: dict[type, Any] = dict.fromkeys(
        (
            stock.ClearOutput,
            stock.DeduplicateIds,
            stock.OverwriteKernelspec,
            stock.OverwriteCells,
            stock.CheckCellMetadata,
        )
    )
    actions |= {stock.SaveAutoGrades: _save, stock.AssignLatePenalties: _penalise}
    actions |= {step: _grade for step in steps if issubclass(step, stock.Execute)}
    return [_for_ours(step, ours, actions[step]) if step in actions else step for step in steps]


def _configured(config: Any, converter: Any, trait: str) -> Sequence[Any]:
    default = list(getattr(converter, trait).default())
    steps = config[converter.__name__].get(trait, default)
    steps = steps.get_value(default) if isinstance(steps, LazyConfigValue) else steps
    classes = (import_item(step) if isinstance(step, str) else step for step in steps)
    return [step if isinstance(step, type) else type(step) for step in classes]


def _for_ours(step: Any, ours: _Ours, action: Any) -> type:
    """A preprocessor that acts as `step` on other assignments, and does `action`, if any, on ours."""

    def preprocess(self: Any, notebook: Any, resources: Resources, *rest: Any) -> tuple[Any, Resources]:
        release = ours.release(resources)
        if self.parent is not None and "optimistic_validation" not in self.config.Exporter:
            # Ours are validated once, at the end, and not after each step.
            self.parent.optimistic_validation = release is not None
        if release is not None:
            return (action(self, ours, release, notebook, resources) if action else notebook), resources
        if step is stock.NbGraderPreprocessor:
            return notebook, resources
        return step.preprocess(self, notebook, resources, *rest)  # type: ignore[no-any-return]

    return type(step.__name__, (step,), {"preprocess": preprocess, "stock_step": step})


def _save_cells(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    step.stock_step.preprocess(step, for_the_gradebook(notebook, release), resources)
    return notebook


def _rebuild(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    return rebuilt(notebook, release)


def _grade(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    """Grades the files as they were handed in, so that the marks are those of `pcagrade grade`."""
    student, folders = resources["nbgrader"]["student"], step.parent.parent.coursedir
    submitted = Path(folders.format_path(folders.submitted_directory, student, release.assignment.name))
    try:
        worker = _worker(ours.confined, (Path(folders.root).resolve(), ours.private))
    except InputError as error:
        # After an exception, nbgrader would fail each student in turn. And it skips a folder that exists.
        if folders.notebook_id == "*":
            rmtree(folders.format_path(folders.autograded_directory, student, release.assignment.name))
        raise SystemExit(f"pcagrade: {error}") from None
    ledger = open_ledger(Course(ours.private / release.assignment.name), release)
    result = grade_with(worker, release, ledger, student, submitted)
    if result.unreadable:
        # Stray copies beside it cannot make the work ambiguous: nbgrader's is the notebook of this name.
        result = grade_with(worker, release, ledger, student, submitted / f"{result.assignment}.ipynb")
    result.raise_if_grader_failed()
    for message in dict.fromkeys(part.message for part in result.parts if part.is_held):
        step.log.warning("%s is held, to be marked in formgrader: %s", student, printable(message))
    return marked(notebook, release, result)


def _explain(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    return explained(notebook, release, manual_marks(resources["nbgrader"]))


def _save(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    save_grades(notebook, resources["nbgrader"])
    return notebook


def _penalise(step: Any, ours: _Ours, release: Release, notebook: Any, resources: Resources) -> Any:
    if is_late(resources["nbgrader"]):
        step.stock_step.preprocess(step, notebook, resources)
    return notebook
