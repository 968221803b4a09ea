"""A student's repository and the instructor's workflow, for GitHub Actions."""

from pcagrade.adapters.deploy import deployed
from pcagrade.course.folder import Course
from pcagrade.course.kit import shared_kit
from pcagrade.release.handouts import class_files, handout_url
from pcagrade.release.stored import Release
from pcagrade.release.wheel import FULL_WHEEL, STUDENT_WHEEL, full_wheel


def github_files(course: Course, release: Release) -> dict[str, str | bytes]:
    name = release.assignment.name
    text = deployed("github", assignment=name, student_wheel=STUDENT_WHEEL, full_wheel=FULL_WHEEL)
    handouts = class_files(release, handout_url(course, name), shared_kit(release))
    return {
        **{f"student/{file}": content for file, content in handouts.items()},
        "student/README.md": text["student.md"],
        "student/.github/workflows/check.yml": text["check.yml"],
        f"instructor/.github/workflows/grade-{name}.yml": text["grade.yml"],
        f"instructor/.github/{FULL_WHEEL}": full_wheel(),
    }
