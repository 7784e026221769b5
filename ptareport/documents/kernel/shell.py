"""The kernel's process. Its arguments are the connection file, the stem of its sockets and modules to import ahead."""

import gc
import importlib
import os
import sys
from typing import Any


def reset(cwd: str) -> None:
    """Forget the last notebook, but keep its imports, and move to `cwd`."""
    from IPython.core.interactiveshell import InteractiveShell

    os.chdir(cwd)  # first, since the last notebook's folder may be gone
    shell: Any = InteractiveShell.instance()
    if shell.execution_count > 1:
        shell.reset()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        if matplotlib := sys.modules.get("matplotlib"):
            matplotlib.rc_file_defaults()


def main(connection: str, sockets: str, *preload: str) -> None:
    parent = 0 if sys.platform == "win32" else os.getppid()
    ready = os.dup(1)
    os.dup2(2, 1)  # nothing reads the pipe after the signal, so other output would fill it
    gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # ipykernel does without this slow import
    from ipykernel.kernelapp import IPKernelApp
    from traitlets.config import Config

    class Unconfigured(IPKernelApp):
        def load_config_file(self, *args: Any, **kwargs: Any) -> None:
            """Read no IPython settings, be they the user's, the environment's or the system's."""

        def _run_startup_files(self) -> None:
            """Nor run their start-up files, or PYTHONSTARTUP."""

    for module in preload:
        importlib.import_module(module)
    app: Any = Unconfigured.instance(
        config=Config(HistoryManager={"enabled": False}),
        connection_file=connection,
        transport="ipc" if sockets else "tcp",
        ip=sockets or "127.0.0.1",
        parent_handle=parent,
        ignore_cwd=True,
    )
    app.initialize([])
    gc.freeze()
    gc.enable()
    os.write(ready, b"\n")
    app.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
