"""Simulated students at a paper."""

import ast
import csv
import io

from pcagrade.course.folder import Course
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.opening import open_release
from pcagrade.workflow.update import Running
from tests.support import write


def paper_called(root, id_, name="exam"):
    release = open_release(Course(root), name)
    return release.scheme.paper(release.papers[id_])


def as_written(source):
    """What a line of code that assigns an answer looks like on paper."""
    value = ast.literal_eval(source.partition("=")[2].strip())
    if value is ... or (isinstance(value, str) and not value.strip()):
        return "-"
    return {"True": "Yes", "False": "No"}.get(text := str(value).strip(), text)


def right_answers(root, id_, name="exam"):
    questions = paper_called(root, id_, name).questions
    return {part: as_written(each.part.model_source(each)) for part, each in questions.items()}


def table(root, rows, delimiter=",", file="answers.csv"):
    stream, parts = io.StringIO(), list(next(iter(rows.values())))
    lines = [["id", *parts], *([who, *(row[part] for part in parts)] for who, row in rows.items())]
    csv.writer(stream, delimiter=delimiter).writerows(lines)
    return write(root / file, stream.getvalue())


def graded(root, rows, name="exam", student=None, **options):
    return grade_class(Course(root), name, Running(processes=1), table(root, rows, **options), student)
