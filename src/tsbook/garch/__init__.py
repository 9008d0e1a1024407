"""GARCH models, fitted on a standard scale and reported in the user's units."""

from .fitted import GarchFit
from .fitting import fit_garch

__all__ = ["GarchFit", "fit_garch"]
