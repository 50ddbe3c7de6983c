"""The part of the results document that is about models as raters."""

from typing import TypedDict

from studies.analysis.results.estimates import Estimate


class Partner(TypedDict):
    rater: str
    ratings: int
    kappa: Estimate


class AlternativeAnnotator(TypedDict):
    """Calderon, Reichart and Dror (2025). `reason` says why the numbers are None."""

    epsilon: float
    raters: int
    winning_rate: float | None
    advantage_probability: float | None
    passed: bool | None
    reason: str
    note: str  # where the test was narrowed to the instances with a yes


class ModelAgreement(TypedDict):
    """Cohen's κ on what the model labelled, pooled over pairs of raters and over concepts."""

    with_consensus: Estimate
    with_people: Estimate
    among_people: Estimate


class ModelConcept(ModelAgreement):
    name: str
    items: int


class Model(ModelAgreement):
    """A classifier as a rater."""

    name: str
    ratings: int
    in_labels: bool
    people: list[Partner]
    concepts: list[ModelConcept]
    alternative_annotator: AlternativeAnnotator
