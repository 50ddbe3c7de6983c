"""A report as no format in particular: sections of findings, figures and tables with typed cells."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from studies.reports.charts.drawing import to_svg
from studies.reports.charts.theme import Chart

Record = TypeVar("Record")
# A mapping is an estimate: a value with its interval, or the reason why there is none.
Cell = str | int | float | Mapping[str, Any] | None

SIMULATED = "Simulated raters: these results come from no person."
_SIMULATED_TITLE = {
    "text": "Simulated raters",
    "orient": "bottom",
    "anchor": "end",
    "fontSize": 10,
    "offset": 0,
}


@dataclass(frozen=True)
class Column:
    """What a column holds. `meaning` says in one plain line what the statistic named `term` is."""

    title: str
    kind: Literal["text", "count", "number", "percent", "p"] = "text"
    digits: int = 3
    meaning: str = ""
    own_name: str = ""

    @property
    def term(self) -> str:
        return self.own_name or self.title

    def called(self, title: str) -> "Column":
        return replace(self, title=title, own_name=self.term)


@dataclass
class Table:
    """Pages print the first `most` rows, and data files hold them all."""

    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    most: int = 120
    number: int = 0


@dataclass
class Figure:
    key: str
    title: str
    chart: Chart
    note: str = ""
    number: int = 0

    @cached_property
    def svg(self) -> str:
        return to_svg(self.chart)


Block = str | Table | Figure


@dataclass
class Section:
    """Strings among the blocks are paragraphs. The first is the finding."""

    key: str
    title: str
    blocks: Sequence[Block]


@dataclass
class Report:
    """`answers` pairs the questions of the first page with what the results say to them."""

    title: str
    subtitle: str
    simulated: bool
    answers: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    tables: list[Table] = field(init=False)
    figures: list[Figure] = field(init=False)

    def __post_init__(self) -> None:
        blocks = [block for section in self.sections for block in section.blocks]
        self.tables = [block for block in blocks if isinstance(block, Table)]
        self.figures = [block for block in blocks if isinstance(block, Figure)]
        for number, table in enumerate(self.tables, 1):
            table.number = number
        for number, figure in enumerate(self.figures, 1):
            figure.number = number
            if self.simulated:
                figure.chart = figure.chart | {"title": _SIMULATED_TITLE}


def remark_on(estimate: Mapping[str, Any]) -> str | None:
    """Why an estimate lacks its value or its interval, or why the interval is not to be trusted."""
    remark: str | None = estimate.get("reason") or estimate.get("caution")
    return remark


def tabulate(
    key: str,
    title: str,
    records: Iterable[Record],
    columns: Sequence[tuple[Column, Callable[[Record], Cell]]],
    *,
    note: str = "",
    most: int = Table.most,
) -> Table | None:
    """A row per record, without the columns that are empty throughout. No records, no table."""
    rows = [[read(record) for _, read in columns] for record in records]
    kept = [place for place in range(len(columns)) if any(row[place] not in (None, "") for row in rows)]
    if not kept:
        return None
    trimmed = [[row[place] for place in kept] for row in rows]
    return Table(key, title, [columns[place][0] for place in kept], trimmed, note, most)


def figure(key: str, title: str, chart: Chart | None, note: str = "") -> Figure | None:
    return Figure(key, title, chart, note) if chart else None


def section(key: str, title: str, *blocks: Block | None) -> Section | None:
    """A section of the blocks that exist, if any does."""
    kept = [block for block in blocks if block]
    return Section(key, title, kept) if kept else None
