"""The whole kernel: each group of patients goes from stop to stop until the last time that is read."""

import math
from functools import reduce

from ptareport.language.machine.lanes import Code, LaneRows, Lanes, MutableLanes
from ptareport.language.time.kernel.dosing import Doses
from ptareport.language.time.kernel.patients import PatientLanes
from ptareport.language.time.kernel.steady import RunIn
from ptareport.language.time.kernel.stepper import Stepper
from ptareport.language.time.kernel.windows import window_for
from ptareport.language.time.system import REPORT, System


def write_kernel(system: System, width: int) -> Code:
    """kernel(inputs, outputs, workspace, stride, first, last, marks, tolerance) solves the columns from first to last.

    The last `marks` rows of the inputs are rising times. The outputs are the `REPORT`, each span, and for each mark
    each point. The kernel stops after the first group in which a patient fails.
    """
    code = Code(width, arrays=3, numbers=5)
    inputs, outputs, workspace = code.arrays
    stride, first, last, marks, tolerance = code.numbers
    column = MutableLanes(first)
    with code.while_any(lambda: column < last):
        rows = (LaneRows(array, stride, column.now()) for array in (inputs, outputs))
        patients = _solve_group(system, next(rows), next(rows), LaneRows(workspace, code.of(width)), marks, tolerance)
        column.set(patients.alive.everywhere().choose(column + width, last))
    code.builder.ret_void()
    return code


def _solve_group(
    system: System, inputs: LaneRows, outputs: LaneRows, workspace: LaneRows, marks: Lanes, tolerance: Lanes
) -> PatientLanes:
    code = inputs.code
    patients = PatientLanes(system, inputs, tolerance)
    doses = Doses(patients, inputs, workspace)
    windows = [window_for(patients, index, span) for index, span in enumerate(system.spans)]
    stepper = Stepper(patients, windows)
    run_in = None if system.period is None else RunIn(patients, doses)
    mark = MutableLanes(code.of(0))
    with code.while_any(lambda: (mark < marks) & patients.alive) as alive:
        if run_in:
            run_in.end_interval()
        started, mark_time = patients.started > 0, inputs[system.inputs + mark]
        at_mark = started & patients.reached(mark_time)
        # A point is read before any dose at its time, except at time 0. So a patient waits there for the others.
        next_dose, dosed = doses.give(alive & (~at_mark | (mark_time <= 0)))
        stepper.dosed(dosed)
        stops = [started.choose(mark_time, 0), next_dose, *(window.next_edge() for window in windows)]
        stepper.advance(reduce(Lanes.at_most, stops), ~at_mark)
        with code.if_any((at_mark | ~patients.alive).everywhere()):
            values = patients.exactly_at(mark_time)
            first_row = len(REPORT) + len(windows) + mark * len(system.points)
            for index, point in enumerate(system.points):
                outputs.set(first_row + index, values[point.failure].equals(0).choose(values[point.value], math.nan))
            mark.set(mark + 1)
    results = [*(getattr(patients, name) for name in REPORT), *(window.result() for window in windows)]
    for row, result in enumerate(results):
        outputs.set(row, result)
    return patients
