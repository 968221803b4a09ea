import re
import shutil

import pytest

from pcagrade.course.folder import Secret
from pcagrade.course.kit import read_practice_kit
from pcagrade.course.library import Library
from pcagrade.student import experiments, practice
from tests.support import edit, model_code, new_course, pcagrade, refusal, released, write


def seeded_paper(name, seed):
    return practice.fresh_paper(practice.practice_assignment(name, Library()), Secret(f"{seed}/0".encode()))


def test_the_terminal_marks_hints_and_then_shows_the_solution(tmp_path):
    keys = seeded_paper("spectrum", 5).keys
    mistaken = dict(keys["total_variance"].mistaken)["mean-for-total"]
    typed = [
        mistaken,
        keys["total_variance"].value,
        "nonsense",
        0.0001,
        "",
        "",
        "",
        "y",
        "",
        "",
        "",
        "",
        "",
        "n",
    ]
    output = pcagrade(
        "practice", "spectrum", "--seed", 5, cwd=tmp_path, input="\n".join(map(str, typed))
    ).stdout
    events = re.findall(r"Wrong\.|averaged instead|Right\.|Cannot be read|Solution\.", output)
    assert events[:6] == ["Wrong.", "averaged instead", "Right.", "Cannot be read", "Wrong.", "Solution."]
    assert len(set(re.findall(r"Sort first: (.*)", output))) == 2


def test_a_function_is_practised_in_a_file(tmp_path):
    write(tmp_path / "practice_svd.py", model_code(seeded_paper("svd", 1))["fit_pca"])
    output = pcagrade("practice", cwd=tmp_path, input="svd\n\n\ns\ns\nn\n").stdout
    assert re.findall(r"Right\.|Solution\.", output) == ["Right.", "Right.", "Solution.", "Solution."]


def test_the_practice_kit_holds_only_what_was_released(tmp_path, monkeypatch, capsys):
    root = new_course(tmp_path / "course", ["svd"], 'practice = ["spectrum"]')
    released(root, ["ada"])
    shutil.copy(root / "handouts/pca/practice.kit", tmp_path)
    private = [
        path for path in read_practice_kit(tmp_path / "practice.kit").own if path.startswith("solutions")
    ]
    assert sorted(private) == [
        f"solutions/{name}" for name in ("misconceptions.py", "spectra.py", "spectrum.md.j2", "spectrum.py")
    ]
    monkeypatch.chdir(tmp_path)
    work = practice.draw("spectrum")
    exec(
        "total_variance = work.given.spectrum.eigenvalues.sum()\nk_needed = 0\nwork.check()\nwork.solution()",
        {"work": work},
    )
    output = capsys.readouterr().out
    assert "total_variance: Passed" in output and "k_needed: Wrong" in output and "Sort first" in output


def test_release_refuses_practice_that_gives_away_a_graded_part(small_course):
    release = ("release", "pca", "--roster", "roster.csv")
    edit(small_course / "assignments/pca.toml", "\n", '\npractice = ["spectrum"]\n')
    assert "gives away" in refusal(*release, cwd=small_course)
    assert not (small_course / "handouts/pca/practice.kit").exists()
    edit(small_course / "assignments/pca.toml", '["spectrum"]', '["by_hand"]')
    pcagrade(*release, cwd=small_course)
    write(small_course / "assignments/later.toml", 'title = "Later"\n[[exercises]]\nname = "by_hand"')
    assert "'by_hand' was released for practice" in refusal(
        "release", "later", "--roster", "roster.csv", cwd=small_course
    )
    edit(small_course / "assignments/pca.toml", '["by_hand"]', '["spectrum"]\nshow_solutions = true')
    pcagrade(*release, cwd=small_course)


def numbers_in(scene):
    return [float(number) for number in re.findall(r"\d+\.\d+", scene[1])]


def test_each_experiment_shows_its_lesson():
    variances = [numbers_in(experiments.direction_scene(angle, 0.8)) for angle in range(180)]
    assert max(along for along, _ in variances) == pytest.approx(variances[0][1], abs=0.011)
    assert (
        numbers_in(experiments.noise_scene(0.2, 4))[0]
        > 20
        > 1.5
        > numbers_in(experiments.noise_scene(4.0, 4))[0]
    )
    assert (
        numbers_in(experiments.signal_scene(1))[0] > 0.9 > 0.6 > numbers_in(experiments.signal_scene(14))[0]
    )
