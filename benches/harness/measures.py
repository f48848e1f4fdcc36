"""What is measured of a contender, and how it is summed up."""

import math
import os
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

STEPS = 5
# Every contender gets the same browser, the one that coact would choose.
BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium") or ""


@dataclass
class Samples:
    starts: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    megabytes: float = 0
    # Steps after which the address was the same.
    missed: int = 0

    def weigh(self, root: psutil.Process) -> None:
        self.megabytes = max(self.megabytes, megabytes(root))

    def cells(self) -> list[str]:
        per_minute = 60 / (statistics.mean(self.starts) + STEPS * statistics.mean(self.steps))
        missed = f" ({self.missed} of {len(self.steps)} clicks failed)" if self.missed else ""
        return [spread(self.steps) + missed, spread(self.starts), f"{per_minute:.1f}", f"{self.megabytes:.0f}"]


def spread(seconds: list[float]) -> str:
    """The median and the 95th percentile by nearest rank, in milliseconds."""
    high = sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]
    return f"{statistics.median(seconds) * 1000:,.0f} / {high * 1000:,.0f}"


def megabytes(root: psutil.Process) -> float:
    """Of a process and its descendants, with shared pages counted once."""
    total = 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


@contextmanager
def timed(into: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    into.append(time.perf_counter() - began)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
