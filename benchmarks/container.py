"""`grade` in a container against `grade` without one, with the image already built."""

from pathlib import Path

import psutil

from benchmarks.classes import Class
from benchmarks.timing import Cost, heading, show

_ROUNDS = 3


def compare_with_a_container(root: Path, size: int) -> list[tuple[str, float, str]]:
    heading(f"{size} submissions, in a container and without")
    ratios = []
    for kind in ("light", "complete"):
        course = Class(root / kind, size, light=kind == "light")
        course.release()
        course.hand_in()
        # This also builds the image, and fills the course's cache for both.
        course.run("grade", "pca", "submitted", "--container")
        # In turns, so that a change in the machine's load falls on both.
        rounds = [(_afresh(course), _afresh(course, "--container")) for _ in range(_ROUNDS)]
        without, within = (min(costs, key=lambda cost: cost.wall) for costs in zip(*rounds, strict=True))
        show(f"`grade`, {kind}", without)
        show(f"`grade --container`, {kind}", within)
        ratios.append(
            (f"`grade` in a container against without, {kind}", within.wall / without.wall, "≤ 1.3")
        )
        ratios.append(("The same in CPU time", within.cpu / without.cpu, "≤ 1.3"))
    print(f"\nThe load average was {psutil.getloadavg()[1]:.1f}, on {psutil.cpu_count()} cores.")
    return ratios


def _afresh(course: Class, *options: str) -> Cost:
    course.forget()
    return course.run("grade", "pca", "submitted", *options)
