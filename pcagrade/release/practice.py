"""Releasing exercises for practice, which hands their solutions to the class."""

import json
from collections.abc import Sequence

from pcagrade.course.assignment import Assignment, single_exercise
from pcagrade.course.folder import Course
from pcagrade.course.kit import PRACTICE_KIT
from pcagrade.course.library import Library
from pcagrade.course.stored import DamagedRecord
from pcagrade.errors import InputError
from pcagrade.release.kits import practice_kit, private_files
from pcagrade.release.notebooks import HandoutCell, as_notebook, install_cell
from pcagrade.release.wheel import STUDENT_WHEEL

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
        try:
            handed_out += json.loads(course.release_file(name).read_bytes())["practice"]
        except (ValueError, TypeError, LookupError) as error:
            raise DamagedRecord(f"{course.release_file(name)} is damaged. Restore it from a copy.") from error
    for name in dict.fromkeys([*assignment.settings.practice, *handed_out]):
        practised = single_exercise(name, course.library)
        # An earlier release's practice matters only to the assignment that is being released now.
        for other in graded if name not in handed_out else [assignment]:
            shared = _given_away(practised, other)
            if shared and not other.settings.show_solutions:
                when = "was released" if name in handed_out else "cannot be released"
                raise InputError(
                    f"assignments/{assignment.name}.toml: {name!r} {when} for practice, and its "
                    f"solution gives away {shared[0]!r}, which {other.name} grades. Use other exercises, or "
                    f"set show_solutions = true in {other.name} once it is over."
                )


def _given_away(practised: Assignment, graded: Assignment) -> list[str]:
    """A file that both use gives itself away, unless its `GIVES_AWAY` lists the parts that it answers."""
    library, found = practised.library, sorted(practised.answers.keys() & graded.parts.keys())
    graded_files = private_files(library, graded.exercises)
    for path in private_files(library, practised.exercises):
        answered = getattr(library.module(path), "GIVES_AWAY", None)
        found += (
            [path] * (path in graded_files)
            if answered is None
            else [p for p in answered if p in graded.parts]
        )
    return found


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
