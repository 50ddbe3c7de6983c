"""A table as LaTeX, for a document that loads booktabs and longtable."""

import textwrap
from typing import Any

from studies.reports.outline import SIMULATED, Table
from studies.reports.writers.printed import printed_table

LONGEST_LINE = 24
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these two would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
        # The signs in our own headings, which pdfLaTeX does not know as characters.
        "−": "$-$",
        "κ": r"$\kappa$",
        "α": r"$\alpha$",
        "λ": r"$\lambda$",
        "ε": r"$\varepsilon$",
        "\u2068": "",
        "\u2069": "",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def latex_table(table: Table, *, simulated: bool) -> bytes:
    printed = printed_table(table, len(table.rows), set())
    caption = " ".join(filter(None, [f"{printed['title']}.", printed["note"], SIMULATED * simulated]))
    size = "scriptsize" if len(table.columns) > 5 else "small"
    head = rf"\toprule {' & '.join(map(_heading, printed['columns']))} \\ \midrule"
    lines = [
        r"% Needs \usepackage{booktabs,longtable}, and XeLaTeX or LuaLaTeX for scripts other than Latin.",
        rf"\begingroup\{size}\setlength{{\tabcolsep}}{{3pt}}",
        rf"\begin{{longtable}}{{{_alignment(printed['rows'])}}}",
        rf"\caption{{{escape(caption)}}}\label{{tab:{table.key}}}\\",
        rf"{head}\endfirsthead",
        rf"{head}\endhead",
        *(" & ".join(_cell(cell, printed["stacked"]) for cell in row) + r" \\" for row in printed["rows"]),
        r"\bottomrule",
        r"\end{longtable}",
        *(rf"\noindent{_mark(each['mark'])} {escape(each['text'])}\par" for each in printed["reasons"]),
        r"\endgroup",
    ]
    return "\n".join([*lines, ""]).encode()


def _alignment(rows: list[list[dict[str, Any]]]) -> str:
    """Numbers to the right, names to the left, and longer texts as paragraphs that share the room."""
    columns = list(zip(*rows, strict=True))
    long = [any(len(cell["text"]) > LONGEST_LINE for cell in cells) for cells in columns]
    share = max(0.2, (0.9 - 0.13 * long.count(False)) / max(1, sum(long)))
    return "".join(
        rf"p{{{share:.2f}\linewidth}}" if wraps else "r" if cells[0]["numeric"] else "l"
        for cells, wraps in zip(columns, long, strict=True)
    )


def _stack(lines: list[str], side: str, anchor: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _heading(column: dict[str, Any]) -> str:
    lines = textwrap.wrap(column["title"], 12, break_long_words=False)
    return _stack(list(map(escape, lines)), "r" if column["numeric"] else "l", "b")


def _mark(mark: str) -> str:
    return mark and rf"\textsuperscript{{{mark}}}"


def _cell(cell: dict[str, Any], stacked: bool) -> str:
    parts = [escape(cell["text"]) + _mark(cell["mark"])]
    if cell["interval"]:
        parts.append(f"({escape(cell['interval'])})")
    return _stack(parts, "r", "t") if stacked else " ".join(parts)
