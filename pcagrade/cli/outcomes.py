"""What came of a command, in words."""

import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pcagrade.cli.console import count, say, say_some, say_table
from pcagrade.records.standings import State
from pcagrade.reports.review import Concern, Kind
from pcagrade.roster.people import Roster
from pcagrade.workflow.exporting import Exported
from pcagrade.workflow.grading import Graded, Retried
from pcagrade.workflow.moves import Move
from pcagrade.workflow.releasing import Released

_MOST_STUDENTS_LISTED = 40


def say_released(done: Released, name: str, roster: Roster, roster_file: Path, handouts: Path) -> None:
    say(
        f"Released {name} to {count(len(done.release.entries), 'student')} ({done.added} new), with "
        f"ids from the column {roster.id_column!r}."
    )
    for each in done.renamings:
        say(
            f"{each.new_id} keeps the numbers and work of {each.student}: they have the same "
            f"{' and '.join(each.evidence)}."
        )
    _say_groups(done, name)
    example = next((each.name for each in roster.students if not each.name.isascii()), None)
    if roster.guessed_encoding and example:
        say(
            f"{roster_file} is not Unicode. It was read as {roster.guessed_encoding}, which gives "
            f"{example!r}; if that is wrong, save it as CSV UTF-8 and release again."
        )
    kept = [f"{path} is now {copy}" for path, copy in done.kept]
    say_some("These were not as this version writes them, so copies were kept:", kept, "beside those")
    if done.release.assignment.settings.supervised:
        say(f"It is supervised, so post nothing early. For paper, run `pcagrade print {name} --out DIR`.")
    say(f"For the whole class: the files in {handouts}")
    say(f"Personal copies:     {handouts / 'students'}")
    say_some("For practice, post practice.ipynb and practice.kit too:", done.practice)


def _say_groups(done: Released, name: str) -> None:
    entries, groups = done.release.entries, list(dict.fromkeys(done.release.groups.values()))
    if groups:
        alone, largest = len(entries) - sum(map(len, groups)), max(groups, key=len)
        say(
            f"{count(len(groups), 'group')}, and {alone} working alone. The largest is "
            f"{entries[largest[0]].student.group!r}, with {len(largest)}."
        )
    mixed = (each for each in groups if len({entries[member].student.sections for member in each}) > 1)
    spanning = [f"{entries[each[0]].student.group}: {', '.join(each)}" for each in mixed]
    say_some("These groups span sections. If two share a name, rename one:", spanning, "like those")
    if done.regrouped:
        say(
            f"Work is in, and these now have other partners: {', '.join(done.regrouped)}.\n"
            f"Their marks follow the new groups at the next `pcagrade grade {name}`. If that is a slip, "
            "release the earlier roster again."
        )


def say_graded(graded: Graded, is_of_the_class: bool, dry_run: bool) -> None:
    done, students = graded.update, graded.students | graded.update.marked
    results = [(s, s.result) for s in done.standings if s.result and s.student.id in students]
    if len(results) <= _MOST_STUDENTS_LISTED:
        rows = [
            (
                result.student,
                "" if result.score is None else f"{result.score:g} / {result.max_score:g}",
                standing.state + ", late" * bool(standing.lateness.days),
                ", ".join(result.mistakes[:3]),
            )
            for standing, result in results
        ]
        say_table(("Student", "Score", "State", "Mistakes"), rows, right=[1])
    else:
        states = Counter(standing.state for standing in done.standings).most_common()
        say_table(("State", "Students"), [(state, str(number)) for state, number in states], right=[1])
    scores = [standing.grade for standing, _ in results if standing.grade is not None]
    median = f" The median is {statistics.median(scores):g}." if len(scores) > 1 else ""
    say(
        f"\nMarked {count(len(done.marked), 'submission')}; {len(results) - len(done.marked)} had not "
        f"changed.{median}"
    )
    say_moves(done.moves, dry_run)
    if is_of_the_class:
        absent = [s.student.id for s in done.standings if s.state is State.NOTHING_HANDED_IN]
        say_some("Nothing handed in:", absent, "in the report")
    theirs = [each for each in done.concerns if is_of_the_class or students.intersection(each.subjects)]
    _say_concerns("Needs a human:", theirs)


def _say_concerns(heading: str, concerns: Sequence[Concern]) -> None:
    say_some(
        heading, [f"{each.kind}: {each.subject}: {each.with_cure}" for each in concerns], "in the report"
    )


def say_retried(done: Retried) -> None:
    say(
        "\n".join(f"Tried held work with {each}." for each in done.tried)
        or "Nothing is held that this could mend."
    )
    say_some("Could not be tried; give --python or other requirements:", done.failures)
    say_moves(done.moves)
    _say_concerns("Still held:", [each for each in done.update.concerns if each.kind is Kind.HELD])


def say_exported(exported: Exported) -> None:
    done = exported.update
    say_moves(done.moves)
    say("\n".join([f"Wrote {' and '.join(map(str, exported.files))}", *exported.notes]))
    blank = [s for s in done.standings if s.grade is None and s.state is not State.EXCUSED]
    say_some("Left without a grade:", [f"{s.student.id}: {s.state}" for s in blank], "in the report")
    ungraded = {standing.student.id for standing in done.standings if standing.grade is None}
    open_points = [
        f"{c.kind}: {c.subject}"
        for c in done.concerns
        if c.kind.bears_on_a_grade and c.subject not in ungraded
    ]
    say_some("Exported, but the report asks you to look:", open_points, "in the report")


def say_moves(moves: list[Move], dry_run: bool = False) -> None:
    heading = "Marks that would move:" if dry_run else "Marks that moved:"
    say_some(heading, [str(move) for move in moves])
