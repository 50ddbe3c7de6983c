"""What the raters said afterwards, beside how they agreed."""

from studies.analysis.results.document import Document, Survey
from studies.reports.charts.plots import Axis, Point, scatter
from studies.reports.content import measures
from studies.reports.content.agreement import caution_note, marked
from studies.reports.content.classes import correlation_of
from studies.reports.content.measures import BRIEF, KAPPA, count
from studies.reports.content.wording import INTERVALS, Score, sentences, span
from studies.reports.outline import Block, Column, Section, figure, section, tabulate
from studies.reports.text import counted

_DIFFICULTY = Column("Mean difficulty", "number", 2, "From 1, very easy, to 5, very difficult.")
_DIFFICULT = Column("Found it difficult", "percent", 0, "The share who answered difficult or very difficult.")
_QUESTION = Column("Question")


def survey(document: Document) -> Section | None:
    asked = [(each, each["difficulty"]) for each in document["questions"] if each["difficulty"]]
    found = document["survey"]
    if not found or not found["responses"]:
        return None
    reach = span(Score(question["name"], difficulty["mean"]) for question, difficulty in asked)
    related = correlation_of(document, "difficulty", "fleiss_kappa")
    finding = sentences(
        f"{counted(found['responses'], 'rater')} answered the survey.",
        reach and f"On a scale of 1 to 5, the mean difficulty ran {reach}.",
        related and f"Its correlation with κ was {related}.",
    )
    points = [
        Point(
            difficulty["mean"],
            question["coefficients"]["fleiss_kappa"],
            marked(question),
            question["vocabulary"],
        )
        for question, difficulty in asked
    ]
    chart = scatter(
        points,
        Axis("Mean difficulty (1 very easy, 5 very difficult)", includes=()),
        Axis(KAPPA.title, includes=()),
    )
    table = tabulate(
        "difficulty",
        "Difficulty beside agreement",
        asked,
        [
            (measures.CONCEPT, lambda row: marked(row[0])),
            (count("Raters"), lambda row: sum(row[1]["counts"])),
            (_DIFFICULTY, lambda row: row[1]["mean"]),
            (_DIFFICULT, lambda row: row[1]["share_difficult"]),
            (KAPPA, lambda row: row[0]["coefficients"]["fleiss_kappa"]),
        ],
        note=caution_note([question for question, _ in asked]),
    )
    drawn = figure("difficulty", "Agreement against the difficulty that raters felt", chart, INTERVALS)
    return section("survey", "Survey", finding, drawn, table, *_own_questions(found))


def _own_questions(found: Survey) -> list[Block | None]:
    questions = found["questions"]
    overall = tabulate(
        "survey-questions",
        "The study’s own questions",
        questions,
        [
            (_QUESTION, lambda each: each["text"]),
            (count("Responses"), lambda each: each["responses"]),
            (BRIEF.called("Mean"), lambda each: each["mean"]),
        ],
    )
    choices = tabulate(
        "survey-choices",
        "Answers to the scales and choices",
        [
            (each["text"], *pair)
            for each in questions
            for pair in zip(each["options"], each["counts"], strict=True)
        ],
        [
            (_QUESTION, lambda row: row[0]),
            (Column("Answer"), lambda row: row[1]),
            (count("Raters"), lambda row: row[2]),
        ],
    )
    texts = tabulate(
        "survey-texts",
        "Answers in the raters’ own words",
        [(each["text"], text) for each in questions for text in each["texts"]],
        [(_QUESTION, lambda row: row[0]), (Column("Answer"), lambda row: row[1])],
        most=30,
    )
    return [overall, choices, texts]
