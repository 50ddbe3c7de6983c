"""The fast path for CSV as programs write it: a row per line, equal lengths, short cells.

numpy parses the cells into fixed-width bytes, and these are numbered without becoming Python strings. For any
other file the answer is None, and the `csv` module reads it.
"""

import io

import numpy as np
from numpy.typing import NDArray

from studies import limits
from studies.intake.tables.columns import Codes, Column
from studies.intake.tables.grid import Grid, check_size, clean

_PIECE = 32 * limits.MB
_SAMPLE = 50_000
_WORD = 8
_MAX_COLUMNS = 2000
_MAX_GROWTH = 12


def read_regular(name: str, text: str, separator: str) -> Grid | None:
    data = text.encode().rstrip(b"\r\n")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    if not data or b"\r" in data or b"\0" in data or data.startswith(b"\n") or b"\n\n" in data:
        return None
    rows = data.count(b"\n") + 1
    check_size(name, rows=rows, columns=1)
    pieces: list[list[Column[str]]] = []
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _PIECE) + 1 or len(data)
        piece = _read_piece(data[start:end], separator)
        if piece is None or (pieces and len(piece) != len(pieces[0])):
            return None
        check_size(name, rows=rows, columns=len(piece))
        pieces.append(piece)
        start = end
    columns = pieces[0] if len(pieces) == 1 else [Column.joined(parts) for parts in zip(*pieces, strict=True)]
    return Grid([column.map(clean) for column in columns], np.arange(1, rows + 1))


def _read_piece(data: bytes, separator: str) -> list[Column[str]] | None:
    rows = data.count(b"\n") + (not data.endswith(b"\n"))
    if b'"' in data and not _quotes_enclose_cells(data, separator):
        return None
    head = data[: data.find(b"\n", _SAMPLE) + 1 or None]
    tail = data[data.rfind(b"\n", 0, -_SAMPLE) + 1 :]
    try:
        sample = _parse(head.rstrip(b"\n") + b"\n" + tail, separator, np.dtype(object), dimensions=2)
        if sample.shape[1] > _MAX_COLUMNS:
            return None
        widths = [(max(map(len, cells)) * 5 // 4 // _WORD + 1) * _WORD for cells in sample.T]
        if rows * sum(widths) > _MAX_GROWTH * len(data):
            return None
        cells = _parse(data, separator, np.dtype([("", f"S{width}") for width in widths]), dimensions=1)
    except ValueError:
        return None
    if len(cells) != rows:
        return None
    columns = []
    for field, width in zip(cells.dtype.names or (), widths, strict=True):
        column = np.ascontiguousarray(cells[field])
        first, codes = _number(column.view(np.uint64).reshape(rows, -1))
        values = column[first].tolist()
        if max(map(len, values)) == width:  # It may have been cut off.
            return None
        columns.append(Column(b"\0".join(values).decode().split("\0"), codes))
    return columns


def _parse(
    data: bytes, separator: str, dtype: np.dtype[np.generic], *, dimensions: int
) -> NDArray[np.generic]:
    # Latin-1 maps each byte to itself, so UTF-8 passes through unchanged.
    lines = io.TextIOWrapper(io.BytesIO(data), "latin-1", newline="\n")
    return np.loadtxt(  # type: ignore[call-overload,no-any-return]
        lines, dtype, comments=None, delimiter=separator, quotechar='"', ndmin=dimensions
    )


def _quotes_enclose_cells(data: bytes, separator: str) -> bool:
    """Whether each quotation mark opens or closes a cell, or is doubled. numpy would let others pass."""
    letters = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(letters == ord('"'))
    outside = np.concatenate([letters[quotes[0::2] - 1], letters[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(np.isin(outside, list(f'"\n{separator}'.encode())).all())


def _number(words: NDArray[np.uint64]) -> tuple[Codes, Codes]:
    """Number the distinct rows by first appearance: where each first stands, and each row's number.

    Each row is hashed to a slot that remembers the earliest row to reach it. Rows that differ from that one
    go into another round with another hash. This takes linear time, where sorting would not.
    """
    parts = [np.ascontiguousarray(part) for part in words.T if part.any()]
    size = len(words)
    earliest = np.empty(size, np.intp)
    rows = np.arange(size)
    factor = 0x9E3779B97F4A7C15
    while len(rows):
        hashes = np.zeros(len(rows), np.uint64)
        for part in parts:
            hashes ^= part
            hashes *= np.uint64(factor)
            hashes ^= hashes >> np.uint64(32)
        bits = len(rows).bit_length()
        slots = (hashes * np.uint64(factor) >> np.uint64(64 - bits)).view(np.intp)
        table = np.full(1 << bits, size)
        np.minimum.at(table, slots, np.arange(len(rows)))
        found = table[slots]
        earliest[rows] = rows[found]
        differs = np.zeros(len(rows), np.bool_)
        for part in parts:
            differs |= part != part[found]
        again = np.flatnonzero(differs)
        rows, parts = rows[again], [part[again] for part in parts]
        factor = (factor * 6364136223846793005 + 2) % 2**64
    is_first = earliest == np.arange(size)
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[earliest]
