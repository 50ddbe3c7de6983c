"""Items from a table: passages of text, or metadata and gold answers for images."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from studies import limits
from studies.errors import InputError
from studies.intake.archives import leaves_folder
from studies.intake.cells import members, yes_or_no
from studies.intake.images import is_image_name
from studies.intake.tables import Table, read_table
from studies.intake.tables.table import key, quoted

_NAME = ("item", "itemid", "itemname", "id", "name", "instanceid", "taskid", "task", "passageid", "textid")
_IMAGE = ("image", "imagename", "imagefile", "filename", "file", "picture", "photo", "img", "path", "figure")
_TEXT = ("text", "passage", "paragraph", "sentence", "content", "utterance", "tweet", "body")
_UNIT = ("unit", "unitid")
_GOLD = ("gold", "goldanswer", "goldlabel", "goldlabels")
_NONE_APPLIES = {"none", "nothing", "-", "–", "—"}


@dataclass(frozen=True)
class ItemRow:
    """One item. `unit` is empty where the file names none."""

    name: str
    unit: str = ""
    image: str = ""
    """The name of an image file, relative to the study's images."""
    text: str = ""
    before: str = ""
    """Of a sentence, its paragraph up to it: `before + text + after` is the whole paragraph."""
    after: str = ""
    size: Literal["paragraph", "sentence", ""] = ""
    gold: tuple[str, ...] | None = None
    """The concepts that apply. None means that there is no gold answer."""
    metadata: dict[str, str] = field(default_factory=dict)


def read_items(path: Path, concepts: Sequence[str] = ()) -> list[ItemRow]:
    """Read a table of items. With `concepts`, gold answers are checked, and may have a column per concept.

    A row without text describes an image. Without a column of names, an image is named after its file and a
    passage after its place in the table.
    """
    table = read_table(path, _is_header)
    if len(table) > limits.ITEMS:
        raise InputError(f"{table.name} has more than {limits.ITEMS:,} items. Split it into several studies.")
    named, image, text, unit, gold = (table.known(keys) for keys in (_NAME, _IMAGE, _TEXT, _UNIT, _GOLD))
    if image is None and text is None and named is None:
        raise InputError(
            f"{table.name} needs a column called “item”, “image” or “text”. It has {quoted(table.titles())}."
        )
    used = {named, image, text, unit, gold}
    ticks = _concept_columns(table, concepts, used) if gold is None else {}
    others = [index for index in range(len(table.header)) if index not in used | set(ticks.values())]
    golds = _gold_by_names(table, gold, concepts) if gold is not None else _gold_by_ticks(table, ticks)
    extras = {table.title(index): table.columns[index].cells() for index in others}

    def cells(index: int | None) -> list[str]:
        return [""] * len(table) if index is None else table.columns[index].cells()

    rows = []
    for row, (name, file, passage, group) in enumerate(
        zip(*map(cells, (named, image, text, unit)), strict=True)
    ):
        file = _image_name(table, row, file or (name if not passage and is_image_name(name) else ""))
        if named is None:
            name = f"passage-{row + 1}" if passage else file
        if text is not None and not passage and not file:
            raise InputError(
                f"{table.place(row)}: there is neither a text nor an image. Add one, or delete the row."
            )
        rows.append(
            ItemRow(
                name=name,
                unit=group or (file if passage else ""),
                image=file,
                text=passage,
                size="paragraph" if passage else "",
                gold=golds[row],
                metadata={title: column[row] for title, column in extras.items() if column[row]},
            )
        )
    _check_names(table, rows)
    return rows


def read_texts(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """For the items of a ratings file: each one's text, and each one's unit. Items may lack a text."""
    table = read_table(path, _is_header)
    named, text, unit = (table.known(keys) for keys in (_NAME, _TEXT, _UNIT + _IMAGE))
    if named is None or text is None or named == text:
        raise InputError(
            f"{table.name} needs the columns “item” and “text”. It has {quoted(table.titles())}.",
            field="texts",
        )
    texts: dict[str, str] = {}
    names = table.columns[named].cells()
    for row, (name, passage) in enumerate(zip(names, table.columns[text].cells(), strict=True)):
        if passage and texts.setdefault(name, passage) != passage:
            raise InputError(
                f"{table.place(row)}: the item {quoted([name])} already has another text. Give each item "
                "one.",
                field="texts",
            )
    units = names if unit is None else table.columns[unit].cells()
    return texts, {name: own or name for name, own in zip(names, units, strict=True)}


def split_sentences(rows: Sequence[ItemRow], language: str) -> list[ItemRow]:
    """Each paragraph as its sentences, named “paragraph.s1” and so on. Other rows stay as they are.

    A paragraph's gold answer says nothing of one sentence, so it is kept only where there is just one.
    """
    result = []
    for row in rows:
        if row.size != "paragraph":
            result.append(row)
            continue
        spans = sentence_spans(row.text, language)
        result += [
            ItemRow(
                name=sentence_name(row.name, number),
                unit=row.unit,
                image=row.image,
                text=row.text[start:end],
                before=row.text[:start],
                after=row.text[end:],
                size="sentence",
                gold=row.gold if len(spans) == 1 else None,
                metadata=row.metadata,
            )
            for number, (start, end) in enumerate(spans, 1)
        ]
    return result


def sentence_name(paragraph: str, number: int) -> str:
    return f"{paragraph}.s{number}"


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. Only white space lies outside them."""
    from sentencex import get_sentence_boundaries

    found = get_sentence_boundaries(language.split("-")[0].lower(), text)
    spans: list[tuple[int, int]] = []
    start = 0
    for end in [*(sentence["end_index"] for sentence in found), len(text)]:
        piece = text[start:end]
        if piece.strip():
            first, last = start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
            # A stray quotation mark or row of dots is no sentence to judge.
            if spans and not (re.search(r"\w", piece) and re.search(r"\w", text[slice(*spans[-1])])):
                first = spans.pop()[0]
            spans.append((first, last))
        start = max(start, end)
    return spans


def _is_header(keys: set[str]) -> bool:
    return len(keys.intersection(_NAME + _IMAGE + _TEXT)) >= (1 if len(keys) < 2 else 2)


def _image_name(table: Table, row: int, name: str) -> str:
    if leaves_folder(name) or "://" in name:
        raise InputError(
            f"{table.place(row)}: the image {quoted([name])} lies outside the study's images. "
            "Give its name inside the folder or zip."
        )
    return PurePosixPath(name.replace("\\", "/")).as_posix() if name else ""


def _check_names(table: Table, rows: list[ItemRow]) -> None:
    seen: dict[str, int] = {}
    for index, row in enumerate(rows):
        if not row.name:
            raise InputError(f"{table.place(index)}: the item has no name. Give it one, or delete the row.")
        if (earlier := seen.setdefault(row.name, index)) != index:
            raise InputError(
                f"{table.place(index)}: the item {quoted([row.name])} is also in {table.row_word} "
                f"{table.numbers[earlier]}. Give each item one row and its own name."
            )


def _concept_columns(table: Table, concepts: Sequence[str], used: set[int | None]) -> dict[str, int]:
    columns = {title.casefold(): index for index, title in enumerate(table.header) if index not in used}
    return {concept: columns[concept.casefold()] for concept in concepts if concept.casefold() in columns}


def _gold_by_ticks(table: Table, ticks: dict[str, int]) -> list[tuple[str, ...] | None]:
    """A row with any cell filled has a gold answer, in which an empty cell is a no."""
    answers: list[tuple[str, ...] | None] = [None] * len(table)
    for concept, index in ticks.items():
        for row, cell in enumerate(table.columns[index].cells()):
            if not cell:
                continue
            applies = yes_or_no(cell)
            if applies is None:
                raise InputError(
                    f"{table.place(row)}: {quoted([cell])} under “{concept}” is not a gold answer. Write "
                    "yes or no."
                )
            answers[row] = (answers[row] or ()) + ((concept,) if applies else ())
    return answers


def _gold_by_names(table: Table, index: int, concepts: Sequence[str]) -> list[tuple[str, ...] | None]:
    spelled = {key(concept): concept for concept in concepts} | {name: name for name in concepts}

    def concept_of(name: str) -> str | None:
        return spelled.get(name) or spelled.get(key(name) or name) if concepts else name

    def answer(cell: str) -> tuple[str, ...] | None:
        if not cell:
            return None
        if cell.casefold() in _NONE_APPLIES and not (concepts and concept_of(cell)):
            return ()
        # A concept's name may hold a comma or a semicolon, but never a bar.
        for separator in "|;,":
            found = [concept_of(name) for name in members(cell, separator)]
            if None not in found:
                return tuple(sorted({name for name in found if name}, key=list(concepts or found).index))
        row = int(table.columns[index].equals(cell).argmax())
        raise InputError(
            f"{table.place(row)}: the gold answer {quoted([cell])} is not among the concepts "
            f"{quoted(concepts, 10)}. Join several with “|”, and write “none” where none applies."
        )

    return table.columns[index].map(answer).cells()
