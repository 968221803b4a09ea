"""The vocabulary of an exercise. Bundled exercises and a course's own use these same names."""

from pcagrade.authoring.exercise import Exercise
from pcagrade.authoring.forms import as_array, as_items, as_number
from pcagrade.authoring.parts import Function, Proof, Text, Trial
from pcagrade.authoring.plots import Plot, scree_plot, series
from pcagrade.authoring.solution import Cases, Draw, Key, Mistakes, Model, Solution, Truths
from pcagrade.authoring.statements import Statements, draw_statements
from pcagrade.authoring.values import Boolean, Choice, Integer, Number, Subspace, Vector
from pcagrade.authoring.verdicts import Flaw, Misconception, WrongForm
from pcagrade.plain import Record, Rng

__all__ = [
    "Boolean",
    "Cases",
    "Choice",
    "Draw",
    "Exercise",
    "Flaw",
    "Function",
    "Integer",
    "Key",
    "Misconception",
    "Mistakes",
    "Model",
    "Number",
    "Plot",
    "Proof",
    "Record",
    "Rng",
    "Solution",
    "Statements",
    "Subspace",
    "Text",
    "Trial",
    "Truths",
    "Vector",
    "WrongForm",
    "as_array",
    "as_items",
    "as_number",
    "draw_statements",
    "scree_plot",
    "series",
]
