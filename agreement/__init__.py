"""Statistics of agreement between raters."""

from agreement.alpha import krippendorff_alpha
from agreement.estimate import Estimate, EstimateDict, Interval
from agreement.inference import Breakdown
from agreement.intraclass import icc
from agreement.kappa import (
    brennan_prediger,
    cohen_kappa,
    conger_kappa,
    fleiss_kappa,
    gwet_ac,
    percent_agreement,
)
from agreement.overlap import mean_f, negative_agreement, positive_agreement
from agreement.ratings import Ratings

__all__ = [
    "Breakdown",
    "Estimate",
    "EstimateDict",
    "Interval",
    "Ratings",
    "brennan_prediger",
    "cohen_kappa",
    "conger_kappa",
    "fleiss_kappa",
    "gwet_ac",
    "icc",
    "krippendorff_alpha",
    "mean_f",
    "negative_agreement",
    "percent_agreement",
    "positive_agreement",
]
