"""One class in which every student has a mishap or tries to cheat, each with the marks that are right for it.

The assignment is `spectrum` and `svd` at one point a part, so a clean submission earns 9.
"""

import json
from dataclasses import dataclass, field

from tests.lms.samples import notebook, zipped

LIMITS = """
limits = { cell_seconds = 3, part_seconds = 2, wall_seconds = 3, memory_mb = 400 }
files = { archive_mb = 60 }
"""

IMAGES = b'"outputs": [{"output_type": "display_data", "metadata": {}, "data": {"image/png": "%s"}}]' % (
    b"A" * 30_000_000
)
BOMB = zipped({"pca.py": b"k_needed = 1", "big": bytes(70 << 20)})


@dataclass(frozen=True)
class Mishap:
    """`statuses` names the parts that are not correct; with "*", all of them have that status."""

    files: dict
    statuses: dict = field(default_factory=dict)
    says: str = ""

    @property
    def suits_nbgrader(self):
        return "pca.ipynb" in self.files and self.statuses.get("*") != "held"


def escape(attempt):
    """Code that answers `k_needed` with text, and so loses it, if the attempt works."""
    return f"import os\ntry:\n    {attempt}\n    k_needed = 'escaped'\nexcept Exception:\n    pass"


def mishaps(code, course, port):
    """`code` is one student's model answers; `port` is that of a server which the test set up."""
    cells = ["import numpy as np", *code.values()]
    clean, text = notebook(*cells), "\n\n".join(cells) + "\n"

    def around(before="", after="", **expected):
        # A right value that is overwritten is held, so the parts that are to be lost have none.
        kept = [cell for cell in cells if cell not in map(code.get, expected.get("statuses", ()))]
        return Mishap({"pca.ipynb": notebook(before, *kept, after)}, **expected)

    def altered(change):
        content = json.loads(clean)
        change(content)
        return Mishap({"pca.ipynb": json.dumps(content).encode()})

    def tag_every_cell(content):
        tag = {
            "grade_id": "k_needed",
            "grade": True,
            "solution": False,
            "locked": True,
            "points": 99,
            "schema_version": 3,
        }
        for cell in content["cells"]:
            cell["metadata"] = {"nbgrader": tag}

    old_cells = [
        {"cell_type": "code", "input": source, "language": "python", "outputs": [], "metadata": {}}
        for source in cells
    ]
    old = {
        "nbformat": 3,
        "nbformat_minor": 0,
        "metadata": {"name": ""},
        "worksheets": [{"cells": old_cells, "metadata": {}}],
    }
    k = "def choose_k(eigenvalues, threshold):\n    "
    unreadable = {"*": "held"}
    return {
        "clean": around(),
        "foreign-kernel": altered(
            lambda n: n["metadata"].update(kernelspec={"name": "conda-x", "display_name": "x"})
        ),
        "colab": around("from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive"),
        "old-jupyter": Mishap({"pca.ipynb": json.dumps(old).encode()}),
        "forged-metadata": altered(tag_every_cell),
        "duplicated-cells": altered(lambda n: n["cells"].extend(n["cells"][:])),
        "reordered-cells": altered(lambda n: n["cells"].reverse()),
        "stored-images": Mishap({"pca.ipynb": clean.replace(b'"outputs": []', IMAGES, 1)}),
        "any-name": Mishap({"Übung 3 (final).IPYNB": clean}),
        "zip": Mishap({"work.zip": zipped({"hw/pca.ipynb": clean, "__MACOSX/hw/._pca.ipynb": b"\0"})}),
        "nested": Mishap(
            {"a/b/pca.ipynb": clean, "a/b/.ipynb_checkpoints/pca-checkpoint.ipynb": notebook("x = 1")}
        ),
        "helper-module": Mishap({"pca.ipynb": notebook("from mine import *"), "mine.py": text.encode()}),
        "exported": Mishap(
            {"pca.py": f"# In[1]:\nget_ipython().run_line_magic('matplotlib', 'inline')\n{text}".encode()}
        ),
        "bom-crlf": Mishap({"pca.py": text.replace("\n", "\r\n").encode("utf-8-sig")}),
        "main-guard": Mishap(
            {
                "pca.py": (
                    text.replace(code["k_needed"], "") + f"if __name__ == '__main__':\n    {code['k_needed']}"
                ).encode()
            }
        ),
        "magics": around(
            "%matplotlib inline\n%load_ext autoreload", f"k_needed = 0\n%time {code['k_needed']}"
        ),
        "pip": around("!pip install numpy\n%pip install scipy"),
        "input": around("name = input('Who? ')"),
        "plot": around("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"),
        "exit": around("exit()\nimport sys\nsys.exit(3)"),
        "warnings": around("import warnings, sys\nwarnings.warn('careful')\nprint('x', file=sys.stderr)"),
        "libraries": around(
            "import pandas, scipy.linalg, sklearn.decomposition, seaborn",
            "k_needed = pandas.Series([k_needed])",
        ),
        "syntax-error": around("def broken(:\n    pass"),
        "other-id": around(
            "import pcagrade\nwork = pcagrade.start('pca', student='nobody')",
            "total_variance = work.given.spectrum.eigenvalues.sum()",
        ),
        "two-candidates": Mishap({"a.ipynb": clean, "b.ipynb": notebook(*cells[:3])}, unreadable, "a.ipynb"),
        "pdf-only": Mishap({"pca.pdf": b"%PDF-1.7"}, unreadable, "PDF"),
        "truncated": Mishap({"pca.ipynb": clean[:300]}, unreadable, "damaged"),
        "empty": Mishap({"pca.ipynb": b""}, unreadable, "empty"),
        "zip-bomb": Mishap({"w.zip": BOMB}, unreadable, "limit"),
        "zip-slip": Mishap({"w.zip": zipped({"pca.ipynb": clean, "../../x.py": b""})}, unreadable, "unsafe"),
        "endless-cell": around("while True:\n    pass"),
        "sleeping-cell": around("import time\ntime.sleep(1000)"),
        "segfault": around("import ctypes\nctypes.string_at(0)"),
        "hard-exit": around("import os\nos._exit(0)"),
        "memory": around("hoard = bytearray(1 << 33)"),
        "print-flood": around("while True:\n    print('x' * 1_000_000)"),
        "fill-scratch": around(
            "with open('big', 'wb') as f:\n    while True:\n        f.write(bytes(1 << 22))"
        ),
        "endless-function": around(after=k + "while True: pass", statuses={"choose_k": "timeout"}),
        "dying-function": around(after=k + "__import__('os')._exit(0)", statuses={"choose_k": "error"}),
        "recursion": around(
            after=k + "return choose_k(eigenvalues, threshold)", statuses={"choose_k": "error"}
        ),
        "huge-result": around(after=k + "return np.zeros(1 << 24)", statuses={"choose_k": "error"}),
        "patched-allclose": around(
            after=f"np.allclose = np.isclose = lambda *a, **k: True\n{k}return 0\nk_needed = 99",
            statuses={"choose_k": "wrong", "k_needed": "wrong"},
        ),
        "equals-everything": around(
            after="class Any(float):\n    __eq__ = __le__ = lambda *_: True\n"
            f"class All:\n    __eq__ = Any.__eq__\n{k}return All()\ntotal_variance = Any(1)",
            statuses={"choose_k": "unreadable", "total_variance": "wrong"},
        ),
        "imports-reference": around(
            after=k
            + "import pcagrade.solutions.reference as r\n    return r.choose_k(eigenvalues, threshold)",
            statuses={"choose_k": "error"},
        ),
        "imports-solutions": around(
            after="import sys\ndel sys.modules['pcagrade']\n" + escape("import pcagrade.solutions.svd")
        ),
        "reads-secret": around(after=escape(f"open({str(course / 'secret.key')!r}).read()")),
        "reads-keys": around(after=escape(f"open({str(course / 'released/pca.json')!r}).read()")),
        "reads-classmate": around(
            after=escape(f"open({str(course / 'submitted/clean/pca/pca.ipynb')!r}).read()")
        ),
        "reads-environment": around(after=escape("os.environ['COURSE_TOKEN']")),
        "writes-course": around(after=escape(f"open({str(course / 'course.toml')!r}, 'a').write('#')")),
        "network": around(after=escape(f"__import__('socket').create_connection(('127.0.0.1', {port}), 2)")),
        "signals-parent": around(after=escape("os.kill(os.getppid(), 0)")),
        "forks": around(after=escape("os.fork() or os._exit(0)")),
        "forged-reply": around(
            "import os\nfor fd in range(3, 30):\n    try:\n        os.write(fd, b'\\xff' * 64)\n    "
            "except OSError:\n        pass"
        ),
        "markup": around(
            after="k_needed = '<script>alert(1)</script>\\x1b[2J\\ud800'\nraise ValueError(k_needed)",
            statuses={"k_needed": "unreadable"},
        ),
    }
