"""`init`, `release`, `verify` and `solve`."""

from pathlib import Path

from pcagrade.cli.console import count, progress, say, say_some
from pcagrade.course.folder import SECRET_FILE, Course, create_course
from pcagrade.workflow import releasing


def init(folder: Path) -> None:
    create_course(folder)
    say(f"Made a course in {folder.resolve()}")
    say(f"Keep the folder private, and keep a copy of {SECRET_FILE}, which git ignores.")
    say("Next, in that folder: edit assignments/pca.toml, then run `pcagrade release pca --roster FILE`.")


def release(root: Path, name: str, roster_file: Path, id_column: str | None, jobs: int | None) -> None:
    course = Course(root)
    roster = releasing.course_roster(course, roster_file, id_column)
    done = releasing.release_assignment(course, name, roster, jobs, progress)
    say(
        f"Released {name} to {count(len(done.release.entries), 'student')} ({done.added} new), with "
        f"ids from the column {roster.id_column!r}."
    )
    for each in done.renamings:
        say(
            f"{each.new_id} keeps the numbers and work of {each.student}: they have the same "
            f"{' and '.join(each.evidence)}."
        )
    example = next((each.name for each in roster.students if not each.name.isascii()), None)
    if roster.guessed_encoding and example:
        say(
            f"{roster_file} is not Unicode. It was read as {roster.guessed_encoding}, which gives "
            f"{example!r}; if that is wrong, save it as CSV UTF-8 and release again."
        )
    kept = [f"{path} is now {copy}" for path, copy in done.kept]
    say_some("These were not as this version writes them, so copies were kept:", kept, "beside those")
    say(f"For the whole class: the files in {course.handouts(name)}")
    say(f"Personal copies:     {course.handouts(name) / 'students'}")


def verify(root: Path, name: str, variants: int, jobs: int | None) -> int:
    problems = releasing.problems_of(Course(root), name, variants, jobs, progress)
    say_some(f"{name} has {count(len(problems), 'problem')}:", problems, "likely of the same kinds")
    if not problems:
        say(
            f"{name} is sound on {count(variants, 'variant')}: model answers pass, blanks earn "
            "nothing, and each known mistake is named."
        )
    return 1 if problems else 0


def solve(root: Path, name: str, student: str, out: Path) -> None:
    releasing.write_solution(Course(root), name, student, out)
    say(f"Wrote {out}")
