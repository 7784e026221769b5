"""A system's kernel, compiled and ready to run."""

import numpy as np

from ptareport.arrays import Floats
from ptareport.language.machine.jit import WIDTH, Kernel, once
from ptareport.language.time.kernel.course import write_kernel
from ptareport.language.time.kernel.dosing import workspace_rows
from ptareport.language.time.system import System


class CompiledSolver:
    """Its arrays have a multiple of `WIDTH` columns."""

    def __init__(self, system: System) -> None:
        self._system, self._kernel = system, Kernel(write_kernel(system, WIDTH))

    def run(self, inputs: Floats, outputs: Floats, columns: slice, tolerance: float) -> None:
        """Solve some columns. The rows of the arrays are laid out as `write_kernel` says."""
        workspace = np.empty((workspace_rows(self._system), WIDTH))
        marks = len(inputs) - self._system.inputs
        self._kernel([inputs, outputs, workspace], [inputs.shape[1], columns.start, columns.stop, marks, tolerance])


def kernel_for(system: System) -> CompiledSolver:
    """Compiled when it is first asked for."""
    return once(CompiledSolver, system)
