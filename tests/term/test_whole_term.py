"""One term, once through an LMS's files and once through its web service."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from tests.lms.canvas_server import CanvasServer
from tests.lms.moodle_server import MoodleServer
from tests.lms.samples import (
    Attempt,
    Person,
    download_files,
    grades_in,
    moodle_time,
    notebook,
    write_sheet,
    zipped,
)
from tests.support import append, model_code, new_course, paper_of, pcagrade, rows_of, write

NAMES = ("ada", "bob", "cy", "dee", "eve")
CLASS = ADA, BOB, CY, DEE, EVE = [
    Person(name, name.title(), "Simulated", 41 + n) for n, name in enumerate(NAMES)
]
SECTIONS = {ADA: "Tuesday", BOB: "Tuesday", CY: "Friday", DEE: "Tuesday", EVE: "Tuesday"}


def at(day, hour=11):
    return datetime(2026, 10, day, hour, tzinfo=UTC)


@dataclass
class Set:
    """`work` has, for whoever uploads, the day and how many of the five parts are answered."""

    name: str
    due: int | None
    work: dict
    expected: dict
    friday_due: int | None = None
    groups: dict | None = None
    is_anonymous: bool = False

    def due_for(self, person):
        return self.friday_due if self.friday_due and SECTIONS[person] == "Friday" else self.due

    def group_of(self, person):
        return next((name for name, members in (self.groups or {}).items() if person in members), "")

    def how_late(self, person):
        """In Moodle's words. Work comes in at 11, and is due at 12."""
        days = self.work[person][0] - self.due_for(person) - 1 if self.is_late(person) else None
        return "" if days is None else f" - {f'{days} days ' * bool(days)}23 hours late"

    def is_late(self, person):
        return bool(self.due and self.work[person][0] > self.due_for(person))


# Each student has one slip day, and a day costs a fifth. Eve drops after the first assignment.
FIRST = Set(
    "first",
    due=6,
    friday_due=9,
    work={ADA: (7, 5), BOB: (6, 4), CY: (9, 5), DEE: (9, 5), EVE: (5, 2)},
    expected={"ada": 5, "bob": 4, "cy": 5, "dee": 3, "eve": 2},
)
# Ada has spent her slip day, and Bob has not.
PAIRS = Set(
    "pairs",
    due=13,
    groups={"Owls": [ADA, BOB], "Larks": [CY, DEE]},
    work={BOB: (14, 5), DEE: (12, 3)},
    expected={"ada": 4, "bob": 5, "cy": 3, "dee": 3},
)
BLIND = Set(
    "blind",
    due=20,
    is_anonymous=True,
    work={ADA: (20, 4), BOB: (21, 5), CY: (21, 2), DEE: (19, 3)},
    expected={"ada": 4, "bob": 4, "cy": 2, "dee": 3},
)
RESIT = Set("blind-resit", due=None, work={CY: (27, 5), DEE: (27, 1)}, expected={"cy": 5, "dee": 3})
TOTALS = {"ada": "85.0", "bob": "85.0", "cy": "90.0", "dee": "60.0"}


class Route:
    def __init__(self, lms, root):
        self.lms, self.root, self.enrolled = lms, new_course(root), list(CLASS)
        append(root / "course.toml", "slip_days = 1\n[weights]\nfirst = 1\npairs = 1\nblind = 2\n")
        for each in (FIRST, PAIRS, BLIND):
            late = f'[late]\ndue = 2026-10-{each.due:02}T12:00:00\ntimezone = "UTC"\npenalty_per_day = 0.2\n'
            late += (
                f"[late.sections]\nFriday = 2026-10-{each.friday_due:02}T12:00:00\n"
                if each.friday_due
                else ""
            )
            top = f'title = "{each.name}"\ngroups = {str(bool(each.groups)).lower()}\n'
            write(
                root / f"assignments/{each.name}.toml", f'{top}exercises = [{{ name = "spectrum" }}]\n{late}'
            )

    def run(self, *arguments):
        return pcagrade(*arguments, cwd=self.root).stdout

    def files(self, set_, person):
        student = person.id_in(self.lms)
        answers = list(model_code(paper_of(self.root, student, set_.name)).values())[: set_.work[person][1]]
        return {
            "work.ipynb": notebook(f"import pcagrade\npcagrade.start({set_.name!r}, {student!r})", *answers)
        }

    def term(self):
        grades = [self.week(FIRST)]
        self.enrolled.remove(EVE)
        self.drop(EVE)
        grades += [self.week(PAIRS), self.week(BLIND)]
        self.run("resit", "blind", CY.id_in(self.lms), DEE.id_in(self.lms))
        grades.append(self.week(RESIT))
        self.run("totals", "--out", "term.csv")
        return grades, {row["id"].partition("@")[0]: row["total"] for row in rows_of(self.root / "term.csv")}


class ByFiles(Route):
    def drop(self, person):
        settings = self.root / "course.toml"
        write(settings, f'dropped = ["{person.id_in(self.lms)}"]\n{settings.read_text("utf-8")}')

    def week(self, set_):
        if set_ is not RESIT:
            header = "Student,ID,SIS Login ID" if self.lms == "canvas" else "Full name,Number,Email address"
            rows = (
                f"{p.first} {p.last},{p.number},{p.id_in(self.lms)},{SECTIONS[p]},{set_.group_of(p)}\n"
                for p in self.enrolled
            )
            write(self.root / "roster.csv", f"{header},Section,Group\n{''.join(rows)}")
            self.run("release", set_.name, "--roster", "roster.csv")
        write(
            self.root / "all.zip", zipped({n: data for p in set_.work for n, data in self.download(set_, p)})
        )
        if self.lms == "canvas":
            rows = (f"{person.login},{at(day).isoformat()}\n" for person, (day, _) in set_.work.items())
            times = write(self.root / "times.csv", f"id,time\n{''.join(rows)}")
            sheet = write_sheet(
                "canvas", self.root / "sheet.csv", self.enrolled, title=self.title(set_), points=5
            )
        else:
            times = sheet = self.worksheet(set_)
        assert "Needs a human" not in self.run("grade", set_.name, "all.zip", "--times", times)
        self.run("export", set_.name, "--to", self.lms, "--into", sheet, "--out", "filled.csv")
        if self.lms == "canvas":
            cells = grades_in("canvas", (self.root / "filled.csv").read_bytes(), self.enrolled)
        else:
            cells = {
                p.login: row["Grade"]
                for p, row in zip(self.enrolled, rows_of(self.root / "filled.csv"), strict=True)
            }
        return {login: float(cell) for login, cell in cells.items() if cell}

    def title(self, set_):
        return "blind (resit)" if set_ is RESIT else set_.name

    def download(self, set_, person):
        own = (
            f"{person.first} {person.last}_{person.number}"
            if self.lms == "moodle"
            else f"simulated{person.login}"
        )
        if self.lms == "moodle":
            shown = f"Participant_{person.number}" if set_.is_anonymous else own
            shown = f"{set_.group_of(person)}_{person.number + 500}" if set_.groups else shown
            changes = own, shown
        elif set_.is_anonymous:
            late = "_LATE" * set_.is_late(person)
            changes = f"{own}{late}_{person.number}", f"{late}_anon_x{person.number}k".lstrip("_")
        else:
            changes = own, set_.group_of(person).lower() or own
        attempt = Attempt(person, self.files(set_, person), late=set_.is_late(person))
        return [(name.replace(*changes), data) for name, data in download_files(self.lms, [attempt]).items()]

    def worksheet(self, set_):
        header = ["Identifier", *["Full name", "Email address"] * (not set_.is_anonymous), "Status"]
        lines = [
            [*header, *["Group"] * bool(set_.groups), "Grade", "Maximum Grade", "Last modified (submission)"]
        ]
        for p in self.enrolled:
            team = set_.groups[set_.group_of(p)] if set_.groups else [p]
            sender = next((each for each in team if each in set_.work), None)
            status = "Submitted for grading" + set_.how_late(sender) if sender else "No submission"
            who = [
                f"Participant {p.number}",
                *[f"{p.first} {p.last}", p.email] * (not set_.is_anonymous),
                status,
            ]
            time = moodle_time(sender and at(set_.work[sender][0]))
            lines.append([*who, *[set_.group_of(p)] * bool(set_.groups), "", "5.00", time])
        return write(
            self.root / "sheet.csv", "".join(",".join(f'"{c}"' for c in line) + "\n" for line in lines)
        )


class BySync(Route):
    def __init__(self, server, root):
        super().__init__(server.name, root)
        self.server = server
        for person in CLASS:
            server.enrol(person, sections=[SECTIONS[person]])

    def drop(self, person):
        self.server.drop(person)

    def week(self, set_):
        due = set_.due and at(set_.due, 12)
        task = self.server.assignment(set_.name, 5, due, groups=set_.groups, anonymous=set_.is_anonymous)
        if set_.friday_due:
            task.section_due("Friday", at(set_.friday_due, 12))
        self.server.connect(self.root, **{set_.name: task})
        self.server.sync(self.root, set_.name)
        for person, (day, _) in set_.work.items():
            task.hand_in(person, self.files(set_, person), at(day))
        assert "Needs a human" not in self.server.sync(self.root, set_.name, "--yes")
        return task.grades()


@pytest.mark.parametrize("kind", [CanvasServer, MoodleServer])
def test_files_and_sync_give_the_same_term(kind, tmp_path):
    expected = [each.expected for each in (FIRST, PAIRS, BLIND, RESIT)], TOTALS
    with kind() as server:
        assert BySync(server, tmp_path / "sync").term() == expected
        assert ByFiles(server.name, tmp_path / "files").term() == expected
    for route in ("sync", "files"):
        assert any((tmp_path / route / "records/first/runs").glob("eve*/*.json"))
