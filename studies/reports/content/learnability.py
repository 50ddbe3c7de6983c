"""Whether a classifier can learn the labels, and whether agreement predicts that, after Passonneau et al."""

from collections.abc import Callable, Iterable

from studies.analysis.learnability.document import ConceptCorrelation, ConceptLearning, Learnability, Ranking
from studies.analysis.results.document import Document
from studies.reports import numbers
from studies.reports.charts.plots import Axis, Point, scatter
from studies.reports.content import measures
from studies.reports.content.measures import BRIEF, CORRELATION, count
from studies.reports.content.wording import INTERVALS, Score, named, sentences, span
from studies.reports.outline import Block, Cell, Column, Section, Table, figure, section, tabulate
from studies.reports.text import counted

# Later concepts print only their summary rows, so that the report stays readable.
CONCEPTS_IN_FULL = 15
_PROTOCOLS = {"fixed": "Fixed set", "cross_validation": "Folds"}
_AUC = Column(
    "AUC",
    "number",
    meaning="How often a positive passage is scored above a negative one; 0.5 is guessing.",
)


def learnability(document: Document) -> Section | None:
    if not (found := document["learnability"]):
        return None
    skipped = tabulate(
        "not-learned",
        "Concepts without a classifier",
        found["skipped"],
        [(measures.CONCEPT, lambda each: each["name"]), (Column("Reason"), lambda each: each["reason"])],
    )
    if not found["concepts"]:
        return section(
            "learnability", "Learnability", "No classifier could be trained.", *found["notes"], skipped
        )
    return section(
        "learnability",
        "Learnability",
        _finding(found),
        *found["notes"],
        *_against_agreement(found),
        *(_ranking(place, concept) for place, concept in enumerate(found["concepts"], 1)),
        _correlations(found),
        _telling(found),
        skipped,
    )


def _headline(concept: ConceptLearning, found: Learnability) -> list[Ranking]:
    wanted = ("cross_validation", found["feature_sets"][-1])
    return [each for each in concept["rankings"] if (each["protocol"], each["features"]) == wanted]


def _finding(found: Learnability) -> str:
    concepts = found["concepts"]
    reach = span(Score(each["name"], each["auc"]) for each in concepts)
    pooled = [
        (ranking["consensus"]["auc"]["value"] or 0) > (ranking["runs"][0]["auc"]["value"] or 0)
        for concept in concepts
        for ranking in _headline(concept, found)
        if ranking["runs"]
    ]
    by_concept = found["concept_correlations"]
    wanted = ("cross_validation", found["feature_sets"][-1])
    links = [
        *(
            ("concepts", each["correlation"])
            for each in by_concept
            if (each["protocol"], each["features"]) == wanted
        ),
        ("raters", found["rater_correlation"]),
    ]
    return sentences(
        f"Naive Bayes classifiers were trained on {counted(found['items'], 'passage')}, one for each concept "
        f"and rater. In {found['folds']}-fold cross-validation the mean AUC",
        f"ran {reach}." if reach else f"was {numbers.stated(concepts[0]['auc'], BRIEF)}.",
        *(
            f"Across {across}, the correlation of agreement with AUC was {numbers.stated(r, BRIEF)}."
            for across, r in links
            if r["value"] is not None
        ),
        f"The consensus labels scored above the best single rater’s on {sum(pooled)} of "
        f"{counted(len(pooled), 'concept')}.",
    )


def _against_agreement(found: Learnability) -> list[Block | None]:
    auc = Axis("Mean AUC", includes=(0.5, 1), guide=0.5)
    note = f"{INTERVALS} The dashed line is guessing."
    concepts = [Point(each["alpha"], each["auc"], each["name"]) for each in found["concepts"]]
    raters = [Point(each["alpha"], each["auc"], each["rater"]) for each in found["raters"]]
    return [
        figure(
            "auc-by-concept",
            "Learning against agreement, by concept",
            scatter(concepts, Axis("α on the concept", includes=()), auc),
            note,
        ),
        figure(
            "auc-by-rater",
            "Learning against agreement, by rater",
            scatter(raters, Axis("The rater’s mean pairwise α", includes=()), auc),
            note,
        ),
        tabulate(
            "auc-by-concept",
            "Agreement and learning for each concept",
            found["concepts"],
            [
                (measures.CONCEPT, lambda each: each["name"]),
                (measures.LABEL_ALPHA, lambda each: each["alpha"]),
                (_AUC.called("Mean AUC"), lambda each: each["auc"]),
            ],
        ),
        tabulate(
            "auc-by-rater",
            "Agreement and learning for each rater",
            found["raters"],
            [
                (measures.RATER, lambda each: each["rater"]),
                (count("Concepts"), lambda each: each["concepts"]),
                (measures.PAIRWISE, lambda each: each["alpha"]),
                (_AUC.called("Mean AUC"), lambda each: each["auc"]),
            ],
            most=30,
        ),
    ]


def _setting(protocol: str, features: str) -> str:
    return f"{_PROTOCOLS[protocol]}, {features}"


def _ranking(place: int, concept: ConceptLearning) -> Table:
    rankings = concept["rankings"]
    summaries: list[tuple[str, Callable[[Ranking], Cell]]] = [
        ("Mean of the raters", lambda each: each["mean"]),
        ("Standard deviation", lambda each: each["sd"]),
        ("Consensus labels", lambda each: each["consensus"]["auc"]),
    ]
    scores = [{run["rater"]: run["auc"] for run in each["runs"]} for each in rankings]
    raters = dict.fromkeys(rater for column in reversed(scores) for rater in column)
    rows: list[list[Cell]] = [[name, *map(read, rankings)] for name, read in summaries]
    rows += [[rater, *(column.get(rater) for column in scores)] for rater in raters]
    return Table(
        f"classifiers-{place}",
        f"AUC of the classifiers for {named(concept['name'])}",
        [
            Column("Labels of"),
            *(_AUC.called(_setting(each["protocol"], each["features"])) for each in rankings),
        ],
        rows,
        f"Raters are ranked by the last column. Folds is cross-validation. The fixed set is "
        f"{counted(concept['training_items'], 'passage')} labelled by {named(concept['trainer'])}. "
        "Features are words, part-of-speech tags or both. A blank means too few examples.",
        most=len(summaries) + 20 * (place <= CONCEPTS_IN_FULL),
    )


def _correlations(found: Learnability) -> Table:
    def by_setting(cells: Iterable[Ranking | ConceptCorrelation]) -> dict[str, Cell]:
        return {_setting(each["protocol"], each["features"]): each["correlation"] for each in cells}

    lines = [(concept["name"], by_setting(concept["rankings"])) for concept in found["concepts"]]
    lines.append(("Across the concepts", by_setting(found["concept_correlations"])))
    settings = list(dict.fromkeys(setting for _, cells in lines for setting in cells))
    rows: list[list[Cell]] = [[name, *map(cells.get, settings)] for name, cells in lines]
    return Table(
        "learning-correlations",
        "Correlation of AUC with agreement",
        [measures.CONCEPT, *map(CORRELATION.called, settings)],
        rows,
        "For a concept, each rater’s AUC is set against their mean pairwise α, without the rater who "
        "labelled the fixed set. The last row sets each concept’s mean AUC against its α.",
    )


def _telling(found: Learnability) -> Table | None:
    rows = [(concept["name"], each) for concept in found["concepts"] for each in concept["telling"]]
    return tabulate(
        "telling-features",
        "The features that speak most for each concept",
        sorted(rows, key=lambda row: row[1]["rater"] is not None),
        [
            (measures.CONCEPT, lambda row: row[0]),
            (Column("Labels of"), lambda row: row[1]["rater"] or "Consensus"),
            (Column("Words"), lambda row: ", ".join(row[1]["words"])),
            (Column("Tags"), lambda row: "; ".join(row[1]["tags"])),
        ],
        note="Strongest first.",
        most=30,
    )
