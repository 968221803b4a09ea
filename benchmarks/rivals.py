"""The light class under stock nbgrader, Otter and one pytest process for each submission."""

import csv
import json
import pickle
import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.classes import ERROR_RATE, Class
from benchmarks.timing import BIN, Cost, timed
from pcagrade.files import write_whole
from pcagrade.release.notebooks import HandoutCell, as_notebook

CHECKS = ("spectrum", "fit_pca", "reconstruct", "choose_k")
OTTER = BIN.parent / "otter/bin"


def _tag(name: str, test: bool) -> dict[str, object]:
    tag = {"grade_id": name, "grade": test, "solution": not test, "locked": test, "schema_version": 3}
    return {"nbgrader": tag | ({"points": 1} if test else {})}


@dataclass
class Rivals:
    """Each tool grades `sample` students, the first of whom is right throughout and has to be marked so."""

    light: Class
    root: Path
    sample: int

    @property
    def students(self) -> list[str]:
        return list(self.light.released.entries)[: self.sample]

    def _code(self, student: str) -> str:
        stated = (
            self.light.released.scheme.paper(self.light.released.entries[student]).variants["spectrum"].stated
        )
        given = [
            f"{name} = {getattr(value, 'tolist', lambda v=value: v)()!r}" for name, value in stated.items()
        ]
        answers = self.light.answers(student, 0 if student == self.students[0] else ERROR_RATE)
        return "\n\n".join([*given, *answers.values()])

    def _with_checks(self, folder: Path) -> Path:
        cases = {
            part: [(case.args, right) for case, right in zip(suite.cases, suite.expected, strict=True)]
            for part, suite in self.light.released.scheme.suites.items()
        }
        write_whole(folder / "cases.pickle", pickle.dumps(cases))
        shutil.copy(Path(__file__).with_name("plain_checks.py"), folder)
        return folder

    def _nbgrader_notebook(self, student: str) -> str:
        tests = [
            HandoutCell(
                "check",
                f"import plain_checks\nplain_checks.{name}(globals())",
                metadata=_tag(name, test=True),
            )
            for name in CHECKS
        ]
        return as_notebook(
            [HandoutCell("answer", self._code(student), metadata=_tag("work", test=False)), *tests]
        )

    def nbgrader_assignment(self) -> Cost:
        school = self.root / "stock"
        write_whole(school / "nbgrader_config.py", "c.CourseDirectory.course_id = 'stock'")
        master = self._nbgrader_notebook(self.students[0])
        write_whole(self._with_checks(school / "source/pca") / "pca.ipynb", master)
        return timed("nbgrader", "generate_assignment", "pca", "--force", cwd=school, repeat=2)

    def nbgrader_validate(self) -> Cost:
        return timed("nbgrader", "validate", "source/pca/pca.ipynb", cwd=self.root / "stock", repeat=3)

    def nbgrader(self) -> Cost:
        school = self.root / "stock"
        for student in self.students:
            write_whole(school / "submitted" / student / "pca/pca.ipynb", self._nbgrader_notebook(student))
        return self._autograde(school)

    def nbgrader_with_our_preprocessors(self) -> Cost:
        school = self.root / "ours"
        self.light.run("export", "pca", "--to", "nbgrader", "--out", school)
        timed("nbgrader", "generate_assignment", "pca", cwd=school)
        for student in self.students:
            notebook = self.light.notebook(student, 0 if student == self.students[0] else ERROR_RATE)
            write_whole(school / "submitted" / student / "pca/pca.ipynb", notebook)
        return self._autograde(school)

    def _autograde(self, school: Path) -> Cost:
        every = timed("nbgrader", "autograde", "pca", cwd=school)
        one = timed("nbgrader", "autograde", "pca", "--force", "--student", self.students[0], cwd=school)
        timed("nbgrader", "export", cwd=school)
        with (school / "grades.csv").open() as stream:
            first = next(row for row in csv.DictReader(stream) if row["student_id"] == self.students[0])
        assert first["score"] == first["max_score"], first
        return every.scaled(one, self.sample, self.light.size)

    def pytest(self) -> Cost:
        folder = self._with_checks(self.root / "pytest")
        tests = "".join(f"def test_{name}():\n    plain_checks.{name}(vars(work))\n" for name in CHECKS)
        for student in self.students:
            write_whole(folder / f"{student}.py", self._code(student))
            write_whole(folder / f"test_{student}.py", f"import plain_checks, {student} as work\n{tests}")
        run = "pytest -q -p no:cacheprovider"
        first, *rest = (f"{run} test_{student}.py" for student in self.students)
        cost = timed(
            "bash",
            "-c",
            f"{first} || exit; {'; '.join(rest)}; true",
            cwd=folder,
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        )
        return cost.times(self.light.size / self.sample)

    def otter(self) -> Cost:
        folder, students = self._with_checks(self.root / "otter"), self.students[:5]
        for name in CHECKS:
            test = (
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
                "@test_case(points=1)\ndef test(env):\n    import plain_checks\n    "
                f"plain_checks.{name}(env)\n"
            )
            write_whole(folder / "tests" / f"{name}.py", test)
        for student in students:
            write_whole(
                folder / f"{student}.ipynb", as_notebook([HandoutCell("answer", self._code(student))])
            )
        path = {"PATH": f"{OTTER}:/usr/bin:/bin"}
        timed(OTTER / "otter", "generate", "plain_checks.py", "cases.pickle", cwd=folder, **path)
        loop = f"for s in {' '.join(reversed(students))}; do otter run --no-logo $s.ipynb || exit; done"
        cost = timed("bash", "-c", loop, cwd=folder, **path)
        results = json.loads((folder / "results.json").read_bytes())
        assert sum(test.get("score", 0) for test in results["tests"]) == len(CHECKS), results
        return cost.times(self.light.size / len(students))
