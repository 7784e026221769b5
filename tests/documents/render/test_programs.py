import sys
import time

import psutil
import pytest

from ptareport.documents.render.programs import running
from ptareport.errors import RunError


def test_a_failure_gives_the_programs_words_without_its_stack(tmp_path):
    script = r"import os; print('\x1b[91m' + os.environ['WHY'] + '\nStack trace:\n at x'); exit(3)"
    with (
        running([sys.executable, "-c", script], tmp_path, {"WHY": "No space left"}) as wait,
        pytest.raises(RunError, match=r"document\. No space left$"),
    ):
        wait()


def test_leaving_early_stops_the_program_and_its_children(tmp_path):
    child = "import os, time; open(f'{os.getpid()}.pid', 'w').close(); time.sleep(60)"
    script = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    with pytest.raises(KeyboardInterrupt), running([sys.executable, "-c", script], tmp_path, {}):
        while not (marks := list(tmp_path.glob("*.pid"))):
            time.sleep(0.02)
        grandchild = psutil.Process(int(marks[0].stem))
        raise KeyboardInterrupt
    _, alive = psutil.wait_procs([grandchild], timeout=0.5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
