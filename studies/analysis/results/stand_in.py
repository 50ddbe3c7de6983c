"""Whether a model could stand in for a person: the alternative-annotator test on a study's answers."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from numpy.typing import NDArray

import agreement
from agreement import Ratings
from studies.analysis.results.answers import Judgements
from studies.analysis.results.document_models import AlternativeAnnotator
from studies.analysis.results.sets import set_ratings
from studies.analysis.results.snapshot import NOT_RATED, Snapshot

# The head start that the test gives a model, as its authors advise for crowd workers.
EPSILON = 0.1
NARROWED = (
    "The concepts are so rare that a model which always says no would pass, so the test was run only where a "
    "rater or the model said yes."
)


def could_stand_in(snapshot: Snapshot, labels: NDArray[np.int8]) -> AlternativeAnnotator:
    """`labels` has shape (concepts, items)."""
    people, model, no = _instances(snapshot, labels)
    test = partial(agreement.alternative_annotator_test, distance="masi" if people.has_sets else "nominal")
    narrowed = test(people, dict.fromkeys(model, no), epsilon=EPSILON).passed
    if narrowed:
        says_yes = np.array([label != no for label in people.categories])[people.label_codes]
        chosen = {people.items[code] for code in np.unique(people.item_codes[says_yes]).tolist()}
        model = {item: label for item, label in model.items() if label != no or item in chosen}
    found = test(people, model, epsilon=EPSILON)
    known = not found.reason
    return {
        "epsilon": EPSILON,
        "raters": len(found.raters),
        "winning_rate": found.winning_rate if known else None,
        "advantage_probability": found.advantage.value if known else None,
        "passed": found.passed,
        "reason": found.reason or "",
        "note": NARROWED if narrowed else "",
    }


def _instances(snapshot: Snapshot, labels: NDArray[np.int8]) -> tuple[Ratings, dict[int, Hashable], Hashable]:
    """People's answers, the model's, and the answer that means no.

    An instance is an item's set of concepts where all were asked at once, and else one judgement.
    """
    main = snapshot.main
    complete = np.flatnonzero((labels != NOT_RATED).all(axis=0)).tolist()
    if complete and main.all_at_once:
        names = np.array([concept.name for concept in snapshot.concepts], object)
        sets: dict[int, Hashable] = {item: frozenset(names[labels[:, item] == 1]) for item in complete}
        return set_ratings(snapshot, main), sets, frozenset()
    parts = map(main.judgements, range(main.concepts))
    people = Judgements.joined(
        [part._replace(item=part.item + index * labels.shape[1]) for index, part in enumerate(parts)]
    )
    given = np.flatnonzero(labels != NOT_RATED)
    return people.ratings(), dict(zip(given.tolist(), labels.ravel()[given].tolist(), strict=True)), 0
