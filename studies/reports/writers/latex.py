"""A table as LaTeX, for a document that loads booktabs and longtable."""

from typing import Any

from studies.reports.outline import SIMULATED, Table
from studies.reports.writers.printed import printed_table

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
        "\u2068": "",
        "\u2069": "",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def latex_table(table: Table, *, simulated: bool) -> bytes:
    printed = printed_table(table, len(table.rows), set())
    caption = " ".join(filter(None, [f"{printed['title']}.", printed["note"], SIMULATED * simulated]))
    alignment = "".join("r" if column["numeric"] else "l" for column in printed["columns"])
    lines = [
        r"% Needs \usepackage{booktabs,longtable}, and XeLaTeX or LuaLaTeX for scripts other than Latin.",
        rf"\begin{{longtable}}{{{alignment}}}",
        rf"\caption{{{escape(caption)}}}\label{{tab:{table.key}}}\\",
        r"\toprule",
        " & ".join(escape(column["title"]) for column in printed["columns"]) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in printed["rows"]),
        r"\bottomrule",
        r"\end{longtable}",
        *(
            rf"\noindent\textsuperscript{{{each['mark']}}} {escape(each['text'])}\par"
            for each in printed["reasons"]
        ),
    ]
    return "\n".join([*lines, ""]).encode()


def _cell(cell: dict[str, Any]) -> str:
    text = escape(cell["text"] + (f" ({cell['interval']})" if cell["interval"] else ""))
    return text + (rf"\textsuperscript{{{cell['mark']}}}" if cell["mark"] else "")
