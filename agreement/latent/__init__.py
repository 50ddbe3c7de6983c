"""Latent class models of ratings."""

from agreement.latent.fit import LatentClasses
from agreement.latent.goodness import FitTest
from agreement.latent.model import dawid_skene, latent_classes

__all__ = ["FitTest", "LatentClasses", "dawid_skene", "latent_classes"]
