"""papermill, pointed at a kernel that is already starting. This runs in the driver's process."""

import contextlib
from pathlib import Path
from queue import Empty
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import nbformat
import papermill
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines

from ptareport.errors import InputError, RunError

if TYPE_CHECKING:
    from ptareport.documents.kernel.driver import Launcher

_DIED = "The notebook's kernel died. A cell may have ended the process, or the machine run out of memory."


class _Client(AsyncKernelClient):
    launcher: "Launcher"

    async def is_alive(self) -> bool:
        return self.launcher.process.poll() is None

    async def greet(self) -> None:
        """Wait until the kernel's output reaches us. `wait_for_ready` does so too, but then idles for 0.2 s."""
        while await self.is_alive():
            self.kernel_info()
            with contextlib.suppress(Empty):
                await self.get_iopub_msg(timeout=0.05)
                return
        raise RunError(_DIED)

    async def reset(self, cwd: str) -> None:
        source = f"__import__('importlib').import_module('{__package__}.shell').reset({cwd!a})"
        request = self.execute(source, silent=True)
        while await self.is_alive():
            with contextlib.suppress(Empty):
                reply = await self.get_shell_msg(timeout=0.2)
                if reply["parent_header"].get("msg_id") != request:
                    continue
                if reply["content"]["status"] != "ok":
                    raise RunError(f"The notebook could not be started: {reply['content'].get('evalue')}")
                return
        raise RunError(_DIED)


class _RunningKernel(Engine):  # type: ignore[misc]
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, *, session: "Session", **_: object) -> None:
        # Kept here because papermill returns nothing after a failure.
        session.executed = nb_man.nb
        # Given a client, nbclient asks the kernel's manager only whether there is a kernel.
        runner = PapermillNotebookClient(nb_man, km=SimpleNamespace(has_kernel=True), kernel_name=kernel_name)
        runner.kc = session.prepared_client()
        runner.execute()


papermill_engines.register("ptareport", _RunningKernel)


class Session:
    """Runs notebooks one after another, in a new kernel if the last one died."""

    executed: Any

    def __init__(self, launcher: "Launcher") -> None:
        self._launcher = launcher
        self._client: _Client | None = None

    def run(self, notebook: str, parameters: dict[str, str], cwd: str) -> dict[str, str]:
        """`notebook` with any `failure`; or `refused`, with the reason why the file is of no use."""
        try:
            source = nbformat.read(notebook, as_version=4)  # type: ignore[no-untyped-call]
            nbformat.validate(source)
        except OSError as error:
            return {"refused": f"Cannot read the notebook: {error.strerror}."}
        except Exception:  # nbformat raises whatever a malformed file happens to cause
            return {"refused": "This is not a valid Jupyter notebook. Open it in Jupyter and save it again."}
        if parameters and not any("parameters" in cell.metadata.get("tags", ()) for cell in source.cells):
            return {"refused": "No cell is tagged 'parameters'. Tag the cell that sets the notebook's defaults."}
        self._cwd = cwd
        failure = self._execute(source, parameters)
        self.executed.metadata.papermill.update(input_path=Path(notebook).name, output_path=None)
        answer = {"notebook": nbformat.writes(self.executed) + "\n"}  # type: ignore[no-untyped-call]
        return answer | {"failure": failure} if failure else answer

    def _execute(self, source: Any, parameters: dict[str, str]) -> str | None:
        try:
            # A notebook in memory and no output path: papermill reads braces in paths, and saves after every cell.
            papermill.execute_notebook(
                source,
                None,
                parameters,
                engine_name="ptareport",
                kernel_name="python3",
                language="python",
                progress_bar=False,
                session=self,
            )
        except DeadKernelError:
            return _DIED
        except RunError as error:
            return str(error)
        except papermill.PapermillExecutionError:
            pass  # found again below, along with the sys.exit(0) that papermill takes for success
        return next((_explain(cell) for cell in self.executed.cells if _failed(cell)), None)

    def prepared_client(self) -> _Client:
        if self._client and self._launcher.process.poll() is not None:
            self._client.stop_channels()
            self._client = None
            self._launcher.start()
        self._client = self._client or self._connect()
        run_sync(self._client.reset)(self._cwd)
        return self._client

    def _connect(self) -> _Client:
        assert self._launcher.process.stdout
        if not self._launcher.process.stdout.read(1):
            log = self._launcher.log.read_text(errors="replace").strip()
            raise RunError(f"The notebook's kernel did not start. {log.rpartition(chr(10))[2]}")
        client = _Client(connection_file=str(self._launcher.connection))
        client.launcher = self._launcher
        client.allow_stdin = False
        client.load_connection_file()
        client.start_channels(stdin=False, hb=False, control=False)
        run_sync(client.greet)()
        return client


def _failed(cell: Any) -> bool:
    return bool(cell.metadata.get("papermill", {}).get("exception"))


def _explain(cell: Any) -> str:
    place = f"cell In [{cell.execution_count}]"
    for output in cell.outputs:
        if output.output_type == "error":
            if output.ename in (InputError.__name__, RunError.__name__):
                return str(output.evalue)
            if output.ename == "SystemExit":
                return f"The notebook stopped early: {place} called sys.exit."
            return f"The notebook failed in {place}: {output.ename}: {output.evalue[:500]}"
    return f"The notebook failed in {place}."
