"""Markdown and LaTeX as HTML that needs no script, font or network."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A minus after a bracket, a comma or an equals sign, which browsers would space as a subtraction.
_SIGN = re.compile(r"((?:&#x000(?:28|2C|3D|5B);|\[)</mo>)<mo>(?=&#x02212;)")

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
    "unchecked": "Not checked",
}
# A self-check sees only public cases, so it never calls an answer right.
CHECK_WORDS = STATUS_WORDS | {"correct": "Passed"}


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False) -> Markup:
    from latex2mathml.converter import convert

    try:
        markup = convert(latex, display="block" if block else "inline")
    except Exception:  # The converter has no common base for its errors.
        return Markup("<code>%s</code>") % latex
    return Markup(_SIGN.sub(r'\1<mo form="prefix">', markup))


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=lambda latex, options: mathml(latex, options["display_mode"]))
    safe_link = parser.validateLink
    parser.validateLink = lambda url: url.startswith("data:image/svg+xml;") or safe_link(url)  # type: ignore[method-assign]
    return parser


@lru_cache(maxsize=512)
def markdown(text: str) -> Markup:
    """For the instructor's text only."""
    return Markup(_markdown_parser().render(text))


def _prose(text: str) -> Markup:
    """Any text, with nothing but `code spans` marked up."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def template(name: str, folder: Path = _TEMPLATES) -> jinja2.Template:
    return _environment(folder).get_template(name)


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"markdown": markdown, "mathml": mathml, "prose": _prose}
    environment.filters |= {"g": "{:g}".format, "svg": lambda plot: Markup(plot.svg())}
    environment.globals |= {"words": STATUS_WORDS, "check_words": CHECK_WORDS}
    return environment
