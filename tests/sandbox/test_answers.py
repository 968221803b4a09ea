"""Reading and calling, which must agree between the sandbox and a running notebook."""

import random
import sys
from contextlib import ExitStack
from fractions import Fraction

import numpy as np
import pytest

from pcagrade.plain import Opaque, Rng
from pcagrade.sandbox import Ending, LiveSession, Place
from tests.sandbox.programs import run

PCA = "sklearn.decomposition.PCA"
PRELUDE = """
import collections, decimal, fractions, numpy as np
class Agreeable:
    def __eq__(self, other): return True
class AgreeableFloat(float):
    def __eq__(self, other): return True
class AgreeableText(str):
    def __eq__(self, other): return True
class Integer:
    __module__ = "sympy.core.numbers"
    def __float__(self): return 3.0
"""
VALUES = {
    "(None, ..., True, 2**70, 1.5, 2j, 'é')": (None, ..., True, 2**70, 1.5, 2j, "é"),
    "[np.float32(0.5), np.int8(2), np.bool_(1), np.str_('a'), np.longdouble(1)]": [0.5, 2, True, "a", 1.0],
    "fractions.Fraction(1, 3)": Fraction(1, 3),
    "decimal.Decimal('0.5')": 0.5,
    "Integer()": 3.0,
    "collections.namedtuple('Pair', 'a b')(1, 2)": (1, 2),
    "[range(2), {1: 2}.keys()]": [[0, 1], [1]],
    "map(str, [1])": ["1"],
    "(i for i in [3])": [3],
    "{'a': frozenset('b')}": {"a": {"b"}},
    "np.array([['a', 'b']])": [["a", "b"]],
    "np.array([None, 1])": [None, 1],
    "np.array([[1, 2]]).view(np.matrix)": np.array([[1, 2]]),
    "np.ma.array([1.0, 2.0], mask=[0, 1])": np.array([1.0, np.nan]),
    "np.array([fractions.Fraction(1, 2), 1], dtype=object)": np.array([0.5, 1.0]),
    "np.arange(6, dtype='>f4').reshape(2, 3).T": np.arange(6, dtype="f4").reshape(2, 3).T,
    "np.ones(1, np.longdouble)": np.ones(1),
    "np.zeros((0, 3))": np.zeros((0, 3)),
    "np.array(2.0)": np.array(2.0),
    "AgreeableFloat(2)": 2.0,
    "AgreeableText('a')": "a",
    "[Agreeable(), b'', 10**400]": [Opaque("Agreeable"), Opaque("bytes"), Opaque("int")],
    "np.ndarray": Opaque("type", True),
}


@pytest.fixture(params=["sandbox", "live"])
def answers(request, worker):
    with ExitStack() as stack:

        def start(source):
            if request.param == "sandbox":
                return stack.enter_context(run(worker, source))
            namespace = {}
            exec(source, namespace)
            return LiveSession(namespace)

        yield start


def test_values_become_plain_data(answers):
    names = [f"v{index}" for index in range(len(VALUES))]
    session = answers(PRELUDE + "\n".join(map(" = ".join, zip(names, VALUES, strict=True))))
    for _ in range(2):
        found = session.read([*names, "absent"])
        assert [repr(value) for value in found.values()] == [repr(value) for value in VALUES.values()]


def test_tables_become_arrays(answers):
    found = answers("import pandas as pd\nt = pd.DataFrame({'a': [1, 2], 'b': [0.5, 1]})\ns = t.a").read("ts")
    assert [type(value) for value in found.values()] == [np.ndarray, np.ndarray]
    assert [value.tolist() for value in found.values()] == [[[1, 0.5], [2, 1]], [1, 2]]


def test_awkward_values_are_opaque(answers):
    source = """
import numpy as np
a = (1 / 0 for _ in 'x')
b = np.broadcast_to(0, 10**12)
c = []
c.append(c)
d = set(range(5000))
e = 1
"""
    found = answers(source).read("abcde")
    assert [type(value) for value in found.values()] == [Opaque, Opaque, list, Opaque, int]


def test_arguments_are_fresh_and_writable(answers):
    shared = np.zeros(2)
    shared.flags.writeable = False
    session = answers("def f(X, rng):\n    X += 1\n    return X.sum(), rng.random()")
    results = session.call("f", [(shared, Rng(5))] * 2)
    assert [result.value for result in results] == [(2.0, np.random.default_rng(5).random())] * 2


def test_errors_are_named_by_the_nearest_known_type(answers):
    source = """
import numpy as np
class Secret(KeyError): pass
def f(case):
    if case == 0: raise Secret(case)
    if case == 1: np.linalg.inv(np.zeros((2, 2)))
    if case == 2: raise SystemExit
    if case == 3: return f(3)
    if case == 4: raise type("ValueError", (Exception,), {})
"""
    session = answers(source)
    results = session.call("f", [(case,) for case in range(6)])
    names = ["KeyError", "LinAlgError", "SystemExit", "RecursionError", "Exception", None]
    assert [result.error_type for result in results] == names
    assert [result.where and result.where.line for result in results] == [5, 6, 7, 8, 9, None]
    assert (results[0].ending, results[0].message) == (Ending.error, "Secret: 0")
    assert session.call("absent", [()])[0].error_type == "NameError"


def test_an_error_in_a_helper_file_is_placed_there(worker):
    with run(worker, "from lib.tools import f", files={"lib/tools.py": b"def f():\n    1 / 0"}) as session:
        assert session.call("f", [()])[0].where == Place("lib/tools.py", 2)


def test_forbidden_code_is_noticed_only_while_it_runs(answers):
    source = """
import numpy as np, threading
from numpy.linalg import eigh as solver
from sklearn import decomposition
from sklearn.decomposition import PCA as Renamed
X = np.random.rand(9, 3)
fitted = Renamed(2).fit(X)
bound = fitted.transform
class Mine(Renamed): pass
mine = Mine()
def late():
    from sklearn.decomposition._pca import PCA
    return PCA()
def in_thread():
    thread = threading.Thread(target=Renamed)
    thread.start()
    thread.join()
class PCA:
    def fit(self): return np.linalg.svd(X)
ways = [lambda: bound(X), lambda: mine.fit_transform(X), late, in_thread, lambda: Renamed() + 1]
ways += [lambda: solver(X.T @ X), lambda: PCA().fit(), lambda: fitted.components_]
ways += [lambda: decomposition.TruncatedSVD(1).fit(X)]
def f(way): return ways[way]()
"""
    results = answers(source).call(
        "f", [(way,) for way in range(9)], forbidden=[PCA, "numpy.linalg.eigh", "a.B"]
    )
    assert [result.forbidden_used for result in results] == [PCA] * 5 + ["numpy.linalg.eigh"] + [None] * 3


def test_a_forbidden_library_first_imported_inside_the_call_is_noticed(worker):
    with run(worker, "def f():\n    from difflib import Differ\n    Differ()") as session:
        assert session.call("f", [()], forbidden=["difflib.Differ"])[0].forbidden_used == "difflib.Differ"


def test_replaced_names_are_put_back(answers):
    session = answers("def g(a, b): return 0\ndef f(a): return g(a, b=2) + h()")
    replace = {"g": lambda a, b: b / a, "h": lambda: 10}
    right, failing = session.call("f", [(1,), (0,)], replace=replace)
    assert (right.value, failing.error_type) == (12, "ZeroDivisionError")
    assert session.call("g", [(1, 2)])[0].value == 0
    assert session.read("h") == {}


def test_a_kept_proxy_stops_working(worker):
    with run(worker, "kept = []\ndef f():\n    kept.append(g)\n    return kept[0]()\ng = None") as session:
        assert session.call("f", [()], replace={"g": lambda: 1})[0].value == 1
        assert session.call("f", [()])[0].error_type == "NameError"


def test_a_session_displaced_by_another_still_answers(worker):
    with run(worker, "x = 1") as first, run(worker, "x = 2") as second:
        assert [first.read("x"), second.read("x")] == [{"x": 1}, {"x": 2}]


def test_a_live_session_leaves_no_trace(capsys):
    def noisy():
        print("out")
        print("err", file=sys.stderr)
        np.random.seed(1)
        return random.random(), np.random.default_rng().random()

    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), random.seed, sys.gettrace()

    before = state()
    first, second = LiveSession({"f": noisy}).call("f", [(), ()], forbidden=[PCA])
    assert first == second
    assert state() == before
    assert np.random.default_rng().random() != first.value[1]
    assert capsys.readouterr() == ("", "")


def test_a_live_session_can_be_interrupted_and_places_an_error():
    namespace = {}
    exec("def stop(): raise KeyboardInterrupt\ndef needy(): import absent_module", namespace)
    session = LiveSession(namespace)
    with pytest.raises(KeyboardInterrupt):
        session.call("stop", [()])
    assert session.call("needy", [()])[0].where == Place("needy", 2)
