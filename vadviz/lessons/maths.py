"""TeX in a tour's text, as MathML. It travels as a tree of plain values, so no markup reaches a page."""

import re
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

DOLLARS = re.compile(r"\$\$|\$([^$]+)\$|\$")
# Those that only shape a formula. Links, styles and colours are left out.
ATTRIBUTES = (
    *("accent", "accentunder", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace"),
    *("mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width"),
)
PAIRS = ("mfrac", "mover", "mroot", "msub", "msup", "munder")  # elements that need two parts

Tree = list[Any]  # a tag, its attributes, and then its text or its children


def formulas(text: str) -> dict[str, Tree]:
    """Each formula, by its source with the dollar signs."""
    typeset = {}
    for found in DOLLARS.finditer(text):
        if found[0] == "$":
            near = text[max(0, found.start() - 20) : found.end() + 20]
            raise ValueError(f"The $ in {near!r} has no partner. For a dollar sign, write it twice.")
        if found[1]:
            typeset[found[0]] = _typeset(found[1])
    return typeset


def plain(text: str) -> str:
    """With one dollar sign for each that was written twice."""
    return DOLLARS.sub(lambda found: found[0] if found[1] else "$", text)


def template(text: str) -> str:
    """Likewise, and a formula's braces are doubled, so that none is taken for a placeholder."""
    return DOLLARS.sub(lambda found: re.sub("[{}]", r"\g<0>\g<0>", found[0]) if found[1] else "$", text)


def _typeset(tex: str) -> Tree:
    try:
        return _tree(convert_to_element(tex))
    except Exception as error:  # the converter's errors share no class
        cause = error if type(error) is ValueError else "a part or a bracket is missing"
        raise ValueError(
            f"The formula ${tex:.60}$ cannot be typeset: {cause}. Write TeX in 'single quotes', "
            "where TOML leaves a backslash alone."
        ) from None


def _tree(node: Element) -> Tree:
    text = unescape(node.text or "")
    if re.match(r"\\[a-zA-Z]", text):
        raise ValueError(f"{text} is unknown")
    if node.tag in PAIRS and len(node) != 2:
        raise ValueError("a part is missing")
    attributes = {name: value for name, value in node.items() if name in ATTRIBUTES}
    return [node.tag, attributes, *([text] if text else map(_tree, node))]
