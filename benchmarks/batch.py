"""What a batch costs, as ratios within one run: python benchmarks/batch.py"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from ptareport.files import shipped

COMMAND = [sys.executable, "-m", "ptareport"]


def write_sets(folder: Path, count: int, size: int) -> str:
    """Hypothetical posteriors for the interim-final example's model. Returns a glob that matches them."""
    random = np.random.default_rng(1)
    folder.mkdir()
    for number in range(count):
        draws = np.column_stack([random.normal(random.normal(11, 1.5), 1, size), random.lognormal(3, 0.3, size)])
        np.savetxt(folder / f"set{number}.csv", draws, "%.6g", ",", header="emax,ed50", comments="")
    return f"{folder.name}/*.csv"


def seconds(folder: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([*COMMAND, *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_memory(folder: Path, *arguments: str) -> tuple[float, float]:
    """The largest resident memory of the command and its workers together, in MB, and the seconds taken."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*COMMAND, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit("The batch failed.")
    return peak / 1e6, time.perf_counter() - start


def cost_of_reports(folder: Path, count: int = 20) -> float:
    sets, formats = write_sets(folder / "cuts", count, 2000), ("--to", "html,pdf")
    one = ("report", "analysis.yaml", "--draws", "cuts/set0.csv", "-o", "one", *formats)
    single = min(seconds(folder, *one) for _ in range(3))
    each = seconds(folder, "rerun", "analysis.yaml", "--draws", sets, "-o", "many", *formats) / count
    print(f"One report: {single:.2f} s. In a batch of {count}, comparison included: {each:.2f} s, {each / single:.2f}x")
    return each / single


def memory_of_numbers(folder: Path) -> None:
    peaks = []
    for count in (100, 1000):
        sets = write_sets(folder / f"sims{count}", count, 500)
        peak, taken = peak_memory(
            folder, "rerun", "analysis.yaml", "--draws", sets, "-o", f"n{count}", "--numbers-only"
        )
        peaks.append(peak)
        print(f"{count:,} sets, numbers only: {taken:.1f} s, peak {peak:.0f} MB, {peak / peaks[0]:.2f}x that of 100")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(shipped("examples") / "interim-final/analysis.yaml", scratch)
        ratio = cost_of_reports(Path(scratch))
        memory_of_numbers(Path(scratch))
    if ratio > 0.5:
        raise SystemExit("A report in a batch costs more than half of a single one.")
