"""The two programs that convert report.md: Quarto, and the pandoc that is installed with this package."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from platformdirs import user_cache_dir

from ptareport.errors import InputError, Problem, suggest

# The pandoc in Quarto 1.6 writes a fraction that holds a comma, as in max(a, b) / c, as invalid Typst.
OLDEST_QUARTO = (1, 7)
SOURCE = "report.md"
FILTER = "report.lua"
# Each of these would read plain text as markup, or make identifiers out of users' words.
READER = "markdown-smart-citations-raw_tex-fancy_lists-example_lists-auto_identifiers-implicit_header_references"


@dataclass(frozen=True)
class Conversion:
    """One run of pandoc, in terms that both renderers take."""

    writer: str
    extension: str
    options: Mapping[str, str]
    """Under the names of pandoc's defaults files, which Quarto shares."""

    @property
    def output(self) -> str:
        return f"report.{self.extension}"


@dataclass(frozen=True)
class Embedded:
    name: ClassVar[str] = "embedded"
    program: str
    description: str = "embedded pandoc and Typst"

    def prepare(self, conversion: Conversion, folder: Path) -> tuple[list[str], dict[str, str]]:
        """Write the settings into `folder`. Returns the command to run there, and additions to its environment."""
        settings: dict[str, object] = {"from": READER, "to": conversion.writer, "filters": [FILTER], "standalone": True}
        settings |= conversion.options
        if method := settings.get("html-math-method"):
            settings["html-math-method"] = {"method": method}
        (folder / "pandoc.yaml").write_text(json.dumps(settings))
        # With a data folder of its own, pandoc reads none of the user's templates or Lua.
        return [self.program, SOURCE, "--data-dir=.", "--defaults=pandoc.yaml", f"--output={conversion.output}"], {}


@dataclass(frozen=True)
class Quarto:
    name: ClassVar[str] = "quarto"
    program: str
    description: str

    def prepare(self, conversion: Conversion, folder: Path) -> tuple[list[str], dict[str, str]]:
        """Write the settings into `folder`. Returns the command to run there, and additions to its environment."""
        options = {
            **conversion.options,
            # For Typst this stops at the source, so that Quarto need not wait for the figures.
            "output-ext": conversion.extension,
            "from": READER,
            # After Quarto has expanded shortcodes, so that it never sees the text that the filter brings in.
            "filters": [{"at": "pre-ast", "path": "shelve.lua"}, {"at": "post-finalize", "path": FILTER}],
            "shift-heading-level-by": 0,
            "html-table-processing": "none",
            "theme": "none",
            "minimal": True,
        }
        # A project file here also ends Quarto's search for one in the folders above.
        settings = {"project": {"render": [SOURCE]}, "format": {conversion.writer: options}}
        (folder / "_quarto.yml").write_text(json.dumps(settings))
        # Quarto writes logs and caches under the home folder, which may be read-only.
        home = folder / ".home"
        home.mkdir()
        places = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "TMPDIR")
        # Deno's cache of compiled code stays where it usually is. It saves a third of the time, and may be unwritable.
        cache = os.environ.get("DENO_DIR") or user_cache_dir("deno", appauthor=False, opinion=False)
        return [self.program, "render", SOURCE], dict.fromkeys(places, str(home)) | {"DENO_DIR": cache}


Renderer = Embedded | Quarto


def choose_renderer(name: str | None = None) -> Renderer:
    """The renderer of that name. With no name: Quarto if one that is new enough is on PATH, else the embedded one."""
    if name not in (None, Quarto.name, Embedded.name):
        raise InputError(Problem(f"There is no renderer '{name}'.", suggest(str(name), (Quarto.name, Embedded.name))))
    if name != Embedded.name:
        try:
            return _find_quarto()
        except InputError:
            if name:
                raise
    # pypandoc itself would prefer any newer pandoc on the machine, and runs each one it finds to compare them.
    package = importlib.util.find_spec("pypandoc")
    assert package and package.origin
    return Embedded(str(Path(package.origin).parent / "files" / "pandoc"))


def _find_quarto() -> Quarto:
    oldest = ".".join(map(str, OLDEST_QUARTO))
    remedy = f"Install Quarto {oldest} or later, or use the embedded renderer."
    if not (found := shutil.which("quarto")):
        raise InputError(Problem("Quarto is not on PATH.", remedy))
    program = os.fspath(Path(found).absolute())
    try:
        # Quarto's launch script answers this from a file, without starting Quarto.
        reply = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        reply = b""
    if not (version := re.match(r"(\d+)\.(\d+)\.\d+", reply.decode(errors="replace"))):
        raise InputError(
            Problem("The Quarto on PATH does not run.", f"If it came from conda, activate its environment. {remedy}")
        )
    if (int(version[1]), int(version[2])) < OLDEST_QUARTO:
        raise InputError(Problem(f"Quarto {version[0]} is too old.", remedy))
    return Quarto(program, f"Quarto {version[0]}")
