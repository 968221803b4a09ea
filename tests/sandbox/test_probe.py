"""Machines whose confinement is not what it claims, made by faults planted in copies of the two bindings."""

import os
import shutil
from pathlib import Path

import landlockpy
import pytest
import seccompy

from tests.support import append, hand_in, pcagrade, refusal, result_of

DOES_NOTHING = {
    landlockpy: "Ruleset.restrict = lambda self: None",
    seccompy: "Filter.load = lambda self: None",
}
REFUSES_SCOPES = """
_make = Ruleset.__init__
def _without_scopes(self, **options):
    _make(self, **options)
    if options.get("scoped"):
        raise OSError(22, "Invalid argument")
Ruleset.__init__ = _without_scopes
"""


@pytest.fixture
def machine_where(tmp_path):
    def environment(binding, fault):
        folder = tmp_path / "site-packages"
        copy = shutil.copytree(Path(binding.__file__).parent, folder / binding.__name__)
        append(copy / "__init__.py", f"\n{fault}\n")
        return {"PYTHONPATH": str(folder)}

    return environment


def confinement_of_a_full_score(root, environment):
    pcagrade("grade", "pca", hand_in(root, "ada").parent, cwd=root, env=environment)
    result = result_of(root, "ada")
    assert result["score"] == 5
    return result["confinement"]


def test_a_landlock_that_does_not_hold_is_passed_over(small_course, machine_where):
    environment = machine_where(landlockpy, DOES_NOTHING[landlockpy])
    if os.geteuid() == 0:
        assert confinement_of_a_full_score(small_course, environment) == "uid+seccomp"
    hand_in(small_course, "bob")
    line = refusal("grade", "pca", "in", cwd=small_course, env=environment | {"PCAGRADE_DISABLE": "uid"})
    assert "under landlock+seccomp, confined code can read a private file" in line


def test_with_no_confinement_that_holds_nothing_is_run(small_course, machine_where):
    hand_in(small_course, "ada")
    line = refusal(
        "grade", "pca", "in", cwd=small_course, env=machine_where(seccompy, DOES_NOTHING[seccompy])
    )
    assert "cannot be confined" in line and "--unconfined" in line
    assert ("under uid+seccomp, confined code can reach the network" in line) == (os.geteuid() == 0)
    assert not list(small_course.glob("results/pca/students/*/result.json"))


def test_a_kernel_that_refuses_the_scopes_which_it_claims_still_grades(small_course, machine_where):
    environment = machine_where(landlockpy, REFUSES_SCOPES)
    assert confinement_of_a_full_score(small_course, environment) == "landlock+seccomp"
