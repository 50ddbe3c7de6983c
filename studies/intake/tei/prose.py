"""The running text of a TEI element, as a reader of the book would see it."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from studies.intake.tei.tree import Element, Text

_ASIDE = frozenset({"note", "figure", "fw", "del", "index", "rdg"})
_BREAKS = frozenset({"lb", "l", "lg", "p", "item", "list", "label", "head", "cell", "row", "speaker"})
_PREFERRED = ("corr", "expan")


def visible(parent: Element) -> Sequence[Element | Text]:
    """The children that are part of the running text. Of a `choice`, that is one reading."""
    if parent.tag == "choice":
        return sorted(parent.elements, key=lambda reading: reading.tag not in _PREFERRED)[:1]
    return [child for child in parent.children if isinstance(child, Text) or child.tag not in _ASIDE]


def text_of(element: Element) -> str:
    return normalize("NFC", " ".join("".join(_pieces(element)).split()))


def _pieces(element: Element) -> Iterator[str]:
    for child in visible(element):
        if isinstance(child, Text):
            yield child.text
        else:
            space = " " if child.tag in _BREAKS and child.attributes.get("break") != "no" else ""
            yield space
            yield from _pieces(child)
            yield space
