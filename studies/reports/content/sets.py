"""Agreement on answers as whole sets of labels, after Passonneau et al."""

from studies.analysis.results.document import Document, LabelSets
from studies.reports import numbers
from studies.reports.content import measures
from studies.reports.content.agreement import label_blocks
from studies.reports.content.measures import BRIEF, MASI, count
from studies.reports.content.wording import named, plural
from studies.reports.outline import Block, Column, Section, Table, section, tabulate
from studies.reports.text import listed


def of_sets(document: Document, sets: LabelSets) -> str:
    """The end of a caption, where there is more than one vocabulary."""
    return f" of {named(sets['name'])}" if len(document["label_sets"]) > 1 else ""


def label_sets(document: Document) -> Section | None:
    found = document["label_sets"]
    if not found:
        return None
    values = [
        numbers.stated(each["alpha_masi"], BRIEF) + f" for {named(each['name'])}" * (len(found) > 1)
        for each in found
    ]
    overall = tabulate(
        "label-sets",
        "Agreement on whole sets of labels",
        found,
        [
            (Column("Labels"), lambda each: each["name"]),
            (count(plural(document).capitalize()), lambda each: each["items"]),
            (count("Raters"), lambda each: each["raters"]),
            (MASI, lambda each: each["alpha_masi"]),
            (measures.JACCARD, lambda each: each["alpha_jaccard"]),
            (measures.SET_KAPPA, lambda each: each["weighted_kappa"]),
            (measures.MEAN_F, lambda each: each["mean_f"]),
        ],
        note="Only answers in multi mode count here." if document["modes"] else "",
    )
    blocks: list[Block | None] = []
    for place, each in enumerate(found, 1):
        of = of_sets(document, each)
        blocks += label_blocks(f"sets-{place}", of, each["concepts"], each["confusions"])
        blocks.append(_hardest_units(f"units-{place}", of, each))
    finding = f"Taking each answer as a set of labels, α with MASI was {listed(values)}."
    return section("label-sets", "Sets of labels", finding, overall, *blocks)


def _hardest_units(key: str, of: str, sets: LabelSets) -> Table | None:
    return tabulate(
        key,
        f"The hardest units{of}",
        sets["hardest_units"],
        [
            (Column("Unit", meaning="An image with all its passages."), lambda each: each["name"]),
            (count("Passages"), lambda each: each["items"]),
            (MASI, lambda each: each["alpha"]),
        ],
        note=f"Lowest α first, of the {sets['units']:,} units with more than one passage.",
    )
