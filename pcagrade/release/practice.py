"""Releasing exercises for practice, which hands their solutions to the class."""

from collections.abc import Sequence

from pcagrade.course.assignment import Assignment, single_exercise
from pcagrade.course.folder import Course
from pcagrade.course.kit import practice_kit
from pcagrade.course.library import Library, private_path
from pcagrade.errors import InputError
from pcagrade.files import reading
from pcagrade.release.notebooks import HandoutCell, as_notebook, install_cell
from pcagrade.release.wheel import STUDENT_WHEEL

PRACTICE_KIT = "practice.kit"

_EXPERIMENTS = {
    "sweep_direction": (
        "## The best direction\n\nTurn a line through a cloud, and watch the variance along it."
    ),
    "raise_noise": "## The fading elbow\n\nAdd noise to low-rank data, and watch its scree plot.",
    "move_signal": (
        "## Where the label lies\n\nMove the class signal down the spectrum, and watch the accuracy."
    ),
}


def refuse_giveaways(course: Course, assignment: Assignment) -> None:
    """Practice and graded parts must not meet, in this release or against an earlier one."""
    others = [name for name in course.released_names() if course.assignment_file(name).exists()]
    graded = [assignment, *(course.assignment(name) for name in others if name != assignment.name)]
    handed_out = []
    for name in course.released_names():
        with reading(course.release_file(name)) as stored:
            handed_out += stored["practice"]
    for name in dict.fromkeys([*assignment.settings.practice, *handed_out]):
        practised = single_exercise(name, course.library)
        # An earlier release's practice matters only to the assignment that is being released now.
        for other in graded if name not in handed_out else [assignment]:
            shared = sorted(practised.answers.keys() & other.parts.keys())
            shared += sorted(_private_files(practised) & _private_files(other))
            if shared and not other.settings.show_solutions:
                when = "was released" if name in handed_out else "cannot be released"
                raise InputError(
                    f"assignments/{assignment.name}.toml: {name!r} {when} for practice, and its "
                    "solution gives "
                    f"away {shared[0]!r}, which {other.name} grades. Use other exercises, or set "
                    f"show_solutions = true in {other.name} once it is over."
                )


def _private_files(assignment: Assignment) -> set[str]:
    files = assignment.library.with_imports(*map(private_path, assignment.exercises))
    return {
        file
        for file in files
        if file.startswith("solutions/") and not hasattr(assignment.library.module(file), "GIVES_AWAY")
    }


def files(library: Library, names: Sequence[str], url: str | None) -> dict[str, str | bytes]:
    """The practice notebook, whose experiments need no solutions, and the kit of any practice exercises."""
    cells = [
        HandoutCell("text", "# Practice\n\nNothing here is handed in or marked."),
        install_cell(STUDENT_WHEEL, url),
        HandoutCell("setup", "import numpy as np\n\nfrom pcagrade.student import experiments, practice"),
    ]
    for name, description in _EXPERIMENTS.items():
        cells += [HandoutCell("text", description), HandoutCell("show", f"experiments.{name}()")]
    for name in names:
        exercise = library.exercise(name)
        arguments = f'"{name}"' + (f", url={url!r}" if url else "")
        cells += [
            HandoutCell("text", f"## {exercise.title}\n\nRun the next cell again for new numbers."),
            HandoutCell("show", f"work = practice.draw({arguments})\nwork.show()"),
            HandoutCell("answer", "\n\n".join(part.starter for part in exercise.parts if part.starter)),
            HandoutCell("check", "work.check()"),
            HandoutCell("show", "# work.solution()"),
        ]
    notebook: dict[str, str | bytes] = {"practice.ipynb": as_notebook(cells)}
    return notebook | ({PRACTICE_KIT: practice_kit(library, names)} if names else {})
