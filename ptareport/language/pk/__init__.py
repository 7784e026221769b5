"""Linear one- and two-compartment pharmacokinetics, without a time grid. The formulas are in docs/pk.md."""

from ptareport.language.pk.measures import auc, cmax, cmin, conc, fraction_above
from ptareport.language.pk.profile import Profile, pk
from ptareport.language.pk.usage import misuse

__all__ = ["Profile", "auc", "cmax", "cmin", "conc", "fraction_above", "misuse", "pk"]
