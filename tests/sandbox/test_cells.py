import subprocess
import sys

import numpy as np
import pytest

from pcagrade import __version__
from pcagrade.plain import Record
from pcagrade.sandbox import Cell, CellFailure, Ending, Program, split_statements
from tests.sandbox.programs import DEFAULTS, run

# Each leaves `x` equal to 1, and nothing fails.
HABITS = {
    "line magics": ["%matplotlib inline\n%load_ext autoreload\nx = 1"],
    "shell": ["!pip install numpy\nfiles = !ls\n%pip install don't\nx = 1"],
    "shell in a block": ["if True:\n    !echo hello\n    x = 1"],
    "time a cell": ["%%time\nx = 1"],
    "time a cell after a comment": ["# slow\n\n%%time\n%%capture out\nx = 1"],
    "time an assignment": ["%time x = 1"],
    "time an expression": ["x = %time 3 - 2"],
    "time in a function": ["def f(a):\n    b = %time a - 1\n    return b\nx = f(2)"],
    "timeit keeps no names": ["x = 1\n%timeit -n 1 -r 1 x = 2", "%%timeit -n1\nx = 3"],
    "another language": ["x = 1", "%%bash\nx=2"],
    "write a module": ["%%writefile made.py\nx = 1", "from made import x"],
    "run a helper": ["%run -i helper.py"],
    "run a notebook": ["%run other.ipynb"],
    "import a helper": ["from helper import x"],
    "read a data file": ["x = int(open('data/x.txt').read())"],
    "exported script": ["get_ipython().run_cell_magic('time', '', 'x = 1')\nget_ipython().system('ls')"],
    "old exported script": ["get_ipython().magic('time x = 1')"],
    "help": ["len?\nhelp(len)\nx = 1"],
    "display": ["display(2)\nx = 1"],
    "input": ["name = input('id: ')\nx = 1 + len(name)"],
    "exit": ["import sys\nexit()\nquit()\nsys.exit(2)\nx = 1"],
    "breakpoint": ["breakpoint()\nx = 1"],
    "await": ["import asyncio\nx = await asyncio.sleep(0, 1)"],
    "threads": [
        "from concurrent.futures import ThreadPoolExecutor as Pool\nx = Pool().submit(int, 1).result()"
    ],
    "colab": ["from google.colab import drive, files\ndrive.mount('/content/drive')\nx = 1"],
    "main": ["if __name__ == '__main__':\n    x = 1"],
    "pickle": ["import pickle\nclass A: x = 1\nx = pickle.loads(pickle.dumps(A())).x"],
    "warnings": ["import warnings, numpy as np\nwarnings.warn('a')\nnp.ones(1) / 0\nx = 1"],
    "future": ["from __future__ import annotations", "def f(a: Undefined): return 1\nx = f(0)"],
    "windows text": ["\ufeff%time y = 1\r\nx = y\r\n"],
    "indented cell": ["  y = 1\n  x = y"],
    "pasted prompts": [">>> x = 1"],
    "closed stdout": ["import sys\nsys.stdout.close()\nprint('é \\ud800')\nx = 1"],
    "temporary files": ["import shutil, tempfile\nshutil.copy2('helper.py', tempfile.mkdtemp())\nx = 1"],
}
FILES = {
    "helper.py": b"x = 1",
    "data/x.txt": b"1",
    "other.ipynb": b'{"cells": [{"cell_type": "code", "source": ["x = ", "1"]}]}',
}


@pytest.mark.parametrize("sources", HABITS.values(), ids=HABITS)
def test_notebook_habits_cost_nothing(worker, sources):
    with run(worker, *sources, files=FILES) as session:
        assert session.failures == ()
        assert session.read(["x"]) == {"x": 1}


def test_the_scientific_libraries_work(either_launcher):
    source = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
from IPython import get_ipython
from IPython.display import Markdown, display
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
X = np.random.rand(40, 3)
KMeans(2).fit(X)
cross_val_score(LogisticRegression(), X, X[:, 0] > 0.5, n_jobs=-1)
sns.heatmap(pd.DataFrame(X))
plt.savefig('plot.png')
plt.show()
display(Markdown('done'))
get_ipython().run_line_magic('time', 'figures = plt.get_fignums()')
"""
    with run(either_launcher, source) as session:
        assert session.failures == ()
        assert session.read(["figures"]) == {"figures": []}


def test_what_is_preloaded_depends_on_the_submission_alone(worker):
    def loaded(*sources):
        with run(worker, "import sys\nloaded = sorted(sys.modules)", *sources) as session:
            return session.read(["loaded"])["loaded"]

    light = loaded()
    assert "scipy.linalg" in loaded("def f():\n    from scipy import linalg")
    assert loaded() == light
    assert "scipy" not in light


def test_a_failure_costs_only_its_statement(either_launcher):
    source = "a = 1\na, b = 1 / 0\nc = (2\nd = 3\ndef e(:\n    return 1\n\nfor f in [1]:\n    g = h\ni = 4"
    with run(either_launcher, source) as session:
        assert session.read("abcdefgi") == {"a": 1, "d": 3, "f": 1, "i": 4}
    assert [(failure.line, failure.names) for failure in session.failures] == [
        (2, ("a", "b")),
        (3, ("c",)),
        (5, ("e",)),
        (9, ("f", "g")),
    ]
    message = "NameError: name 'h' is not defined"
    assert session.failures[-1] == CellFailure("cell 1", 9, Ending.error, message, ("f", "g"))


def test_a_timed_cell_carries_on_too(worker):
    with run(worker, "%%time\na = b\nc = 1", "%time d = b") as session:
        assert session.read("acd") == {"c": 1}
    assert [(failure.line, failure.names) for failure in session.failures] == [(2, ("a",)), (1, ("d",))]


def test_a_script_keeps_its_line_numbers(worker):
    source = "name = __file__\n\ndef f():\n    return 1 / 0\n\nx = f()"
    cells = tuple(Cell("pca.py", text, line) for line, text in split_statements(source))
    with worker.session(Program(cells, script=True), DEFAULTS, {}.__getitem__) as session:
        assert [failure.line for failure in session.failures] == [6]
        assert str(session.call("f", [()])[0].where) == "pca.py, line 4"


def test_messages_are_short_and_printable(worker):
    unprintable = "class Odd(Exception):\n    __str__ = None\nraise Odd"
    with run(worker, "raise ValueError('\\x1b[2J\\n' * 10**5)", unprintable) as session:
        long, odd = (failure.message for failure in session.failures)
    assert len(long) <= 500
    assert long.isprintable()
    assert odd == "Odd"


def test_the_stand_in_serves_given_values(either_launcher):
    source = """
import pcagrade
work = pcagrade.start("pca", student="ada", colour=True)
work.show("data"); work.check()
pcagrade.start("pca", 7)
work.given.data.x[0] = 9
x, labels, version = work.given["data"].x, work.given.data.split.labels, pcagrade.__version__
has_other = hasattr(work.given, "other")
"""
    with run(either_launcher, source) as session:
        found = session.read(["x", "labels", "version", "has_other"])
    assert found.pop("x").tolist() == [9, 1, 2]
    assert found == {"labels": [0, 1], "version": __version__, "has_other": False}
    assert session.typed_ids == ("ada", "7")
    assert session.failures == ()


def test_large_given_values_arrive_whole(either_launcher):
    data = np.asfortranarray(np.random.default_rng(0).normal(size=(8000, 50)))
    source = "import pcagrade\nX = pcagrade.start().given.big.X"
    with run(either_launcher, source, given=lambda name: Record(X=data)) as session:
        assert np.array_equal(session.read("X")["X"], data)


def test_a_fault_in_given_reaches_the_caller(worker):
    source = "import pcagrade\ntry: pcagrade.start().given.data\nexcept BaseException: pass"
    with pytest.raises(ZeroDivisionError), run(worker, source, given=lambda name: 1 / 0):
        pass


def test_a_thread_pool_works_with_its_locks_and_queues(either_launcher):
    source = """
import multiprocessing
from multiprocessing.pool import ThreadPool
lock, turns, seen = multiprocessing.RLock(), multiprocessing.Semaphore(1), []
def note(n):
    with turns, lock, lock:
        seen.append(n)
    return n * n
with ThreadPool() as pool:
    squares = pool.map(note, range(4)) + [pool.apply_async(note, (4,)).get(30)]
seen.sort()
"""
    with run(either_launcher, source) as session:
        assert session.read(["squares", "seen"]) == {"squares": [0, 1, 4, 9, 16], "seen": [0, 1, 2, 3, 4]}


def test_unseeded_randomness_is_the_same_everywhere(worker, spawner):
    source = """
import random, numpy as np
from numpy.random import default_rng
def draw():
    random.seed()
    generators = random, random.Random(), np.random, np.random.RandomState(), default_rng(), default_rng()
    return [g.random() for g in generators] + [np.random.SeedSequence().entropy, hash("a")]
first, second = draw(), draw()
"""
    runs = []
    for each in (worker, worker, spawner):
        with run(each, source) as session:
            runs.append([*session.read(["first", "second"]).values(), *session.call("draw", [(), ()])])
    assert runs[0] == runs[1] == runs[2]
    first, second, one_call, another_call = runs[0]
    assert len({*first[:-1], *second[:-1]}) == 14
    assert one_call == another_call


def test_the_student_edition_needs_no_bindings():
    check = """
import sys
sys.modules.update(landlockpy=None, seccompy=None)
import pcagrade.sandbox
assert "numpy" not in sys.modules
from pcagrade.sandbox import *
with Worker(confined=False, launcher="spawn") as worker:
    cell = Cell("", "import sys; x = 'seccompy' in sys.modules")
    with worker.session(Program((cell,)), Limits(), dict) as session:
        print(session.read("x"))
"""
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "{'x': False}\n"


@pytest.mark.parametrize(
    "pieces",
    [
        ["a = 1; b = 2", "@cache\n# why\ndef f():\n\n    return 1", "c = [\n1,\n]"],
        ["a = (1", "b = f(\nk=2,\n)"],
        ["%time a = 1", "!echo don't", "if a:\n    !ls\nelse:\n    b = 2", "@cache\ndef f(): pass"],
        ["def f(x)\n    a = 1\n    return a", 'proof = """\nZ = (X\ndef\n"""', "b = 1 + \\\n2"],
        ["a = f(1", "def g():\n    return (1))", "b = 'open", "c = 2"],
        ["a = 1", "  b = 2", "c = 3"],
        ["a = \0", "b = " + "(" * 5000, "c = 1"],
        [],
    ],
)
def test_statements_are_told_apart(pieces):
    source = "\n\n".join(["# heading", *pieces])
    split = split_statements(source)
    assert [text for _, text in split] == pieces
    assert all(source.split("\n")[line - 1] == text.split("\n")[0] for line, text in split)
