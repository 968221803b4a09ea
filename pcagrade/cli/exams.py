"""What came of a command about supervised tests, in words."""

from pcagrade.cli.console import count, say, say_table
from pcagrade.exams.comparison import FALSE_LISTINGS, in_odds
from pcagrade.workflow.comparing import Compared
from pcagrade.workflow.examining import Printed


def say_printed(done: Printed, name: str) -> None:
    say(f"Papers:  {done.papers}, for {count(done.students, 'student')} and {count(done.spares, 'spare')}")
    say(f"Keys:    {done.keys}")
    say(f"Answers: {done.table}" + ", left as it is, since it has been typed in" * done.is_table_kept)
    say(
        "\nPrint on both sides: each paper starts on a new sheet. Afterwards, type the answers into that "
        f"table\nand run `pcagrade grade {name} {done.table}`, or type them in with `pcagrade review {name}`."
    )


def say_compared(done: Compared) -> None:
    found = done.comparison
    say(f"Take-home: {', '.join(done.home)}. Supervised: {', '.join(done.room)}.\n")
    rows = [
        (
            topic,
            done.people[each.student].id,
            f"{each.gap.home:.0%}",
            f"{each.gap.room:.0%}",
            in_odds(each.gap.chance),
            in_odds(each.overall.chance),
        )
        for topic, listings in found.topics.items()
        for each in listings
    ]
    if rows:
        say_table(("Topic", "Student", "Home", "Room", "By chance", "On all topics"), rows, right=[2, 3])
        say("")
    say(
        f"{len(found.listed)} of {count(found.students, 'student')} did far worse in the room. "
        f"Chance alone lists about {FALSE_LISTINGS:.0%}, and a gap proves nothing."
    )
    say(f"Questions for a short talk: {done.page}")
