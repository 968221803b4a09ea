"""The vocabulary of an exercise. Bundled exercises and a course's own use these same names."""

from pcagrade.authoring.data import Data
from pcagrade.authoring.exercise import Exercise
from pcagrade.authoring.solution import Solution
from pcagrade.parts.bounds import Bound
from pcagrade.parts.cases import Cases, Draw, Model, Trial
from pcagrade.parts.choice import Boolean, Choice
from pcagrade.parts.classes import Class, outcomes
from pcagrade.parts.dealing import draw_statements, draw_twins, edition_of
from pcagrade.parts.figure import Figure
from pcagrade.parts.forms import as_array, as_items, as_number
from pcagrade.parts.function import Function
from pcagrade.parts.keys import Key, Mistakes, mistakes_in
from pcagrade.parts.number import Integer, Number
from pcagrade.parts.plots import Plot, scree_plot, series
from pcagrade.parts.proof import Proof
from pcagrade.parts.statements import Exceeds, Statements, Truths
from pcagrade.parts.steps import slips_in, step
from pcagrade.parts.text import Text
from pcagrade.parts.vector import Subspace, Vector
from pcagrade.parts.verdicts import Flaw, Misconception, RubricItem, WrongForm
from pcagrade.plain import Calls, Record, Rng, Table

__all__ = [
    "Boolean",
    "Bound",
    "Calls",
    "Cases",
    "Choice",
    "Class",
    "Data",
    "Draw",
    "Exceeds",
    "Exercise",
    "Figure",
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
    "RubricItem",
    "Solution",
    "Statements",
    "Subspace",
    "Table",
    "Text",
    "Trial",
    "Truths",
    "Vector",
    "WrongForm",
    "as_array",
    "as_items",
    "as_number",
    "draw_statements",
    "draw_twins",
    "edition_of",
    "mistakes_in",
    "outcomes",
    "scree_plot",
    "series",
    "slips_in",
    "step",
]
