import os
import signal
import sys

import pytest
from api.trial import COMMAND, QUICK, brief_templates, cli, probabilities, stored_probabilities, wait_until, write_draws

SCRIPT = """\
import ptareport
try:
    ptareport.rerun("trial/analysis.yaml", "sims/*.csv", "out", numbers_only=True, jobs=2)
except ptareport.BatchError as error:
    print(error)
"""


def test_a_killed_worker_costs_one_set_and_a_script_needs_no_main_guard(trial, tmp_path, family):
    for number in range(40):
        write_draws(tmp_path / f"sims/sim{number}.csv", 0.22 + number / 500)
    (tmp_path / "script.py").write_text(SCRIPT)
    process = family.start(sys.executable, "script.py", cwd=tmp_path)
    wait_until(lambda: [each for each in family.living() if "loky.backend.popen" in " ".join(each.cmdline())])[0].kill()
    out, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")
    assert "died" in out and "1 of 40 sets failed" in out
    folders = list((tmp_path / "out").glob("sim*"))
    assert len(folders) == 39
    for folder in folders:
        assert stored_probabilities(folder) == pytest.approx(probabilities(0.22 + int(folder.name[3:]) / 500))
    wait_until(lambda: not family.living())


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one group of processes alone.")
@pytest.mark.parametrize("options", [(), ("--dask",)])
def test_ctrl_c_is_quiet_and_leaves_nothing_behind(trial, tmp_path, family, options):
    files = [write_draws(tmp_path / f"cut{number}.csv", 0.3 + number / 100) for number in range(30)]
    (temporary := tmp_path / "t").mkdir()
    arguments = ("rerun", trial, "--draws", *files, "-o", tmp_path / "out", "-j", 2 - len(options), *QUICK, *options)
    arguments += ("--templates", brief_templates(tmp_path))
    # A test run that was started in the background inherits a Ctrl-C that is ignored.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = family.start(*COMMAND, *arguments, env={"TMPDIR": str(temporary)}, **as_in_a_terminal)
    wait_until(lambda: list(tmp_path.glob("out/*/results.json")) and list(temporary.rglob("results.json")))
    second = cli("rerun", trial, "--draws", files[0], "-o", tmp_path / "out", "--numbers-only")
    assert (second.code, "Another batch is writing" in second.err) == (1, True)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[1].strip() == ""
    assert process.returncode in (130, -signal.SIGINT)  # Python may end by the signal, which a shell reports as 130
    wait_until(lambda: not family.living())
    assert list(temporary.iterdir()) == []
    assert "did not finish" in cli("verify", tmp_path / "out").out
