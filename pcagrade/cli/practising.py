"""`practice`."""

import contextlib
from itertools import count

from rich.console import Console
from rich.markdown import Markdown

from pcagrade.course.folder import Secret
from pcagrade.student.practice import fresh_paper, practice_assignment, practice_library
from pcagrade.student.terminal import Round


def practise(name: str | None, seed: int | None) -> None:
    library, console = practice_library(), Console()

    def say(markdown: str) -> None:
        console.print(Markdown(markdown), end="\n\n")
        console.print()

    with contextlib.suppress(EOFError, KeyboardInterrupt):
        if name is None:
            say("\n".join(f"- `{each}`: {library.exercise(each).title}" for each in library.solved_names()))
            name = input("Which exercise? ").strip()
        assignment = practice_assignment(name, library)
        for number in count():
            secret = None if seed is None else Secret(f"{seed}/{number}".encode())
            Round(assignment, fresh_paper(assignment, secret), say, input).play()
            if input("Another, with new numbers? [Y/n] ").strip().casefold().startswith("n"):
                break
