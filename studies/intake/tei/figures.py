"""Which figure each paragraph of a book belongs to."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from studies.intake.archives import leaves_folder
from studies.intake.tei.prose import text_of
from studies.intake.tei.tree import Element

_MENTION = re.compile(r"\b(?:fig(?:ure|ura)?s?|abb(?:ildung)?|afb)\.? ?(\d+(?:[.-]\d+)?)", re.IGNORECASE)
_REND = re.compile(r"\bimage\(([^)]+)\)")


@dataclass(frozen=True, eq=False)
class Figure:
    element: Element
    section: Element | None
    """The innermost division of the body that holds it. None in front and back matter."""
    unit: str
    image: str
    caption: str


@dataclass(frozen=True, eq=False)
class Paragraph:
    element: Element
    section: Element
    text: str


def image_of(figure: Element, files: dict[str, str]) -> str:
    """The image's name, from `graphic` (P5), `entity` (P4) or the ways that projects add.

    It is only ever compared with the names of the images that the user gave. Of an address, or of a path that
    leads elsewhere, the last part is kept.
    """
    graphics = [child for child in figure.descendants() if child.tag == "graphic"]
    for attributes in (element.attributes for element in (*graphics, figure)):
        entity, rend = attributes.get("entity", ""), _REND.search(attributes.get("rend", ""))
        name = unquote(attributes.get("url", "")) or files.get(entity, entity) or (rend[1] if rend else "")
        if name := name.replace("\0", "").strip():
            if leaves_folder(name) or "://" in name:
                name = PureWindowsPath(name.split("?")[0]).name.strip(".")
            return PurePosixPath(name.replace("\\", "/")).as_posix() if name else ""
    return ""


def caption_of(figure: Element) -> str:
    parts = {child.tag: child for child in reversed(figure.elements)}
    return next((text_of(parts[tag]) for tag in ("head", "p", "figDesc") if tag in parts), "")


def tie(paragraphs: list[Paragraph], figures: list[Figure]) -> dict[Paragraph, tuple[Figure, str]]:
    """Each paragraph's figure, and whether it is tied by "reference" or by "position".

    A paragraph goes to the nearest figure that it refers to. Each figure then takes the paragraph that holds
    it, and those just before and after it in its section. Where figures compete, one that has none comes first.
    """
    ties = {}
    by_id = {figure.element.attributes.get("id"): figure for figure in figures}
    by_number: dict[str, list[Figure]] = {}
    for figure in figures:
        printed = _MENTION.match(figure.caption)
        by_number.setdefault(printed[1] if printed else figure.element.attributes.get("n", ""), []).append(
            figure
        )
    for paragraph in paragraphs:
        meant = [by_id[target] for target in _targets(paragraph.element) if target in by_id]
        meant += [
            figure for number in _MENTION.findall(paragraph.text) for figure in by_number.get(number, ())
        ]
        if meant:
            ties[paragraph] = (min(meant, key=lambda figure: _distance(paragraph, figure)), "reference")

    starts = [paragraph.element.start for paragraph in paragraphs]
    around = {figure: _around(figure, paragraphs, starts) for figure in figures}
    served = {figure for figure, _ in ties.values()}
    for figure, (holder, *_) in around.items():
        if holder and holder not in ties:
            ties[holder] = (figure, "position")
            served.add(figure)
    for only_unserved in (True, False):
        for figure, (_, *neighbours) in around.items():
            for neighbour in neighbours:
                if neighbour and neighbour not in ties and not (only_unserved and figure in served):
                    ties[neighbour] = (figure, "position")
                    served.add(figure)
    return ties


def _targets(paragraph: Element) -> list[str]:
    pointers = (child for child in paragraph.descendants() if child.tag in ("ref", "ptr"))
    return [name.removeprefix("#") for ref in pointers for name in ref.attributes.get("target", "").split()]


def _distance(paragraph: Paragraph, figure: Figure) -> int:
    return max(figure.element.start - paragraph.element.end, paragraph.element.start - figure.element.end, 0)


def _around(figure: Figure, paragraphs: list[Paragraph], starts: list[int]) -> list[Paragraph | None]:
    """The paragraph that holds the figure, the one before, and the one after."""
    after = bisect_left(starts, figure.element.start)
    is_held = after > 0 and paragraphs[after - 1].element.end > figure.element.start
    places = (after - 1, after - 2, after) if is_held else (-1, after - 1, after)
    found = (paragraphs[place] if 0 <= place < len(paragraphs) else None for place in places)
    return [paragraph if paragraph and paragraph.section is figure.section else None for paragraph in found]
