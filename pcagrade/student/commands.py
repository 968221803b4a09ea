"""The commands that students have. Each imports what it needs when it runs, so that `--help` is instant."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from pcagrade import __version__

if TYPE_CHECKING:
    from pcagrade.student.selfcheck import SelfCheck

Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")]
Summary = Annotated[Path | None, Option(metavar="FILE", help="Also add a Markdown summary to this file.")]
OwnFile = Annotated[Path, Argument(help="Your notebook or script.")]
OwnId = Annotated[
    str | None, Option("--student", metavar="ID", help="Your id, if the file does not give it.")
]
KitFile = Annotated[Path | None, Option(metavar="FILE", help="The kit, if it is not beside your file.")]


def new_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )

    @app.callback()
    def pcagrade(version: Annotated[bool, Option("--version", callback=_print_version)] = False) -> None:
        """Per-student exercises on principal component analysis, marked automatically."""

    return app


def add_student_commands(app: typer.Typer) -> typer.Typer:
    for command in (check, submit, practice):
        app.command()(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"pcagrade {__version__}")
        raise typer.Exit


def check(
    file: OwnFile, student: OwnId = None, kit: KitFile = None, junit: Junit = None, summary: Summary = None
) -> None:
    """Students: run your file afresh and check your answers."""
    from pcagrade.feedback import ci
    from pcagrade.feedback.text import PASSING
    from pcagrade.files import append_text
    from pcagrade.student.selfcheck import self_check

    ci.refuse_other_files(junit, summary)
    checked = self_check(file, student, kit)
    _show(checked)
    if junit:
        ci.write_junit(junit, [ci.junit_suite(checked.result)])
    if summary:
        append_text(summary, ci.check_markdown(checked.result, checked.warnings))
    raise typer.Exit(int(any(part.status not in PASSING for part in checked.result.parts)))


def submit(
    file: OwnFile,
    student: OwnId = None,
    kit: KitFile = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to put the zip.")] = None,
) -> None:
    """Students: check your file and pack it for upload."""
    from pcagrade.parts.verdicts import Status
    from pcagrade.plain import printable
    from pcagrade.student.handin import pack
    from pcagrade.student.selfcheck import self_check

    checked = self_check(file, student, kit)
    target, names = pack(file, checked, out)
    _show(checked)
    if missing := [part.id for part in checked.result.parts if part.status is Status.MISSING]:
        print(f"\nWarning: no answer yet for {', '.join(missing)}.")
    print(printable(f"\nPacked {', '.join(names)} into {target}. It is not handed in until you upload it."))


def _show(checked: "SelfCheck") -> None:
    from pcagrade.feedback.text import check_summary, check_text, warning_text
    from pcagrade.plain import printable

    result = checked.result
    stopped = [f"Stopped at {notice}" for notice in result.notices]
    lines = [*stopped, check_text(result.parts), warning_text(checked.warnings), check_summary(result.parts)]
    print(printable("\n".join(filter(None, lines))))


def practice(
    exercise: Annotated[str | None, Argument(help="Leave it out to choose from a list.")] = None,
    seed: Annotated[int | None, Option(help="Get the same questions again.")] = None,
) -> None:
    """Students: fresh variants, with hints and worked solutions."""
    from pcagrade.student.terminal import practise

    practise(exercise, seed)


app = add_student_commands(new_app())
