"""The conditions of a design, side by side: agreement and time."""

from collections.abc import Callable, Sequence

from studies.analysis.results.document import Condition, Document
from studies.analysis.results.estimates import Estimate, Test
from studies.reports.charts.plots import Axis, Dot, Point, intervals, scatter, side_by_side
from studies.reports.content import measures
from studies.reports.content.agreement import agreement_axis
from studies.reports.content.measures import KAPPA, SECONDS, count
from studies.reports.content.wording import Score, direction, named, names, plural, sentences, span
from studies.reports.outline import Column, Figure, Section, figure, section, tabulate


def _time(condition: Condition) -> Estimate | None:
    return condition["per_judgement"]["mean"] if condition["per_judgement"] else None


def finding(document: Document) -> str:
    found = document["conditions"]
    agreed = span(Score(each["name"], each["fleiss_kappa"]) for each in found)
    took = span([Score(each["name"], time) for each in found if (time := _time(each))], SECONDS)
    return sentences(
        f"Mean κ ran {agreed}." if agreed else "Agreement cannot be compared between the conditions.",
        _against_first(found, lambda each: each["kappa_difference"], "agreement", "higher", "lower"),
        took and f"The seconds per {document['noun']} and concept ran {took}.",
        _against_first(found, lambda each: each["time_difference"], "time", "longer", "shorter"),
    )


def _against_first(
    found: Sequence[Condition], read: Callable[[Condition], Test | None], what: str, above: str, below: str
) -> str:
    sides = {
        each["name"]: direction(test) for each in found if (test := read(each)) and test["p"] is not None
    }
    if not sides:
        return ""
    clauses = [
        f"{word} in {names(name for name in sides if sides[name] == side)}"
        for side, word in [(1, above), (-1, below)]
        if side in sides.values()
    ]
    outcome = (
        f"{what} was clearly {', and '.join(clauses)}"
        if clauses
        else f"no difference in {what} could be shown"
    )
    return f"Compared with the first condition, {named(found[0]['name'])}, {outcome}."


def conditions(document: Document) -> Section | None:
    found, noun = document["conditions"], document["noun"]
    if not found:
        return None
    name = (Column("Condition"), lambda each: each["name"])
    settings = tabulate(
        "conditions",
        "The conditions",
        found,
        [
            name,
            (count("Concepts at once"), lambda each: each["concepts_at_once"]),
            (Column("Labels allowed"), lambda each: each["label_limit"]),
            (Column("Passage"), lambda each: each["passage"]),
            (Column("Training"), lambda each: each["training"]),
            (count(plural(document).capitalize()), lambda each: each["items"]),
            (count("Raters"), lambda each: each["raters"]),
            (count("Answers"), lambda each: each["answers"]),
        ],
    )
    results = tabulate(
        "by-condition",
        "Agreement and time in each condition",
        found,
        [
            name,
            (KAPPA.called("Mean κ"), lambda each: each["fleiss_kappa"]),
            (measures.MASI, lambda each: each["alpha_masi"]),
            (measures.SET_KAPPA, lambda each: each["weighted_kappa"]),
            (measures.MEAN_F, lambda each: each["mean_f"]),
            (
                SECONDS.called(f"Seconds per {noun}"),
                lambda each: each["per_item"]["mean"] if each["per_item"] else None,
            ),
            (SECONDS.called(f"Seconds per {noun} and concept"), _time),
        ],
    )
    differences = tabulate(
        "condition-differences",
        f"Each condition minus {named(found[0]['name'])}",
        [
            (each["name"], measure, test)
            for each in found
            for measure, test in [
                ("Mean κ", each["kappa_difference"]),
                (f"Seconds per {noun} and concept", each["time_difference"]),
            ]
            if test
        ],
        [
            (Column("Condition"), lambda row: row[0]),
            (Column("Measure"), lambda row: row[1]),
            (measures.NUMBER.called("Difference"), lambda row: row[2]["estimate"]),
            (measures.P, lambda row: row[2]["p"]),
        ],
        note="The p-values are not adjusted for the number of conditions.",
    )
    return section(
        "conditions", "Conditions", finding(document), _plot(found, noun), settings, results, differences
    )


def _plot(found: Sequence[Condition], noun: str) -> Figure | None:
    panels: list[tuple[Axis, Callable[[Condition], Estimate | None]]] = [
        (agreement_axis("Mean Fleiss κ"), lambda each: each["fleiss_kappa"]),
        (Axis(f"Seconds per {noun} and concept"), _time),
    ]
    sizes = [each["concepts_at_once"] for each in found]
    if len(set(sizes)) < len(sizes):
        charts = [intervals([Dot(each["name"], read(each)) for each in found], axis) for axis, read in panels]
        title = "Agreement and time in each condition"
    else:
        across = Axis("Concepts at once", "d", includes=(), ticks=tuple(sizes))
        charts = [
            scatter(
                [Point(each["concepts_at_once"], read(each)) for each in found], across, axis, joined=True
            )
            for axis, read in panels
        ]
        title = "Agreement and time against the number of concepts asked at once"
    return figure("conditions", title, side_by_side(*charts), "Bars are 95% intervals.")
