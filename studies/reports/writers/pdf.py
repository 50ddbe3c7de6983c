"""PDF, set by typst from layouts/report.typ."""

from studies.reports.charts.drawing import for_typst
from studies.reports.outline import Report
from studies.reports.typeset import typeset
from studies.reports.writers.printed import printed_report


def pdf(report: Report) -> bytes:
    return typeset("report.typ", printed_report(report, lambda figure: for_typst(figure.svg)), "pdf")
