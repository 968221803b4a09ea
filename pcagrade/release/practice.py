"""Releasing exercises for practice: whole if that gives no graded part away, and otherwise as a stock."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pcagrade.course.assignment import Assignment, single_exercise
from pcagrade.course.folder import Course, Secret
from pcagrade.course.kit import PRACTICE_KIT, Stock
from pcagrade.course.library import Library
from pcagrade.course.stored import DamagedRecord
from pcagrade.errors import InputError
from pcagrade.release.kits import practice_kit, private_files
from pcagrade.release.notebooks import HandoutCell, as_notebook, install_cell
from pcagrade.release.stock import draw_stock
from pcagrade.release.stored import Release, fields_in
from pcagrade.release.wheel import STUDENT_WHEEL

_INTRODUCTION = """\
# Practice

Nothing here is handed in or graded. **To start,** keep {files} in this file's folder, and run all cells."""
# In a new kernel none of our code has run, so only the cell itself can say what is wrong.
_IF_STARTED = ' if "practice" in dir() else print("Run the first cell first.")'
_EXPERIMENTS = {
    "sweep_direction": (
        "## The best direction\n\nTurn a line through a cloud, and watch the variance along it."
    ),
    "raise_noise": "## The fading elbow\n\nAdd noise to low-rank data, and watch its scree plot.",
    "move_signal": (
        "## Where the label lies\n\nMove the class signal down the spectrum, and watch the accuracy."
    ),
}


@dataclass(frozen=True)
class Offer:
    """The exercises that a release offers for practice, in order. Those with no stock go out whole."""

    names: Sequence[str]
    stocks: Mapping[str, Stock]

    @property
    def whole(self) -> list[str]:
        return [name for name in self.names if name not in self.stocks]

    @property
    def numbers(self) -> list[str]:
        return [each.numbers for stock in self.stocks.values() for each in stock.variants if each.numbers]

    def report(self) -> Iterator[str]:
        """For the instructor, what goes out."""
        for name in self.names:
            if (stock := self.stocks.get(name)) is None:
                yield f"{name}: with its whole solution"
                continue
            solved = f"{len(stock.variants)} other variants, with solutions to the calculations only"
            left_out = f"; without {', '.join(stock.omit)}" if stock.omit else ""
            yield f"{name}: {solved if stock.variants[0].worked else 'checks, but no solutions'}{left_out}"


def handed_out(course: Course) -> tuple[list[str], set[str]]:
    """The exercises that any release gave out whole, and the numbers of every stock."""
    whole, stocked = [], set()
    for name in course.released_names():
        try:
            stored = fields_in(course.release_file(name))
            whole += stored["practice"]
            stocked |= set(stored.get("stocked", ()))
        except (ValueError, TypeError, LookupError) as error:
            raise DamagedRecord(f"{course.release_file(name)} is damaged. Restore it from a copy.") from error
    return whole, stocked


def refuse_giveaways(assignment: Assignment, whole: Sequence[str]) -> None:
    """A solution that has gone out cannot be taken back."""
    for name in () if assignment.settings.show_solutions else dict.fromkeys(whole):
        if shared := _given_away(single_exercise(name, assignment.library), assignment):
            raise InputError(
                f"assignments/{assignment.name}.toml: {name!r} was released for practice, and its solution "
                f"gives away {shared[0]!r}, which {assignment.name} grades. Use other exercises, or set "
                f"show_solutions = true in {assignment.name} once it is over."
            )


def offer_of(
    course: Course, release: Release, secret: Secret, opened: Callable[[str], Release | None]
) -> Offer:
    """`opened` gives another assignment's release. One is open until it shows its solutions."""
    this = release.assignment
    names, stocks = list(dict.fromkeys(this.settings.practice)), {}
    released = [name for name in course.released_names() if course.assignment_file(name).exists()]
    others = [course.assignment(name) for name in released if names and name != this.name]
    still_open = [each for each in [this, *others] if not each.settings.show_solutions]
    for name in names:
        if any(_given_away(single_exercise(name, this.library), graded) for graded in still_open):
            classes = filter(None, (opened(other.name) for other in others if name in other.exercises))
            stocks[name] = draw_stock(name, release, [release, *classes], secret)
    return Offer(names, stocks)


def _given_away(practised: Assignment, graded: Assignment) -> list[str]:
    """A file that both use gives itself away, unless its `GIVES_AWAY` lists the parts that it answers."""
    library, found = practised.library, sorted(practised.answers.keys() & graded.parts.keys())
    graded_files = private_files(library, graded.exercises)
    for path in private_files(library, practised.exercises):
        answered = getattr(library.module(path), "GIVES_AWAY", None)
        found += (
            [path] * (path in graded_files)
            if answered is None
            else [p for p in answered if p in graded.parts]
        )
    return found


def files(library: Library, offer: Offer, url: str | None) -> dict[str, str | bytes]:
    """The practice notebook, whose experiments need no solutions, and the kit of any practice exercises."""
    setup = f"{install_cell(STUDENT_WHEEL, url).source}\nimport numpy as np\n\n"
    needed = f"`{PRACTICE_KIT}` and " * bool(offer.names) + "the `.whl` file"
    cells = [
        HandoutCell("text", _INTRODUCTION.format(files=needed)),
        HandoutCell("setup", f"{setup}from pcagrade.student import experiments, practice"),
    ]
    for name, description in _EXPERIMENTS.items():
        cells += [HandoutCell("text", description), HandoutCell("show", f"experiments.{name}(){_IF_STARTED}")]
    for name in offer.names:
        cells += _section(library, name, offer.stocks.get(name), url)
    notebook: dict[str, str | bytes] = {"practice.ipynb": as_notebook(cells)}
    return notebook | (
        {PRACTICE_KIT: practice_kit(library, offer.whole, offer.stocks)} if offer.names else {}
    )


def _section(library: Library, name: str, stock: Stock | None, url: str | None) -> Iterator[HandoutCell]:
    # Not the exercise's bare name, which a student's `from numpy.linalg import svd` would take.
    exercise, work = library.exercise(name), f"{name}_work"
    count = f" (up to {len(stock.variants)})" if stock else ""
    others = f"\n\nFor other numbers, change `variant` in the next cell{count}, and run this section again."
    yield HandoutCell("text", f"## {exercise.title}{others * (not stock or len(stock.variants) > 1)}")
    draw = f'practice.draw("{name}", variant=1, called="{work}"' + (f", url={url!r})" if url else ")")
    yield HandoutCell("setup", f"{work} = {draw}{_IF_STARTED}")
    guard = f' if globals().get("{work}") else print("Run this section\'s first cell first.")'
    for part in exercise.parts:
        if not (stock and part.id in stock.omit):
            yield HandoutCell("show", f'{work}.show(part="{part.id}"){guard}', part.id)
            if part.starter:
                yield HandoutCell("answer", part.starter)
    yield HandoutCell("check", f"{work}.check(){guard}")
    if stock is None or stock.variants[0].worked:
        yield HandoutCell(
            "show", f"# For the worked solution, remove the # from the next line.\n# {work}.solution()"
        )
