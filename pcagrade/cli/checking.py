"""`check` and `submit`."""

from pathlib import Path

from pcagrade.adapters import ci
from pcagrade.feedback.text import PASSING, check_summary, check_text
from pcagrade.files import append_text, write_whole
from pcagrade.grading.result import Result
from pcagrade.parts.verdicts import Status
from pcagrade.plain import printable
from pcagrade.student.handin import pack
from pcagrade.student.selfcheck import self_check


def _print(result: Result) -> None:
    stopped = [f"Stopped at {notice}" for notice in result.notices]
    print(printable("\n".join([*stopped, check_text(result.parts), "", check_summary(result.parts)])))


def check(file: Path, student: str | None, kit: Path | None, junit: Path | None, summary: Path | None) -> int:
    result = self_check(file, student, kit).result
    _print(result)
    if junit:
        write_whole(junit, ci.junit([result]))
    if summary:
        append_text(summary, ci.check_markdown(result))
    return int(any(part.status not in PASSING for part in result.parts))


def submit(file: Path, student: str | None, kit: Path | None, out: Path | None) -> None:
    checked = self_check(file, student, kit)
    target, names = pack(file, checked, out)
    _print(checked.result)
    if missing := [part.id for part in checked.result.parts if part.status is Status.MISSING]:
        print(f"\nWarning: no answer yet for {', '.join(missing)}.")
    print(printable(f"\nPacked {', '.join(names)} into {target}. It is not handed in until you upload it."))
