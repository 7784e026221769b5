"""Which arguments of the PK functions go together."""

from collections.abc import Set

from ptareport.errors import InputError, Problem


def misuse(function: str, given: Set[str], profile_given: Set[str]) -> str | None:
    """Why a call with the arguments named in `given` is invalid whatever their values, or None if it is valid.

    `profile_given` names the arguments of the pk() call whose profile the function reads.
    """
    if function == "pk":
        return _profile_misuse(given)
    if ("start" in given) != ("end" in given):
        return f"{function}() needs both start and end, or neither."
    if function in {"cmin", "fraction_above"} and "start" not in given and "tau" not in profile_given:
        return f"A single dose has no dosing interval for {function}() to use. Give it start and end, or give pk() tau."
    return None


def _profile_misuse(given: Set[str]) -> str | None:
    if ("q" in given) != ("v2" in given):
        return "A second compartment needs both q and v2."
    if {"ka", "duration"} <= given:
        return "A dose is either absorbed (ka) or infused (duration). Give pk() only one of them."
    if "loading" in given and not {"tau", "doses"} <= given:
        return "A loading dose needs tau and doses, the number of doses given: it leaves no trace at steady state."
    if "doses" in given and "tau" not in given:
        return "doses counts repeated doses, so it needs the dosing interval tau."
    return None


def check_usage(function: str, given: Set[str], profile_given: Set[str] = frozenset()) -> None:
    """Raise if the arguments do not go together, so that none is ever silently ignored."""
    if cause := misuse(function, given, profile_given):
        raise InputError(Problem(cause))
