"""Markdown and LaTeX as Typst. All text goes in as strings, never as markup."""

import base64
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element

from markdown_it.tree import SyntaxTreeNode

from pcagrade.errors import AuthorError
from pcagrade.exams.engine import compiled
from pcagrade.feedback.formulas import formula_nodes
from pcagrade.feedback.markup import markdown_parser

_SVG = "data:image/svg+xml;base64,"
_ACCENTS = {"^": 0x302, "~": 0x303, "¯": 0x304, "˙": 0x307, "¨": 0x308, "→": 0x20D7, "ˇ": 0x30C}
_OVER = {"―": "overline", "⏞": "overbrace"}
_UNDER = {"―": "underline", "⏟": "underbrace"}
_SCRIPTS = {"msup": "t", "msub": "b", "msubsup": "bt", "mover": "t", "munder": "b", "munderover": "bt"}


def string(text: str) -> str:
    escaped = re.sub(r'[\\"\0-\x1f]', lambda each: rf"\u{{{ord(each[0]):x}}}", text)
    return f'"{escaped}"'


def array(items: Iterator[str] | Sequence[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


@lru_cache(maxsize=4096)
def content(markdown: str) -> str:
    return _content(SyntaxTreeNode(markdown_parser(False).parse(markdown)))


def _content(node: SyntaxTreeNode) -> str:
    return f"[{''.join(map(_markup, node.children))}]"


def _markup(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return f"#{string(node.content)};"
        case "softbreak":
            return " "
        case "hardbreak":
            return "#linebreak();"
        case "paragraph":
            return f"#{_content(node)};" + "#parbreak();" * (not node.hidden)
        case "heading":
            return f"#strong({_content(node)});#parbreak();"
        case "strong" | "em":
            return f"#{'strong' if node.type == 'strong' else 'emph'}({_content(node)});"
        case "blockquote":
            return f"#pad(left: 1.5em, {_content(node)});"
        case "code_inline":
            return f"#raw({string(node.content)});"
        case "fence" | "code_block":
            return f"#raw({string(node.content.rstrip())}, block: true);"
        case "bullet_list":
            return f"#list(..{array(map(_content, node.children))});"
        case "ordered_list":
            return f"#enum(start: {node.attrs.get('start', 1)}, ..{array(map(_content, node.children))});"
        case "table":
            rows = [row for group in node.children for row in group.children]
            cells = array(_content(cell) for row in rows for cell in row.children)
            return f"#table(columns: {len(rows[0].children)}, ..{cells});"
        case "hr":
            return "#line(length: 100%);"
        case "image":
            return f"#box({_image(str(node.attrs['src']))});"
        case kind if kind.startswith("math"):
            return _formula(node.content.strip(), is_block=kind != "math_inline")
    return f"#{_content(node)};"


def _image(address: str) -> str:
    if not address.startswith(_SVG):
        raise AuthorError(f"The picture {address[:60]!r} cannot be printed. Draw it with `picture(…)`.")
    svg = base64.b64decode(address.removeprefix(_SVG)).decode().replace('"sans-serif"', '"DejaVu Sans"')
    # With a width and no height, it would be set between margins.
    svg = re.sub(r' width="[\d.]+"', "", svg, count=1)
    return f'image(bytes({string(svg)}), format: "svg", width: 76mm)'


@lru_cache(maxsize=4096)
def _formula(latex: str, is_block: bool) -> str:
    if (nodes := formula_nodes(latex)) is None:
        return f"#raw({string(latex)});"
    return f"$ {_row(nodes)} $" if is_block else f"${_row(nodes)}$"


def _row(nodes: Sequence[Element]) -> str:
    pieces = list(map(_maths, nodes))
    # The brackets of a matrix stand beside it.
    for at, node in enumerate(nodes[1:-1], start=1):
        is_tall = node.tag == "mtable" or node.get("linethickness") == "0"
        if is_tall and (nodes[at - 1].text or "x") in "([{|‖" and nodes[at + 1].tag == "mo":
            pieces[at - 1 : at + 2] = "", f"lr({' '.join(pieces[at - 1 : at + 2])})", ""
    return " ".join(filter(None, pieces)) or '""'


def _maths(node: Element) -> str:
    text, parts = node.text or "", [_maths(child) or '""' for child in node if node.tag in _SCRIPTS]
    match node.tag:
        case "mi" | "mo" if len(text) > 1 and text.isalpha():
            return f"op({string(text)})"
        case "mo" if text in ("|", "‖"):
            # Typst would space a bar as it does the one in a set's description.
            return rf'class("normal", \u{{{ord(text):x}}})'
        case "mi" | "mo":
            symbols = " ".join(rf"\u{{{ord(letter):x}}}" for letter in text.strip())
            return f"upright({symbols})" if symbols and node.get("mathvariant") == "normal" else symbols
        case "mn" | "mtext":
            return string(text)
        case "mspace":
            width = re.fullmatch(r"-?[\d.]+em", node.get("width", ""))
            return f"#h({width[0]})" if width else "thin"
        case "mfrac":
            above, below = (_row([child]) for child in node)
            is_ruled = node.get("linethickness") != "0"
            return f"frac({above}, {below})" if is_ruled else f"vec(delim: #none, {above}, {below})"
        case "msqrt":
            return f"sqrt({_row(list(node))})"
        case "mroot":
            return f"root({_row([node[1]])}, {_row([node[0]])})"
        case "mtable":
            is_aligned = node.get("displaystyle") == "true"
            rows = [(" & " if is_aligned else ", ").join(_row(list(cell)) for cell in row) for row in node]
            return " \\ ".join(rows) if is_aligned else f"mat(delim: #none, {'; '.join(rows)})"
        case "mover" if node[1].text in _ACCENTS:
            return rf"accent({parts[0]}, \u{{{_ACCENTS[node[1].text]:x}}})"
        case "mover" | "munder" if mark := (_OVER if node.tag == "mover" else _UNDER).get(node[1].text or ""):
            return f"{mark}({parts[0]})"
        case "msup" if set(node[1].text or "x") <= set("′″‴"):
            return " ".join(parts)
        case tag if tag in _SCRIPTS:
            base = parts[0] if tag.startswith("ms") else f"limits({parts[0]})"
            scripts = (f"{place}: {script}" for place, script in zip(_SCRIPTS[tag], parts[1:], strict=False))
            return f"attach({base}, {', '.join(scripts)})"
    is_fenced = len(node) > 1 and node[0].get("fence") == "true"
    return f"lr({_row(list(node))})" if is_fenced else _row(list(node))


def as_png(address: str) -> bytes:
    page = "#set page(width: auto, height: auto, margin: 1mm)\n"
    return compiled(f"{page}#{_image(address)}", format="png", ppi=220)
