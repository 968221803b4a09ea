"""Markdown and LaTeX as HTML that needs no script, font or network."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup, escape

from pcagrade.feedback.formulas import mathml
from pcagrade.parts.plots import Plot

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_TEMPLATES = Path(__file__).with_name("templates")
STATUS_WORDS = {
    "correct": "Right",
    "partial": "Partly right",
    "wrong": "Wrong",
    "missing": "No answer",
    "unreadable": "Cannot be read",
    "error": "Error",
    "timeout": "Out of time",
    "manual": "Waits for a marker",
    "held": "Held for a person",
    "grader_error": "Not marked yet",
    "void": "Not counted",
    "unchecked": "Not checked",
}
# A self-check sees only public cases, so it never calls an answer right.
CHECK_WORDS = STATUS_WORDS | {"correct": "Passed"}
_GLYPHS = dict.fromkeys(("manual", "held", "grader_error", "unchecked"), "?")
_GLYPHS |= {"correct": "✓", "partial": "~", "missing": "–", "void": "–"}

_CODE = r"`(?P<code>[^`\n]+)`"
# As in pandoc, a dollar with a space on its inner side or a digit after the closing one is money.
_CODE_OR_MATHS = (
    rf"{_CODE}|\$\$(?P<block>.+?)\$\$|\\\[(?P<bracketed>.+?)\\\]|\\\((?P<round>.+?)\\\)"
    r"|(?P<environment>\\begin\{(?:align|equation|gather|eqnarray).+?\\end\{(?:align|equation|gather|eqnarray)\w*\*?\})"
    r"|(?<!\\)\$(?P<inline>[^\s$](?:[^$\n]*[^\s$\\])?)\$(?!\d)"
)


def instructors_parser(formula: Callable[[str, bool], str]) -> "MarkdownIt":
    """`formula` gives the HTML of some LaTeX, and is told whether that stands as a block."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=lambda latex, how: formula(latex, how["display_mode"]))
    safe_link = parser.validateLink
    parser.validateLink = lambda url: url.startswith("data:image/svg+xml;") or safe_link(url)  # type: ignore[method-assign]
    return parser


@cache
def markdown_parser(fallback: bool) -> "MarkdownIt":
    return instructors_parser(lambda latex, is_block: str(mathml(latex, is_block, fallback)))


@lru_cache(maxsize=512)
def markdown(text: str, fallback: bool = False) -> Markup:
    """For the instructor's text only."""
    html = markdown_parser(fallback).render(text)
    # Not every screen reader takes a column's name from MathML.
    html = re.sub(
        r'(<th\b[^>]*><span class="math inline")>(.*?)(?=</span>)',
        lambda th: f'{th[1]} role="math" aria-label="{escape(Markup(th[2]).striptags())}">{th[2]}',
        html,
    )
    # What may scroll sideways has to be in reach of the keyboard.
    return Markup(re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html))


@lru_cache(maxsize=1024)
def _marked_up(text: str, pattern: str, fallback: bool = False) -> Markup:
    """Any text, with its line breaks, and nothing marked up but what `pattern` finds."""

    def lines(plain: str) -> Markup:
        return Markup("<br>").join(re.split(r"\r\n?|\n", plain))

    html, end = Markup(), 0
    for match in re.finditer(pattern, text, re.DOTALL):
        kind, inside = match.lastgroup, match[match.lastgroup or 0]
        is_block = kind in ("block", "bracketed", "environment")
        marked = Markup("<code>%s</code>") % inside if kind == "code" else mathml(inside, is_block, fallback)
        html, end = html + lines(text[end : match.start()]) + marked, match.end()
    return html + lines(text[end:])


def _without_pictures(text: str) -> str:
    return re.sub(r"!\[[^\]]{0,200}\]\((?:data|attachment):[^)]*\)?", "[picture]", text)


@cache
def _essay_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["link", "image", "autolink", "reference", "code"])
    )
    # A student's heading must not become one of the page's.
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    return parser


def _essay(text: str) -> Markup:
    """Anyone's Markdown and LaTeX, with no link, picture or HTML."""
    formulas: list[Markup] = []

    def set_aside(match: re.Match[str]) -> str:
        if match.lastgroup == "code":
            return match[0]
        formulas.append(_marked_up(match[0], _CODE_OR_MATHS))
        return f"\ue000{len(formulas) - 1}\ue001"

    text = re.sub(
        _CODE_OR_MATHS, set_aside, re.sub("[\ue000\ue001]", "", _without_pictures(text)), flags=re.DOTALL
    )
    html = re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', _essay_parser().render(text))
    # A fence's language is the one place where the text goes into an attribute.
    html = re.sub(r'<code class="[^"]*">', "<code>", html)
    waiting = dict(enumerate(formulas))
    return Markup(re.sub(r"\ue000(\d{1,9})\ue001", lambda mark: waiting.pop(int(mark[1]), ""), html))


def signed(points: float) -> str:
    return f"{round(points, 2):+g}".replace("-", "−") if round(points, 2) else "0"


def _figure(plot: Plot) -> Markup:
    return Markup('<img src="%s" alt="%s">') % (plot.address(), plot.description)


@cache
def template(name: str, folder: Path = _TEMPLATES, in_a_notebook: bool = False) -> jinja2.Template:
    """A notebook that is not trusted loses its MathML, so there each formula comes as text too."""
    return _environment(folder, in_a_notebook).get_template(name)


@cache
def _environment(folder: Path, fallback: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": partial(markdown, fallback=fallback),
        "mathml": partial(mathml, block=True, fallback=fallback),
        "prose": partial(_marked_up, pattern=_CODE),
        "with_maths": partial(_marked_up, pattern=_CODE_OR_MATHS, fallback=fallback),
        "essay": _essay,
        "without_pictures": _without_pictures,
        "figure": _figure,
        "glyph": lambda status: _GLYPHS.get(status, "✗"),
        "g": "{:g}".format,
        "signed": signed,
    }
    environment.tests["citing_a_line"] = re.compile(r"\bLine \d").search
    environment.globals |= {"words": STATUS_WORDS, "check_words": CHECK_WORDS}
    return environment
