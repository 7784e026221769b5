"""Compiles a kernel for this processor. Kernels are kept in memory only: no code is ever read from a file."""

import ctypes
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

from llvmlite import binding

from ptareport.arrays import Floats
from ptareport.language.machine.lanes import Code

T = TypeVar("T")
WIDTH = 8
"""Patients side by side. More are slower to compile, and would not fit in the smallest cohort."""
_compiling = threading.Lock()


class Kernel:
    """Machine code, which runs without the GIL."""

    def __init__(self, code: Code) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        processor, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
        target = binding.Target.from_triple(binding.get_process_triple())
        machine = target.create_target_machine(processor, features, opt=2, jit=True)
        module = binding.parse_assembly(str(code.module))
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
        self._engine = binding.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        arguments = [ctypes.c_void_p] * len(code.arrays) + [ctypes.c_double] * len(code.numbers)
        self._function = ctypes.CFUNCTYPE(None, *arguments)(self._engine.get_function_address("kernel"))

    def __call__(self, arrays: Sequence[Floats], numbers: Sequence[float]) -> None:
        """The arrays must be contiguous, and as long as the code takes them to be."""
        self._function(*(array.ctypes.data for array in arrays), *numbers)


def once(build: Callable[..., T], *arguments: Hashable) -> T:
    """What `build` compiles, done once however many threads ask for it."""
    with _compiling:
        return cast(T, _built(build, *arguments))


@lru_cache(maxsize=128)
def _built(build: Callable[..., Any], *arguments: Hashable) -> Any:
    return build(*arguments)
