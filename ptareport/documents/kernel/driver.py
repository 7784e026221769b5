"""The process that owns the kernel and answers the caller: one line of JSON for each line of JSON.

Its arguments are the modules for the kernel to import ahead.
"""

import contextlib
import gc
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import NoReturn

from ptareport.documents.kernel import module_command

# A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for our folder and file names.
_LONGEST_SOCKET_PARENT = 70
# papermill imports these if they are installed, for remote storage and for tidying the parameters cell.
_UNUSED = ("azure", "black", "boto3", "gcsfs", "github", "pyarrow")


class Launcher:
    """Starts kernels, one at a time, and removes every trace of them."""

    def __init__(self, preload: list[str]) -> None:
        self._preload = preload
        self._traces = contextlib.ExitStack()
        self._lock = threading.RLock()

    def start(self) -> None:
        with self._lock:
            self._traces.close()
            folder = self._folder(None)
            self.connection, self.log = folder / "connection.json", folder / "kernel.log"
            # The kernel's own temporary files go with the folder, even if it is killed in the middle of rendering.
            private = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(folder))
            with self.log.open("wb") as log:
                self.process = subprocess.Popen(
                    [*module_command("shell"), str(self.connection), self._sockets(), *self._preload],
                    env=os.environ | private | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,
                )
            self._traces.callback(self._kill)

    def exit(self, *_: object) -> NoReturn:
        with self._lock:
            try:
                self._traces.close()
            finally:
                os._exit(0)

    def _folder(self, parent: str | None) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="ptareport-", dir=parent, ignore_cleanup_errors=True)
        return Path(self._traces.enter_context(folder))

    def _sockets(self) -> str:
        """The stem of the kernel's socket files, or nothing where TCP must do."""
        if sys.platform != "win32":
            for parent in (tempfile.gettempdir(), "/tmp"):
                if len(os.fsencode(parent)) <= _LONGEST_SOCKET_PARENT and os.access(parent, os.W_OK):
                    return str(self._folder(parent) / "s")
        return ""

    def _kill(self) -> None:
        # A kernel holds nothing worth saving, and its orderly shutdown takes a good part of a second.
        if sys.platform == "win32":
            from ptareport.documents.render.programs import kill_tree

            kill_tree(self.process.pid)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def _listen(requests: queue.SimpleQueue[bytes], launcher: Launcher) -> None:
    while line := sys.stdin.buffer.readline().strip():
        requests.put(line)
    launcher.exit()


def _serve(launcher: Launcher) -> NoReturn:
    launcher.start()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, launcher), daemon=True).start()

    sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
    gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
    from ptareport.documents.kernel.execute import Session

    gc.freeze()
    gc.enable()
    session = Session(launcher)
    while True:
        print(json.dumps(session.run(**json.loads(requests.get()))), flush=True)


def main() -> None:
    launcher = Launcher(sys.argv[1:])
    signal.signal(signal.SIGTERM, launcher.exit)
    try:
        _serve(launcher)
    except Exception as error:
        print(json.dumps({"failure": f"The notebook could not be run: {error}"}), flush=True)
    finally:
        launcher.exit()


if __name__ == "__main__":
    main()
