"""What each mode cost in time, per item and per item and concept."""

from collections.abc import Sequence
from typing import Literal

from studies.analysis.results.document import Document, Pace, Times, Timing
from studies.reports import numbers
from studies.reports.charts.plots import Axis, Dot, intervals
from studies.reports.content import measures
from studies.reports.content.measures import SECONDS, count
from studies.reports.content.wording import MODES, cut_note, direction, outcome_of, sentences
from studies.reports.outline import Cell, Column, Figure, Section, Table, figure, section, tabulate
from studies.reports.text import counted

MOST_RATERS = 30
_VERDICTS = {1: "Multi mode was faster", -1: "Single mode was faster", 0: "Neither mode was clearly faster"}
_IDLE = count("Idle", "Answers that took so long that the rater was probably away. They are kept.")


def finding(document: Document) -> str:
    if not (found := document["times"]):
        return ""
    means = {each["mode"]: each["per_judgement"]["mean"]["value"] for each in found["by_mode"]}
    paces = [
        f"{numbers.number(mean, SECONDS)} s in {mode} mode"
        for mode, mean in means.items()
        if mean is not None
    ]
    if not paces:
        return ""
    levels = f"one {document['noun']} and concept took on average {' and '.join(paces)}"
    for comparison in found["comparisons"]:
        if not comparison["vocabulary"] and (test := comparison["per_judgement"])["p"] is not None:
            return f"{_VERDICTS[direction(test)]}: {levels} (difference {outcome_of(test, SECONDS, ' s')})."
    return f"{levels.capitalize()}."


def times(document: Document) -> Section | None:
    if not (found := document["times"]):
        return None
    noun = document["noun"]
    several = len({each["vocabulary"] for each in found["by_vocabulary"]}) > 1
    idle = f"{counted(found['idle'], 'answer')} counted as idle. {found['idle_rule']}"
    return section(
        "times",
        "Time",
        sentences(finding(document), f"In all, rating took {found['total_hours']:,.2f} hours.", idle),
        _by_rater(found, "per_item", f"per {noun}"),
        _by_rater(found, "per_judgement", f"per {noun} and concept"),
        _table("times", "Time in each mode", found["by_mode"] + found["by_vocabulary"] * several, noun),
        _comparisons(found, noun),
        _table("times-by-rater", "Time by rater", found["by_rater"], noun),
    )


def _by_rater(found: Times, pace: Literal["per_item", "per_judgement"], per: str) -> Figure | None:
    raters = list(dict.fromkeys(each["rater"] for each in found["by_rater"]))
    drawn = set(raters[:MOST_RATERS])
    several = len({each["vocabulary"] for each in found["by_rater"]}) > 1
    rows = (found["by_vocabulary"] or found["by_mode"]) + [
        each for each in found["by_rater"] if each["rater"] in drawn
    ]
    dots = [
        Dot(
            each["rater"] or f"All, {each['mode']}" + f", {each['vocabulary']}" * several,
            each[pace]["mean"],
            MODES[each["mode"]] + f", {each['vocabulary']}" * several,
        )
        for each in rows
    ]
    note = sentences(
        "Means; those of all raters have their 95% interval.", cut_note(len(raters), "raters", MOST_RATERS)
    )
    chart = intervals(dots, Axis(f"Seconds {per}"))
    return figure(f"time-{pace.replace('_', '-')}", f"Time {per}, by rater", chart, note)


def _mean(timing: Timing, pace: Pace) -> Cell:
    """Intervals treat the raters as the sample, so one rater has none."""
    return pace["mean"]["value"] if timing["rater"] else pace["mean"]


def _table(key: str, title: str, rows: Sequence[Timing], noun: str) -> Table | None:
    several = len({each["vocabulary"] for each in rows}) > 1
    return tabulate(
        key,
        f"{title}, in seconds",
        rows,
        [
            (measures.RATER, lambda each: each["rater"]),
            (Column("Mode"), lambda each: each["mode"]),
            (measures.VOCABULARY, lambda each: (each["vocabulary"] or "All") if several else None),
            (count("Answers"), lambda each: each["answers"]),
            (_IDLE, lambda each: each["idle"]),
            (SECONDS.called(f"Median per {noun}"), lambda each: each["per_item"]["median"]),
            (SECONDS.called(f"Mean per {noun}"), lambda each: _mean(each, each["per_item"])),
            (SECONDS.called(f"Median per {noun} and concept"), lambda each: each["per_judgement"]["median"]),
            (SECONDS.called(f"Mean per {noun} and concept"), lambda each: _mean(each, each["per_judgement"])),
        ],
        most=40,
    )


def _comparisons(found: Times, noun: str) -> Table | None:
    rows = [
        (each, measure, test)
        for each in found["comparisons"]
        for measure, test in [
            (f"Per {noun}", each["per_item"]),
            (f"Per {noun} and concept", each["per_judgement"]),
            ("The same without idle answers", each["per_judgement_without_idle"]),
        ]
    ]
    return tabulate(
        "time-differences",
        "Single mode minus multi mode, in seconds",
        rows,
        [
            (measures.VOCABULARY, lambda row: row[0]["vocabulary"] or "All"),
            (Column("Time"), lambda row: row[1]),
            (Column("Compared"), lambda row: "within raters" if row[0]["paired"] else "between raters"),
            (count("Raters"), lambda row: row[0]["raters"]),
            (SECONDS.called("Difference"), lambda row: row[2]["estimate"]),
            (measures.P, lambda row: row[2]["p"]),
        ],
        note="Above zero, multi mode was faster. The rater is the unit of each test.",
    )
