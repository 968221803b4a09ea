"""LaTeX as MathML that fits a narrow screen, and as plain text. The LaTeX may be anyone's."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

# The converter sets these on one line, ampersands and all.
_UNKNOWN_ROWS = re.compile(r"(?:(?<=\\begin)|(?<=\\end))\{(?:align(?:ed)?|gather(?:ed|\*)?|eqnarray\*?)\}")
_BREAKS_BEFORE = set("=+−±<>≤≥≈∝")
# A minus after one of these is a sign, which browsers would space as a subtraction.
_OPENERS = set("([,=<>≤≥≈")
_NOT_LAYOUT = ("href", "style", "class", "id", "src", "mathcolor", "mathbackground")
# In characters: where a piece ends if it can, and what a phone has room for beside a proof's ticks.
_PIECE, _ROOM = 12, 16


def formula_nodes(latex: str) -> list[Element] | None:
    """The formula's top-level nodes, if it can be read."""
    from latex2mathml.converter import convert_to_element

    try:
        # `convert` would write the text out unescaped, so that `\\text{<b>}` became a tag.
        root = convert_to_element(_UNKNOWN_ROWS.sub("{align*}", latex))
    except Exception:  # The converter has no common base for its errors.
        return None
    for node in root.iter():
        node.text = node.text and html.unescape(node.text)
        node.tag = "mo" if node.text == "±" else node.tag
        node.attrib = {name: value for name, value in node.items() if name not in _NOT_LAYOUT}
    # The converter leaves a matrix's brackets loose beside its exponent.
    for node in [node for node in root.iter() if node.tag in ("msup", "msub") and len(node) > 2]:
        base = Element("mrow")
        base.extend(node[:-1])
        node[:-1] = [base]
    for node in root.iter():
        for before, child in zip([None, *node], node, strict=False):
            if child.text == "−" and (before is None or before.text in _OPENERS):
                child.set("form", "prefix")
    return [node for row in root for node in row]


def _length(node: Element) -> int:
    lengths = [_length(child) for child in node]
    if node.tag in ("mfrac", "mtable"):
        return max(lengths, default=0)
    return len(node.text or "") + sum(lengths) + (node.tag == "mtd")


def _pieces(nodes: list[Element]) -> list[list[Element]]:
    """Browsers never wrap a formula, but they wrap a row of them."""
    if sum(map(_length, nodes)) <= _PIECE:
        return [nodes]
    pieces: list[list[Element]] = [[]]
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        last = pieces[-1][-1] if pieces[-1] else None
        # A bracket takes its height from what stands beside it.
        is_bracketed = last is not None and (
            "mtable" in (last.tag, node.tag) or last.text in _OPENERS - {","}
        )
        is_operator = node.text in _BREAKS_BEFORE and node.get("form") != "prefix"
        is_full = sum(map(_length, [*pieces[-1], node])) > _PIECE and node.tag != "mo"
        starts_a_matrix = following is not None and following.tag == "mtable" and node.tag == "mo"
        if last is not None and not is_bracketed and (is_operator or is_full or starts_a_matrix):
            pieces.append([])
        pieces[-1].append(node)
    return pieces


def _written(nodes: list[Element], block: bool, carries_on: bool) -> Markup:
    root = Element("math", {"displaystyle": "true"} if block else {})
    # An empty node first makes a leading operator an infix.
    root.extend([Element("mi")] * carries_on + nodes)
    return Markup(tostring(root, "unicode", method="html"))


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False, fallback: bool = False) -> Markup:
    """With `fallback`, it reads as plain text wherever verdict.css and MathML have been stripped."""
    nodes = formula_nodes(latex)
    if nodes is None:
        return Markup("<code>%s</code>") % latex
    pieces = _pieces(nodes)
    markup = Markup("<wbr>").join(_written(piece, block, bool(at)) for at, piece in enumerate(pieces))
    if any(sum(map(_length, piece)) > _ROOM for piece in pieces):
        markup = Markup('<span class="wide" tabindex="0">%s</span>') % markup
    if fallback:
        both = '<span class="typeset" style="display: none">%s</span><span class="untypeset">%s</span>'
        markup = Markup(both) % (markup, as_text(latex))
    return markup


def as_text(latex: str) -> str:
    nodes = formula_nodes(latex)
    return latex if nodes is None else " ".join("".join(map(_flattened, nodes)).split())


def _flattened(node: Element) -> str:
    parts = [_flattened(child) for child in node]
    tight = [part if re.fullmatch(r"[\w.⊤]*", part) else f"({part})" for part in parts]
    match node.tag:
        case "msup":
            return f"{parts[0]}ᵀ" if parts[1] == "⊤" else f"{parts[0]}^{tight[1]} "
        case "msub" | "munder":
            return f"{parts[0]}_{tight[1]} "
        case "msubsup" | "munderover":
            return f"{parts[0]}_{tight[1]}^{tight[2]} "
        case "mfrac":
            # a/bc would read as (a/b)c.
            is_one_term = len(node[1]) <= 1 or tight[1] != parts[1]
            return f"{tight[0]}/{tight[1] if is_one_term else f'({parts[1]})'} "
        case "msqrt":
            return f"√({''.join(parts)})"
        case "mtable":
            return "; ".join(parts)
        case "mtr":
            return ", ".join(parts)
        case "mo" if node.text in tuple("=+<>≤≥∝"):
            return f" {node.text} "
    return (node.text or "") + "".join(parts)
