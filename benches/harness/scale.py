"""How coact's cost grows with jobs, episodes and reports."""

import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import psutil
from measures import megabytes, print_row, timed
from servers import Page
from with_coact import PROGRAM, play

REPLY_SECONDS = 2


def throughput(page: Page, folder: Path) -> None:
    """Whole runs, the start of their browsers included."""
    rates = []
    for jobs, episodes in [(1, 4), (16, 96)]:
        (place := folder / f"jobs-{jobs}").mkdir()
        with timed(seconds := list[float]()):
            play(page, place, lambda _process, _episode: time.sleep(REPLY_SECONDS), episodes=episodes, jobs=jobs)
        rates.append(episodes * 60 / seconds[0])
    outcome = f"{rates[0]:.1f} and {rates[1]:.1f}: {rates[1] / rates[0]:.1f}×"
    print_row(f"Episodes a minute at {REPLY_SECONDS} s a reply, `--jobs` 1 and 16", outcome)


def memory_and_report(page: Page, folder: Path) -> None:
    totals: dict[int, list[float]] = {100: [], 1000: []}
    own = [0.0]

    def weigh(process: psutil.Process, episode: int) -> None:
        for mark, near in totals.items():
            if mark - 20 <= episode < mark:
                near.append(megabytes(process))
                status = Path(f"/proc/{process.pid}/status").read_text()
                own[0] = int(status.split("VmHWM:")[1].split()[0]) / 1000

    play(page, folder, weigh, episodes=1000, steps=1)
    print_row("Peak memory of `coact` itself over 1,000 episodes", f"{own[0]:.0f} MB")
    early, late = (statistics.median(near) for near in totals.values())
    print_row("Memory with the browser, at episodes 100 and 1,000", f"{early:.0f} and {late:.0f} MB")

    shutil.copytree(folder / "out", folder / "tenth")
    manifest = json.loads((folder / "tenth/run.json").read_text())
    (folder / "tenth/run.json").write_text(json.dumps({**manifest, "tasks": manifest["tasks"][:100]}))
    small, large = (report_seconds(folder / name) for name in ["tenth", "out"])
    print_row("`coact report` on 100 and 1,000 episodes", f"{small:.2f} and {large:.2f} s: {large / small:.1f}×")


def report_seconds(run: Path) -> float:
    seconds: list[float] = []
    for _ in range(5):
        with timed(seconds):
            subprocess.run([PROGRAM, "report", run], check=True, stdout=subprocess.DEVNULL)
    return statistics.median(seconds)
