"""Building XML."""

import re
from xml.etree.ElementTree import Element, indent, tostring


def node(tag: str, *inside: Element | str, **attributes: str) -> Element:
    """A trailing underscore lets an attribute have a keyword's name."""
    element = Element(tag, {name.rstrip("_"): value for name, value in attributes.items()})
    element.text = "".join(each for each in inside if isinstance(each, str))
    element.extend(each for each in inside if not isinstance(each, str))
    return element


def document(root: Element) -> bytes:
    indent(root, " ")
    # XML has no way to spell these.
    text = re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f]", "", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
