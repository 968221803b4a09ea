"""A student's repository and the instructor's workflow, for GitHub Actions."""

from pathlib import Path

from pcagrade.adapters.deploy import PYTHON, deployed, open_for_export, pinned_versions
from pcagrade.course.folder import Course
from pcagrade.course.outputs import write_outputs
from pcagrade.lms.addresses import TOKEN_VARIABLE, address_of
from pcagrade.release.handouts import class_files, handout_url
from pcagrade.release.kits import shared_kit
from pcagrade.release.wheel import FULL_WHEEL, STUDENT_WHEEL, full_wheel, remove_older_wheels


def export_github(course: Course, name: str, out: Path) -> list[str]:
    """Returns what to do next."""
    release, versions = open_for_export(course, name), pinned_versions()
    text = deployed(
        "github", assignment=name, student_wheel=STUDENT_WHEEL, full_wheel=FULL_WHEEL, python=PYTHON
    )
    handouts = class_files(release, handout_url(course, name), shared_kit(release))
    files = {
        **{f"student/{file}": content for file, content in handouts.items()},
        "student/README.md": text["student.md"],
        "student/.github/workflows/check.yml": text["check.yml"],
        "student/.github/versions.txt": versions,
        f"instructor/.github/workflows/grade-{name}.yml": text["grade.yml"],
        "instructor/.github/versions.txt": versions,
        f"instructor/.github/{FULL_WHEEL}": full_wheel(),
    }
    steps = [
        f"Make {out / 'student'} the students' template repository.",
        f"Copy {out / 'instructor' / '.github'} into the course's private repository.",
    ]
    if (address := release.assignment.settings.lms_assignment) is not None:
        lms = address_of(course.settings.lms_course, address, f"assignments/{name}.toml").lms
        files[f"instructor/.github/workflows/sync-{name}.yml"] = text["sync.yml"]
        steps.append(
            f"There, sync-{name}.yml posts grades to {lms} every six hours, once your token is in the "
            f"repository secret {TOKEN_VARIABLE}."
        )
    write_outputs(course, {out / path: content for path, content in files.items()})
    remove_older_wheels(out / "student")
    return steps
