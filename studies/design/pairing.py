"""Ties passages to their images."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from unicodedata import normalize

from django.db.models import Q, QuerySet

from studies.design.access import Visitor, log
from studies.design.freeze import changing_items
from studies.design.models import Item, Study
from studies.errors import InputError
from studies.intake.images import is_image_name
from studies.intake.tei import CAPTION, TIED_BY

IMAGE_FIELDS = ("image_name", "image", "original", "digest", "width", "height")


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(normalize("NFC", name).replace("\\", "/").casefold())


def _stem(name: str) -> str:
    """Only an image's extension goes: the “.2” of “scan.2” is part of the name."""
    return _path(name).stem if is_image_name(name) else _path(name).name


# A table or a book may name an image in another case, without its folder, or without its extension.
SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: str(_path(name)),
    lambda name: f"{_path(name).parent.name}/{_path(name).name}",
    lambda name: f"{_path(name).parent.name}/{_stem(name)}",
    lambda name: _path(name).name,
    _stem,
)


class ImageFinder:
    """Finds the one image that a name can mean."""

    def __init__(self, study: Study) -> None:
        self._indexes = [defaultdict[str, list[str]](list) for _ in SPELLINGS]
        names = list(study.items.exclude(image="").values_list("image_name", flat=True).distinct())
        self._folders = {_path(name).parent.name for name in names} - {""}
        for name in names:
            for spell, index in zip(SPELLINGS, self._indexes, strict=True):
                index[spell(name)].append(name)

    def find(self, name: str) -> str | None:
        folder = _path(name).parent.name
        for spell, index in zip(SPELLINGS, self._indexes, strict=True):
            if found := index.get(spell(name)):
                # Where the study has a folder “cats”, “cats/1.jpg” never means “dogs/1.jpg”.
                elsewhere = folder in self._folders and _path(found[0]).parent.name != folder
                return found[0] if len(found) == 1 and not elsewhere else None
        return None


def awaiting_image(study: Study) -> QuerySet[Item]:
    """Passages that name an image which has not come in."""
    return study.items.filter(image="").exclude(image_name="")


def link_images(*, study: Study) -> None:
    """Give passages the images that they name, whichever of the two came first."""
    waiting = defaultdict(list)
    for pk, name in awaiting_image(study).values_list("id", "image_name"):
        waiting[name].append(pk)
    if not waiting:
        return
    finder = ImageFinder(study)
    for wanted, ids in waiting.items():
        if found := finder.find(wanted):
            with changing_items(study):
                # A passage may have taken the image's own row, and then shares its name.
                image = study.items.filter(name=found).exclude(image="").first()
                image = image or study.items.filter(image_name=found).exclude(image="")[0]
                # Passages that spell one image in two ways still form one unit.
                study.items.filter(id__in=ids, unit=wanted).update(unit=found)
                _show(study.items.filter(id__in=ids), image)


def pair_passage(*, study: Study, passage: Item, image: Item | None, actor: Visitor | None = None) -> None:
    """Move a paragraph, with its sentences, to the unit of another image, or with None out of the plan."""
    if not passage.text or (image and not image.image):
        raise InputError("Choose a passage and an image to pair it with.")
    moved = study.items.filter(Q(pk=passage.pk) | Q(paragraph=passage))
    with changing_items(study):
        if TIED_BY in passage.metadata:
            moved.update(metadata={k: v for k, v in passage.metadata.items() if k not in (CAPTION, TIED_BY)})
        if image:
            fellows = study.items.filter(digest=image.digest).exclude(text="").exclude(unit="")
            moved.update(unit=fellows.values_list("unit", flat=True).first() or image.image_name)
            _show(moved, image)
        else:
            moved.update(unit="", image_name="", image="", original="", digest="", width=0, height=0)
    target = image.image_name if image else "no image"
    log(study=study, actor=actor, action="corrected a pairing", detail=f"{passage.name} with {target}")


def _show(passages: QuerySet[Item], image: Item) -> None:
    passages.update(**{name: getattr(image, name) for name in IMAGE_FIELDS})
    Item.objects.filter(study_id=image.study_id, digest=image.digest, text="").update(unit="")
