"""Agreement in single mode against multi mode, and by vocabulary."""

from studies.analysis.results.document import Document, ModeAgreement
from studies.reports import numbers
from studies.reports.charts.plots import Dot, intervals
from studies.reports.content import measures
from studies.reports.content.agreement import agreement_axis, caution_note, marked
from studies.reports.content.measures import BRIEF, KAPPA, NUMBER, count
from studies.reports.content.wording import (
    INTERVALS,
    MODES,
    Score,
    cut_note,
    direction,
    names,
    outcome_of,
    sentences,
    span,
)
from studies.reports.outline import Block, Column, Section, figure, section, tabulate

MOST_CONCEPTS = 30
_VERDICTS = {
    1: "Multi mode lowered agreement",
    -1: "Multi mode raised agreement",
    0: "No difference in agreement could be shown",
}
_DIFFERENCE = Column(
    "Single − multi",
    "number",
    meaning="Above zero, raters agreed more when they judged one concept at a time.",
)


def finding(document: Document) -> str:
    compared = document["modes"]
    if not compared:
        return (
            "The modes cannot be compared, since no concept was judged in both." if document["design"] else ""
        )
    difference, single, multi = (
        compared["difference"],
        compared["single"]["value"],
        compared["multi"]["value"],
    )
    reason = difference["estimate"].get("reason", "")
    if single is None or multi is None:
        return f"Agreement cannot be compared between the modes. {reason}"
    levels = (
        f"mean κ was {numbers.number(single, BRIEF)} in single mode and {numbers.number(multi, BRIEF)} in "
        "multi mode"
    )
    if difference["p"] is None:
        return f"The {levels}; the difference cannot be tested. {reason}"
    return sentences(
        f"{_VERDICTS[direction(difference)]}: {levels} (difference {outcome_of(difference)}).",
        "The test rests in part on few ratings, so read it with care."
        * ("caution" in difference["estimate"]),
    )


def modes(document: Document) -> Section | None:
    questions = [each for each in document["questions"] if each["modes"]]
    if not document["modes"]:
        return section("vocabularies", "Vocabularies", *_vocabularies(document))
    dots = [
        Dot(marked(each), each["modes"][mode], MODES[mode])
        for each in questions[:MOST_CONCEPTS]
        if each["modes"]
        for mode in MODES
    ]
    rows: list[tuple[str, ModeAgreement | None]] = [("All concepts", document["modes"])]
    if len(document["vocabularies"]) > 1:
        rows += [(f"All of {each['name']}", each["modes"]) for each in document["vocabularies"]]
    rows += [(marked(each), each["modes"]) for each in questions]
    table = tabulate(
        "modes",
        "Fleiss κ in each mode",
        [(name, compared) for name, compared in rows if compared],
        [
            (measures.CONCEPT, lambda row: row[0]),
            (NUMBER.called(MODES["single"]), lambda row: row[1]["single"]),
            (NUMBER.called(MODES["multi"]), lambda row: row[1]["multi"]),
            (_DIFFERENCE, lambda row: row[1]["difference"]["estimate"]),
            (measures.P, lambda row: row[1]["difference"]["p"]),
        ],
        note=sentences("The p-values are not adjusted for the number of concepts.", caution_note(questions)),
    )
    left_out = [each["name"] for each in questions if not each["comparable"]]
    note = sentences(INTERVALS, cut_note(len(questions), "concepts", MOST_CONCEPTS))
    return section(
        "modes",
        "Agreement by mode and vocabulary",
        sentences(finding(document), f"The means leave out {names(left_out)}." if left_out else ""),
        figure("modes", "Agreement in each mode", intervals(dots, agreement_axis(KAPPA.title)), note),
        table,
        *_vocabularies(document),
    )


def _vocabularies(document: Document) -> list[Block | None]:
    if len(document["vocabularies"]) < 2:
        return []
    reach = span(Score(each["name"], each["fleiss_kappa"]) for each in document["vocabularies"])
    table = tabulate(
        "vocabularies",
        "Mean agreement in each vocabulary",
        document["vocabularies"],
        [
            (measures.VOCABULARY, lambda each: each["name"]),
            (count("Concepts"), lambda each: len(each["concepts"])),
            (Column("Left out"), lambda each: ", ".join(each["left_out"])),
            (KAPPA, lambda each: each["fleiss_kappa"]),
            (measures.ICC, lambda each: each["icc_1k"]),
        ],
    )
    return [reach and f"Between the vocabularies, mean κ ran {reach}.", table]
