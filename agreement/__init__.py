"""Statistics of agreement between raters."""

from agreement.aggregation import Consensus, consensus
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
from agreement.latent import FitTest, LatentClasses, dawid_skene, latent_classes
from agreement.overlap import mean_f, negative_agreement, positive_agreement
from agreement.ratings import Ratings

__all__ = [
    "Breakdown",
    "Consensus",
    "Estimate",
    "EstimateDict",
    "FitTest",
    "Interval",
    "LatentClasses",
    "Ratings",
    "brennan_prediger",
    "cohen_kappa",
    "conger_kappa",
    "consensus",
    "dawid_skene",
    "fleiss_kappa",
    "gwet_ac",
    "icc",
    "krippendorff_alpha",
    "latent_classes",
    "mean_f",
    "negative_agreement",
    "percent_agreement",
    "positive_agreement",
]
