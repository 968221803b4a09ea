"""What came of a command about the whole term, in words."""

from pathlib import Path

from pcagrade.cli.console import count, say, say_some
from pcagrade.workflow.repeating import NextTerm
from pcagrade.workflow.totalling import Totalled


def say_totalled(done: Totalled, out: Path) -> None:
    whole = sum(done.weights.values())
    shares = ", ".join(f"{name} {weight / whole:.0%}" for name, weight in done.weights.items())
    say(f"Wrote {out}, with {count(len(done.totals), 'student')}. The total is made of {shares}.")
    if done.to_come:
        say(f"Left out, as no work is in yet: {', '.join(done.to_come)}.")
    if done.dropped:
        say(f"Left out, as they have dropped: {', '.join(done.dropped)}.")
    for heading, has_one in (("Left without a total:", False), ("In the total:", True)):
        noted = (each for each in done.totals if each.notes and (each.percent is not None) == has_one)
        say_some(heading, [f"{each.student.id}: {each.notes}" for each in noted], f"in {out}")


def say_next_term(done: NextTerm, old: Path) -> None:
    say(
        f"It has the exercises and settings of {old}, a new secret and no students.\n"
        "Solutions are hidden again."
    )
    if done.undated:
        say(f"Set new due times in: {', '.join(done.undated)}.")
    if done.corrected:
        say(f"Corrections are left out. Mend what called for them in: {', '.join(done.corrected)}.")
