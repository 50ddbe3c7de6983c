"""Draw a Vega-Lite chart: as SVG for a file or a page, as PNG, and in parts for typst."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

from studies.reports import fonts
from studies.reports.charts.theme import CONFIG, INK, Chart
from studies.reports.text import one_line
from studies.reports.typeset import typeset

_TEXT = "{http://www.w3.org/2000/svg}text"
_TAG = re.compile(r"<[^>]*>")
_MOVE = re.compile(r"(translate|rotate)\(([^)]*)\)")

# Vega looks values up in plain JavaScript objects, and so stumbles over the names that all objects have.
_INHERITED = re.compile(r"__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIs\w+|to\w*String|valueOf")


@cache
def _converter() -> ModuleType:
    import vl_convert

    # Vega makes room for labels by measuring them, so it needs the fonts that will set them.
    for folder in fonts.folders():
        vl_convert.register_font_directory(folder)
    return vl_convert


def _printable(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _printable(value) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return [_printable(value) for value in part]
    if not isinstance(part, str):
        return part
    return f"{part} " if _INHERITED.fullmatch(part) else one_line(part)


def to_svg(chart: Chart) -> str:
    """Dark ink on no background. Users' text belongs in the chart's data, never in its expressions."""
    return str(_converter().vegalite_to_svg(_printable(chart) | {"config": CONFIG}, allowed_base_urls=[]))


def for_page(svg: str, description: str) -> str:
    """Mark-up that takes its ink from the page, light or dark, and needs no style attribute."""
    opening = f'<svg role="img" aria-label="{escape(one_line(description))}" '
    return _TAG.sub(_tag_for_page, svg).replace("<svg ", opening, 1)


def _tag_for_page(tag: re.Match[str]) -> str:
    """Vega gives its groups roles without names. A chart is one image, and its table holds the numbers."""
    return re.sub(r' (role|aria-\w+)="[^"]*"', "", tag[0]).replace(f'"{INK}"', '"currentColor"')


def to_png(svg: str) -> bytes:
    return typeset("figure.typ", for_typst(svg), "png")


def for_typst(svg: str) -> dict[str, Any]:
    """The shapes and the labels apart.

    Text inside an SVG is set by resvg, which breaks Indic scripts and mixed directions, so typst sets
    the labels over the shapes.
    """
    root = ElementTree.fromstring(svg)
    labels = list(_labels(root, 0j, 0.0))
    for group in root.findall(f".//{_TEXT}/.."):
        group[:] = [child for child in group if child.tag != _TEXT]
    return {
        "width": float(root.attrib["width"]),
        "height": float(root.attrib["height"]),
        "shapes": ElementTree.tostring(root, encoding="unicode"),
        "labels": labels,
    }


def _labels(element: ElementTree.Element, at: complex, angle: float) -> Iterator[dict[str, Any]]:
    """Walk down the tree, carrying the position as x + iy and the rotation in degrees."""
    for move, arguments in _MOVE.findall(element.get("transform", "")):
        numbers = [float(number) for number in arguments.split(",")]
        if move == "rotate":
            angle += numbers[0]
        else:
            at += complex(*numbers) * 1j ** (angle / 90)
    if element.tag == _TEXT and element.get("opacity") != "0":
        yield {
            "text": "".join(element.itertext()),
            "x": at.real,
            "y": at.imag,
            "angle": angle,
            "anchor": element.get("text-anchor", "start"),
            "size": float(element.attrib["font-size"].removesuffix("px")),
            "colour": element.get("fill", INK),
        }
    for child in element:
        yield from _labels(child, at, angle)
