"""Simulated classes, made in part from the corpus of model-written answers, and disguised copies of them."""

import ast
import random
import re
import textwrap
import tomllib
from functools import cache
from pathlib import Path

from pcagrade.parts.sources import assignment_source

CORPUS = Path(__file__).parents[1] / "corpus"
ESSAY = "advice_on_components"
_LONGER = {
    "whiten": "X k",
    "make_dataset": "kind n d rng",
    "accuracy_curve": "X_train y_train X_test y_test",
    "lda_direction": "X y",
}


def corpus(name, table):
    return tomllib.loads((CORPUS / f"{name}.toml").read_text("utf-8"))[table]


@cache
def _functions():
    found = {}
    for each in corpus("right", "solution") + corpus("wrong", "solution"):
        found.setdefault(each["part"].partition("-")[0], []).append(each["code"])
    return found


@cache
def _vocabulary():
    return re.findall(r"\b[a-z]{3,}\b", (CORPUS / "proofs.toml").read_text("utf-8"))


def _expression(rng, names, depth):
    if not depth:
        return rng.choice([*names, *names, str(rng.randrange(1, 20))])
    forms = ["({} + {})", "({} * {})", "({} - {})", "({} / {})", "np.maximum({}, {})", "np.hypot({}, {})"]
    forms += ["np.sqrt({})", "np.mean({})", "np.abs({})", "np.cumsum({})"]
    return rng.choice(forms).format(*(_expression(rng, names, rng.randrange(depth)) for _ in range(2)))


def honest(seed):
    """Each short function is one of about 25, so classmates share whole ones by chance.

    The longer ones and the essay are random, and mean nothing.
    """
    rng = random.Random(seed)
    answers = {part: rng.choice(_functions()[part]) for part in ("fit_pca", "reconstruct", "choose_k")}
    for part, arguments in _LONGER.items():
        names, lines = arguments.split(), [f"def {part}({', '.join(arguments.split())}):"]
        for name in ("first", "second", "third", "fourth", "fifth", "sixth"):
            lines.append(f"    {name} = {_expression(rng, names, 3)}")
            names.append(name)
        answers[part] = "\n".join([*lines, "    return sixth"])
    essay = textwrap.fill(" ".join(rng.choices(_vocabulary(), k=90)))
    return answers | {ESSAY: assignment_source(ESSAY, essay)}


def disguised(answers, seed):
    """With other names, no comments, another layout and order, temporaries, dead code and no written text."""
    rng = random.Random(seed)
    code = [(part, source) for part, source in answers.items() if not source.startswith(f"{part} = ")]
    rng.shuffle(code)
    return {part: _rewritten(source, answers, rng) for part, source in code}


def _rewritten(source, kept, rng):
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    bound = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    bound |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    bound |= {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
    names = {name: f"v{rng.randrange(10**6)}" for name in sorted(bound - {*kept})}
    for each in nodes:
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"]}.get(type(each), []):
            setattr(each, field, names.get(getattr(each, field), getattr(each, field)))
    for function in (each for each in nodes if isinstance(each, ast.FunctionDef)):
        statements = function.body[ast.get_docstring(function) is not None :]
        function.body = ast.parse(f"unused = [i * {rng.randrange(99)} for i in range(3)]").body
        for statement in statements:
            if isinstance(value := getattr(statement, "value", None), ast.BinOp):
                name = f"t{rng.randrange(10**6)}"
                function.body += ast.parse(f"{name} = {ast.unparse(value.left)}").body
                value.left = ast.Name(name)
            function.body.append(statement)
    return ast.unparse(tree)
