"""Roughly what each operation costs for one element of a large array, in nanoseconds."""

from ptareport.language.graph import Node

_COSTS = {
    **dict.fromkeys(["exp", "expm1", "log", "log1p", "log2", "log10", "tanh", "expit", "logit", "where"], 3),
    **dict.fromkeys(["~normal", "~lognormal", "~bernoulli", "below normal", "below lognormal", "emax"], 4),
    **dict.fromkeys(["^", "sigEmax", "phi", "probit", "lgamma", "sin", "cos", "tan", "~weibull", "normal"], 12),
    **dict.fromkeys(["pk", "conc", "cmin", "auc"], 40),
    "fraction_above": 80,
    "cmax": 120,
    **dict.fromkeys(["~student_t", "~gamma", "~beta", "~poisson", "~binomial", "~negative_binomial"], 1000),
    **{f"below {name}": 100 for name in ("student_t", "gamma", "beta", "poisson", "binomial", "negative_binomial")},
}


def cost_of(node: Node) -> float:
    """Plain arithmetic counts 1, and a constant or an input nothing."""
    return _COSTS.get(node.op, 1 if node.args else 0)
