"""Books in TEI Lite: their paragraphs and figures in, and their sentences marked up out."""

from pathlib import Path

from studies import limits
from studies.intake.items import ItemRow
from studies.intake.tables.grid import read_bytes
from studies.intake.tei.book import CAPTION, TIED_BY, Book, read_book
from studies.intake.tei.markup import Mark, mark_up

__all__ = ["CAPTION", "TIED_BY", "Book", "Mark", "mark_up", "read_book", "read_tei"]


def read_tei(path: Path) -> list[ItemRow]:
    """The book's paragraphs in reading order, each in the unit of its figure (see `read_book`)."""
    book = read_book(path.name, read_bytes(path, limit=limits.XML_BYTES))
    return book.rows + book.repeats
