"""Refusal of impossible arguments."""

import numpy as np

from ptareport.arrays import Flags
from ptareport.errors import DomainError


def refuse(impossible: Flags | bool, cause: str) -> None:
    """Raise if any value is impossible. A comparison with NaN is false, so NaN passes and gives NaN."""
    if np.any(impossible):
        raise DomainError(cause, np.asarray(impossible))
