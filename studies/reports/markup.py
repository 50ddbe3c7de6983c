"""A study's book with its sentences marked: by the raters where they judged them, and else by classifiers."""

from collections import Counter
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from studies.analysis.labels import final_labels, sheet_rows
from studies.analysis.models import Analysis
from studies.design import media
from studies.design.spec import Spec
from studies.errors import InputError
from studies.intake.items import split_sentences
from studies.intake.tei import Mark, mark_up, read_book

PREDICTED = "predicted"


class Belief(NamedTuple):
    """How probable it is that one concept applies to one passage, and on what grounds."""

    probability: float
    source: str


Beliefs = dict[int, Belief]
"""By the concept's index. A concept of which nothing is known is absent."""


@dataclass(frozen=True)
class MarkedBook:
    data: bytes
    judged: int
    predicted: int
    unmarked: int
    unlearned: list[str]
    """The concepts with too few examples for a classifier."""


def mark_up_study(analysis: Analysis) -> MarkedBook:
    study, spec = analysis.study, analysis.study.spec
    if not study.tei:
        raise InputError("This study has no TEI book to mark up.")
    book = read_book("The study's book", media.read(study.tei))
    judged = _judged(analysis)
    beliefs: dict[str, Beliefs] = {}
    texts: dict[str, str] = {}
    for paragraph in book.rows:
        whole = judged.get((paragraph.name, paragraph.text), {})
        inherited = {concept: Belief(belief.probability, "paragraph") for concept, belief in whole.items()}
        for sentence in split_sentences([paragraph], spec.language):
            beliefs[sentence.name] = inherited | judged.get((sentence.name, sentence.text), {})
            texts[sentence.name] = sentence.text
    kinds = {name: "judged" for name, known in beliefs.items() if known}
    unlearned = _add_predictions(spec, judged, beliefs, texts)
    marks = {
        name: mark_of(spec, known, simulated=study.simulated) for name, known in beliefs.items() if known
    }
    counts = Counter(kinds.get(name, PREDICTED) for name in marks)
    data = mark_up(book, marks, spec.language)
    return MarkedBook(data, counts["judged"], counts[PREDICTED], len(beliefs) - len(marks), unlearned)


def mark_of(spec: Spec, beliefs: Beliefs, *, simulated: bool = False) -> Mark:
    # Only a rotation asks about each vocabulary by itself.
    everything = [tuple(range(len(spec.concepts)))]
    asked = spec.concepts_by_vocabulary if spec.design.kind == "rotation" else everything
    chosen = [concept for together in asked for concept in _chosen(spec, together, beliefs)]
    if chosen:
        probabilities = tuple(beliefs[concept].probability for concept in chosen)
        sources = [beliefs[concept].source for concept in chosen]
    else:
        probabilities = (prod(1 - belief.probability for belief in beliefs.values()),)
        grounds = {belief.source for belief in beliefs.values()}
        sources = [min(grounds, key=(PREDICTED, "paragraph", "consensus", "adjudicated").index)]
    prefix = "simulated-" if simulated else ""
    source = " ".join(prefix + one for one in (sources if len(set(sources)) > 1 else sources[:1]))
    return Mark(tuple(spec.concepts[concept].name for concept in chosen), source, probabilities)


def _chosen(spec: Spec, vocabulary: tuple[int, ...], beliefs: Beliefs) -> list[int]:
    """The concepts that probably apply, the likeliest first, under the rules that held for the raters."""
    ranked = sorted(
        (concept for concept in vocabulary if concept in beliefs), key=lambda c: -beliefs[c].probability
    )
    chosen = [concept for concept in ranked if beliefs[concept].probability > 0.5]
    limit = spec.design.labels
    if limit == "one" and not chosen and len(ranked) == len(vocabulary):
        return [concept for concept in ranked[:1] if beliefs[concept].probability > 0]
    if chosen and spec.concepts[chosen[0]].exclusive:
        allowed = chosen[:1]
    else:
        allowed = [concept for concept in chosen if not spec.concepts[concept].exclusive]
    allowed = allowed[: {"any": None, "one": 1}[limit] if isinstance(limit, str) else limit]
    return [concept for concept in chosen if concept in allowed or beliefs[concept].source == "adjudicated"]


def _judged(analysis: Analysis) -> dict[tuple[str, str], Beliefs]:
    """By a passage's name and text, so that a label reaches only the sentence that was judged."""
    study = analysis.study
    passages = {
        pk: (name, text) for pk, name, text in study.items.exclude(text="").values_list("id", "name", "text")
    }
    judged: dict[tuple[str, str], Beliefs] = {}
    for concept in range(len(study.spec.concepts)):
        final = final_labels(study, concept, sheet_rows(analysis, concept))
        for item, probability, decided in final[["item", "probability", "decided"]].tolist():
            if item in passages:
                belief = Belief(probability, "adjudicated" if decided else "consensus")
                judged.setdefault(passages[item], {})[concept] = belief
    return judged


def _add_predictions(
    spec: Spec, judged: dict[tuple[str, str], Beliefs], beliefs: dict[str, Beliefs], texts: dict[str, str]
) -> list[str]:
    """Fill the gaps in `beliefs`. Returns the names of the concepts that could not be learned."""
    from studies.analysis.learnability import predict

    names = [concept.name for concept in spec.concepts]
    open_sentences = [name for name, known in beliefs.items() if len(known) < len(names)]
    if not open_sentences:
        return []
    predictions = predict(
        texts=[text for _, text in judged],
        labels={
            name: [
                known[concept].probability > 0.5 if concept in known else None for known in judged.values()
            ]
            for concept, name in enumerate(names)
        },
        unseen=[texts[name] for name in open_sentences],
        language=spec.language,
    )
    for name, probabilities in predictions.items():
        concept = names.index(name)
        for sentence, probability in zip(open_sentences, probabilities.tolist(), strict=True):
            beliefs[sentence].setdefault(concept, Belief(probability, PREDICTED))
    return [name for name in names if name not in predictions]
