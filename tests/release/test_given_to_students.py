"""What the student wheel and the kits hold, and what they must not."""

import ast
import hashlib
import importlib
import inspect
import io
import json
import shutil
import sys
import warnings
import zipfile
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from pathlib import PurePosixPath

import numpy as np
import pytest

from pcagrade.authoring.keys import answer_keys
from pcagrade.course.folder import Course
from pcagrade.course.kit import Kit, read_practice_kit
from pcagrade.course.library import Library
from pcagrade.errors import InputError
from pcagrade.files import unzipped
from pcagrade.ids import match_key
from pcagrade.release.drawing import empty_release, with_variants
from pcagrade.release.kits import practice_kit
from pcagrade.release.practice import refuse_giveaways
from pcagrade.release.stock import draw_stock
from pcagrade.release.stored import Entry
from pcagrade.release.wheel import (
    STUDENT_PACKAGES,
    STUDENT_WHEEL,
    installed_for,
    student_requirements,
    student_wheel,
)
from pcagrade.roster.people import Student
from tests.student.test_practice import stock_of
from tests.support import (
    ROOT,
    edit,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    refusal,
    released,
    verdicts_on,
    write,
)

ASSIGNMENTS = sorted(path.stem for path in (ROOT / "assignments").glob("*.toml"))
WHEEL = {name: data.decode() for name, data in unzipped(student_wheel()).items()}
MODULES = {name: ast.parse(text) for name, text in WHEEL.items() if name.endswith(".py")}
# Imported only by what an instructor's commands call, or where the code expects that it may be absent.
NOT_NEEDED = {
    "pcagrade/course/datasets.py": {"sklearn"},
    "pcagrade/plain.py": {"pandas"},
    "pcagrade/course/folder.py": {"filelock", "tomlkit"},
    "pcagrade/grading/environments.py": {"filelock", "packaging", "platformdirs", "uv"},
    "pcagrade/parts/cases.py": {"hypothesis"},
    "pcagrade/roster/tables.py": {"python_calamine"},
    "pcagrade/sandbox/confinement.py": {"landlockpy", "seccompy"},
    "pcagrade/sandbox/container/libraries.py": {"uv"},
    "pcagrade/sandbox/container/sharing.py": {"filelock", "platformdirs"},
    "pcagrade/sandbox/syscalls.py": {"seccompy"},
    "pcagrade/student/experiments.py": {"ipywidgets"},
}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """A course that has released every bundled assignment."""
    root = new_course(tmp_path_factory.mktemp("course"))
    for name in ASSIGNMENTS:
        released(root, ["ada"], name)
    return root


@pytest.fixture(scope="module")
def papers(everything):
    return {name: paper_of(everything, "ada", name) for name in ASSIGNMENTS}


def imports_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_the_student_edition_imports_only_its_own_packages_and_the_libraries_that_it_declares():
    requirements = student_requirements()
    assert [str(each) for each in requirements] == [
        line.removeprefix("Requires-Dist: ")
        for name, text in WHEEL.items()
        for line in text.splitlines()
        if name.endswith("METADATA") and line.startswith("Requires-Dist")
    ]
    # The first cell reads them without the `packaging` library.
    assert all(str(each) == f"{each.name}>={next(iter(each.specifier)).version}" for each in requirements)
    declared = [
        each for each in installed_for(requirements) if each.name.lower() in {r.name for r in requirements}
    ]
    allowed = {file.parts[0].partition(".")[0] for each in declared for file in each.files}
    allowed |= {"pcagrade", *sys.stdlib_module_names}
    own = {*STUDENT_PACKAGES, *(PurePosixPath(name).stem for name in MODULES if name.count("/") == 1)}
    undeclared, foreign = {}, set()
    for name, tree in MODULES.items():
        dotted = [each.split(".") for each in imports_in(tree)]
        if others := {each[0] for each in dotted} - allowed:
            undeclared[name] = others
        foreign |= {each[1] for each in dotted if each[0] == "pcagrade" and each[1:]} - own
    assert undeclared == NOT_NEEDED and foreign == set()


def functions_in(modules):
    found = {
        f"{module.__name__}.{name}": value
        for module in modules
        for name, value in vars(module).items()
        if inspect.isfunction(inspect.unwrap(value) if callable(value) else value)
        and value.__module__ == module.__name__
    }
    assert found
    return found


def earning(functions, paper):
    """Each function that earns any points when it is handed in as one of the paper's functions."""
    found = set()
    for part, suite in paper.suites.items():
        answer = paper.questions[part].part.name
        for name, function in functions.items():
            with warnings.catch_warnings(action="ignore"):
                try:
                    function(*suite.cases[0].fresh_args())
                except Exception:
                    continue
                if verdicts_on(paper, {answer: function})[part].credit:
                    found.add((name, part))
    return found


def numerical_modules():
    """The wheel's modules that compute with arrays. The sandbox's only carry them."""
    names = [
        name for name, tree in MODULES.items() if "numpy" in imports_in(tree) and "/sandbox/" not in name
    ]
    return [importlib.import_module(name.removesuffix(".py").replace("/", ".")) for name in names]


def test_no_function_in_the_wheel_earns_points_when_pasted_as_an_answer(papers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    functions = functions_in(numerical_modules())
    assert [earning(functions, paper) for paper in papers.values()] == [set()] * len(papers)
    # The same search does find the private half's.
    private = functions_in([Library().module("solutions/reference.py")])
    assert "choose_k" in {part for _, part in earning(private, papers["pca"])}


def test_no_helper_in_the_wheel_gives_a_value_from_the_given_ones(papers):
    modules = [m for m in numerical_modules() if m.__name__.split(".")[1] in ("maths", "exercises")]

    def giving(functions):
        found = set()
        for paper in papers.values():
            for exercise, variant in paper.variants.items():
                keys = {
                    q.part.id: q.key.value for q in paper.questions_of(exercise) if q.key and q.part.telltale
                }
                arrays = [value for value in variant.given.values() if isinstance(value, np.ndarray)]
                calls = [(variant.given,), *permutations(arrays, 1)]
                calls += [(array, other) for array in arrays for other in variant.given.values()]
                for name, function in functions.items():
                    for arguments in calls:
                        with warnings.catch_warnings(action="ignore"), suppress(Exception):
                            got = float(function(*arguments))
                            found |= {
                                (name, part) for part, key in keys.items() if np.isclose(got, key, 1e-6, 0)
                            }
        return found

    assert giving(functions_in(modules)) == set()
    assert giving(functions_in([Library().module("solutions/spectra.py")]))


def squeezed(text):
    return "".join(text.split())


def handed_out(folder):
    texts = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        texts += unzipped(data).values() if zipfile.is_zipfile(io.BytesIO(data)) else [data]
    # JSON's escapes and Python's joined literals would hide a match.
    text = b"".join(texts).decode()
    return squeezed(text.replace("\\n", "").replace("\\", "").replace('"', ""))


def found_in(text, secrets):
    return [each for each in secrets if squeezed(each.replace("\\", "").replace('"', "")) in text]


def test_nothing_handed_out_holds_a_model_answer_a_teaching_note_or_a_hidden_case(everything, papers):
    text = handed_out(everything / "handouts")
    assert found_in(text, [(everything / "secret.key").read_text()]) == []
    for name, paper in papers.items():
        notes = [each.reteach for each in paper.misconceptions.values() if each.reteach]
        written = [
            key.value for key in paper.keys.values() if isinstance(key.value, str) and len(key.value) > 30
        ]
        numbers = [repr(key.value) for key in paper.keys.values() if isinstance(key.value, float)]
        private = [
            *notes,
            *written,
            *(number for number in numbers if len(number) > 12),
            str(paper.proof_seed),
        ]
        assert notes and found_in(text, [*private, *model_code(paper).values()]) == []
        assert Kit(everything / "handouts" / name / f"{name}.kit").paper("ada").keys == {}
        for part, suite in paper.suites.items():
            model = paper.questions[part].private
            builders = [inspect.getsource(getattr(each, "func", each)) for each in model.cases.values()]
            assert found_in(text, builders) == []
            for case in suite.cases:
                if np.ndim(case.args[0]) == 2 and np.size(case.args[0]) > 8 and np.any(case.args[0] % 1):
                    rows = json.dumps(np.asarray(case.args[0]).tolist())
                    assert bool(found_in(text, [rows])) == case.public, (part, case.kind)
    assert not any("/solutions/" in name for name in WHEEL)
    assert (everything / "handouts/pca" / STUDENT_WHEEL).read_bytes() == student_wheel()


def test_no_whole_practice_exercise_answers_a_graded_function_or_holds_a_teaching_note(papers, tmp_path):
    root, allowed = new_course(tmp_path), []
    for name in Library().solved_names():
        with suppress(InputError):
            refuse_giveaways(Course(root).assignment("pca"), [name])
            allowed.append(name)
    assert "svd" not in allowed and len(allowed) > 3
    library = read_practice_kit(write(tmp_path / "posted/practice.kit", practice_kit(Library(), allowed, {})))
    modules = [library.module(path) for path in library.own if path.endswith(".py")]
    assert earning(functions_in(modules), papers["pca"]) == set()
    notes = [
        each.reteach for paper in papers.values() for each in paper.misconceptions.values() if each.reteach
    ]
    assert found_in(handed_out(tmp_path / "posted"), notes) == []


def test_stocks_of_every_open_exercise_hold_right_keys_and_nothing_that_is_graded(
    everything, papers, tmp_path
):
    root = shutil.copytree(everything, tmp_path / "course")
    own = {name: (variant, paper) for paper in papers.values() for name, variant in paper.variants.items()}
    names = [name for name in own if name not in ("quiz_concepts", "recommendation")]
    edit(root / "assignments/pca.toml", "\n", f"\npractice = {names}\n")
    released(root, ["ada"])
    files = read_practice_kit(root / "handouts/pca/practice.kit").own
    assert {path.partition("/")[0] for path in files} == {"assignments", "data", "stock"}
    text = handed_out(root / "handouts") + squeezed(
        "".join(files.values()).replace("\\n", "").replace("\\", "").replace('"', "")
    )

    for name in names:
        variant, paper = own[name]
        stock, solution = stock_of(root, name), paper.solutions[name]
        questions = paper.questions_of(name)
        models = [q.part.model_source(q) for q in questions if q.key is None and q.part.starter]
        # The body alone, without the name and the quotes around it.
        bodies = [
            model.partition('r"""')[2] or model.rpartition("\ndef ")[2].partition("\n")[2] for model in models
        ]
        reasons = [why for q in questions for why in getattr(q.private, "why", {}).values() if len(why) > 40]
        assert found_in(text, [*models, *(body for body in bodies if len(body) > 60), *reasons]) == []
        assert all(case.public for suite in stock[0][0].suites.values() for case in suite.cases)
        for practised, _ in stock if name not in ("svd", "optimality") else ():
            assert practised.variants[name].digest != variant.digest
            assert not any(part.endswith("_claims") for part in practised.keys)
        # What the solution shows is right, by the private half too.
        practised, worked = stock[-1]
        shown = {}
        for part in practised.keys:
            exec(worked.parts[part].rpartition("```python")[2].strip("`\n"), shown)
            # The same search does find what was posted.
            assert found_in(text, [worked.parts[part].rpartition("```python")[2]])
        answers = {part: shown[part] for part in practised.keys}
        keys = answer_keys(practised.variants[name], solution, {})
        graded = replace(practised, keys=keys, solutions={name: solution})
        assert all(verdicts_on(graded, answers)[part].credit == 1 for part in answers)
    assert "accuracy_at_95" in stock_of(root, "signal")[0][0].questions


def test_a_stock_is_in_the_edition_of_the_class_and_leaves_out_a_number_that_hardly_changes(tmp_path):
    root = new_course(tmp_path, ["signal"])
    course = Course(root)
    assignment, secret = course.assignment("pca"), course.secret()
    entry = with_variants(assignment, secret, Entry(student=Student("ada", "", {})), {"signal": 1})
    release = empty_release(assignment, "id", secret).changed({"ada": entry})
    # In the first edition, it is near one half on every variant.
    assert "accuracy_at_95" in draw_stock("signal", release, [release], secret).omit


ROSTER = "login,student number,email,name\n" + "".join(
    f"{login},{number},{login}.x@example.edu,Sim {login.title()}\n"
    for login, number in (("adal", 20261234), ("bobm", 20265678))
)


@pytest.mark.parametrize(
    ("column", "accepted", "refused"),
    [
        ("login", ["adal", "ADAL.x@example.edu"], ["20261234"]),
        ("student number", ["20261234"], ["adal", "adal.x@example.edu"]),
    ],
)
def test_the_class_kit_lists_no_id_and_links_no_student_number_to_a_name(tmp_path, column, accepted, refused):
    root = new_course(tmp_path, ["spectrum"])
    pcagrade(
        "release", "pca", "--roster", write(root / "roster.csv", ROSTER), "--id-column", column, cwd=root
    )
    file = root / "handouts/pca/pca.kit"
    text = b"".join(unzipped(file.read_bytes()).values()).decode()
    assert [word for word in ("adal", "bobm", "20261234", "Sim ") if word in text] == []
    seed = paper_of(root, accepted[0]).variants["spectrum"].seed
    assert {Kit(file).paper(name).variants["spectrum"].seed for name in accepted} == {seed}
    for name in refused:
        line = refusal(
            "check", "students/" + accepted[0] + "/pca.py", "--kit", file, "--student", name, cwd=file.parent
        )
        assert f"Use your {column}" in line
    # Each guess costs one scrypt, of 128 MB for a number and 16 MB for a name.
    students = json.loads(unzipped(file.read_bytes())["students.json"])
    guess, cost = ascii(("pca", match_key(accepted[0]))).encode(), 2 ** (14 if column == "login" else 17)
    slow = hashlib.scrypt(guess, salt=students["salt"].encode(), n=cost, r=8, p=1, maxmem=2**28, dklen=12)
    assert slow.hex() in students["index"] and len(students["index"]) == 2 * len(accepted)
