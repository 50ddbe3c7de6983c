"""Reads a classifier's labels: a row per item and concept, a column per concept, or a column of names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from studies.analysis.results.answers import Codes
from studies.analysis.results.snapshot import NOT_RATED
from studies.csv_text import unguard
from studies.errors import InputError
from studies.intake.cells import members, number, yes_or_no
from studies.intake.ratings import names
from studies.intake.tables import Table, read_table
from studies.intake.tables.table import key, quoted

_ITEM = (*names.ITEM, "name", "path")
_VALUE = (*names.LABEL, "prediction", "predictions", "predicted", "output", "probability")
_NONE_APPLIES = {"", "none", "nothing", "-", "[]"}
_UNKNOWN = -1

Labels = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class ModelLabels:
    """`labels` has shape (concepts, items), and holds 1, 0 or NOT_RATED."""

    item_ids: NDArray[np.int64]
    labels: Labels
    notes: list[str]


def read_model_labels(path: Path, *, items: Mapping[str, int], concepts: Sequence[str]) -> ModelLabels:
    """`items` gives the id of each of the study's names."""
    spelled = {key(name) or name: place for place, name in enumerate(concepts)}
    spelled |= {name: place for place, name in enumerate(concepts)}
    known = {*spelled, *_VALUE}
    table = read_table(path, lambda keys: not keys.isdisjoint(_ITEM) and not keys.isdisjoint(known))
    ticks = {at: place for at, title in enumerate(table.header) if (place := _place(title, spelled)) >= 0}
    item = table.known(_ITEM, but=list(ticks))
    if item is None:
        raise InputError(f"{table.name} needs a column called “item”. It has {quoted(table.titles(), 20)}.")
    notes = list(table.notes)
    table, ids = _of_the_study(table, item, items, notes)
    item_ids, column = np.unique(ids, return_inverse=True)
    labels = np.full((len(concepts), len(item_ids)), NOT_RATED, np.int8)
    concept = table.known(names.QUESTION, but=[item, *ticks])
    value = table.known(_VALUE, but=[item, concept, *ticks])
    if ticks:
        for at, place in ticks.items():
            _fill(labels, table, np.full(len(table), place), column, _values(table, at))
    elif concept is not None and value is not None:
        _fill(labels, table, _concepts(table, concept, spelled, concepts), column, _values(table, value))
    elif value is not None and len(concepts) == 1 and None not in map(_value, table.columns[value].values):
        _fill(labels, table, np.zeros(len(table), np.intp), column, _values(table, value))
    elif value is not None:
        labels[:] = 0
        cells = table.columns[value]
        chosen = np.array([_chosen(table, value, cell, spelled, concepts) for cell in cells.values], np.int8)
        np.maximum.at(labels.T, column, chosen[cells.codes])
    else:
        raise InputError(
            f"{table.name} needs a column for each concept ({quoted(concepts, 4)}), or the columns “concept” "
            f"and “value”, or a column “labels”. It has {quoted(table.titles(), 20)}."
        )
    if (labels == NOT_RATED).all():
        raise InputError(f"{table.name} holds no labels: every cell is empty.")
    if absent := [name for name, row in zip(concepts, labels, strict=True) if (row == NOT_RATED).all()]:
        notes.append(f"The file has no labels for {quoted(absent)}.")
    return ModelLabels(item_ids, labels, notes)


def _place(cell: str, spelled: Mapping[str, int]) -> int:
    return spelled.get(cell, spelled.get(unguard(cell), spelled.get(key(cell), _UNKNOWN)))


def _of_the_study(table: Table, at: int, items: Mapping[str, int], notes: list[str]) -> tuple[Table, Codes]:
    """The rows that name an item of the study, and its id. A path serves for the file name that ends it."""
    files = Counter(map(_file_name, items))
    by_file = {_file_name(name): pk for name, pk in items.items() if files[_file_name(name)] == 1}
    column = table.columns[at]
    found = [
        items.get(c) or items.get(unguard(c)) or by_file.get(_file_name(c), _UNKNOWN) for c in column.values
    ]
    ids = np.array(found, np.intp)[column.codes]
    strangers = [name for name, pk in zip(column.values, found, strict=True) if pk == _UNKNOWN]
    if len(strangers) == len(found):
        raise InputError(
            f"{table.name} names items like {quoted(strangers[:2])}, and the study like "
            f"{quoted(list(items)[:2])}. Use the study's names."
        )
    if strangers:
        notes.append(f"The study has no item called {quoted(strangers, 3)}, so those rows were passed over.")
    return table.take(ids != _UNKNOWN), ids[ids != _UNKNOWN]


def _file_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name


def _value(cell: str) -> int | None:
    """A yes, a no, or a probability, which is a yes above one half."""
    if not cell:
        return NOT_RATED
    said, probability = yes_or_no(cell), number(cell, decimal_comma=True)
    if said is None and probability is not None and 0 <= probability <= 1:
        said = probability > 0.5
    return None if said is None else int(said)


def _values(table: Table, at: int) -> Labels:
    column = table.columns[at]
    values = list(map(_value, column.values))
    if None in values:
        cell = column.values[values.index(None)]
        raise InputError(
            f"{_first(table, at, cell)}: {quoted([cell])} under “{table.title(at)}” is no label. "
            "Write 1 or 0, yes or no, or a probability, and leave the cell empty where there is none."
        )
    return np.array(values, np.int8)[column.codes]


def _concepts(table: Table, at: int, spelled: Mapping[str, int], concepts: Sequence[str]) -> Codes:
    column = table.columns[at]
    places = [_place(cell, spelled) for cell in column.values]
    if _UNKNOWN in places:
        raise _no_concept(table, at, column.values[places.index(_UNKNOWN)], concepts)
    return np.array(places, np.intp)[column.codes]


def _chosen(
    table: Table, at: int, cell: str, spelled: Mapping[str, int], concepts: Sequence[str]
) -> list[bool]:
    # A concept's name may hold a comma or a semicolon, but never a bar.
    for separator in "|;,":
        places = {_place(name, spelled) for name in members(cell, separator)}
        if _UNKNOWN not in places:
            return [place in places for place in range(len(concepts))]
    if cell.casefold() in _NONE_APPLIES:
        return [False] * len(concepts)
    raise _no_concept(table, at, cell, concepts)


def _fill(labels: Labels, table: Table, concept: Codes, item: Codes, values: Labels) -> None:
    given = values != NOT_RATED
    labels[concept[given], item[given]] = values[given]
    if (clash := given & (labels[concept, item] != values)).any():
        raise InputError(
            f"{table.place(int(clash.argmax()))}: another row gives this item the opposite label. Keep one, "
            "and import each model from a file of its own."
        )


def _first(table: Table, at: int, cell: str) -> str:
    return table.place(int(table.columns[at].equals(cell).argmax()))


def _no_concept(table: Table, at: int, cell: str, concepts: Sequence[str]) -> InputError:
    return InputError(
        f"{_first(table, at, cell)}: {quoted([cell])} is not among the concepts {quoted(concepts, 10)}. "
        "Use the study's names, and join several with “|”."
    )
