"""What the comparison scripts share."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

Inputs = dict[str, np.ndarray]
Rivals = dict[str, Callable[[], object]]
ROOT = Path(__file__).resolve().parents[2]


def build(package: str, tags: str, folder: Path) -> Path:
    """Builds one of the project's commands into the folder."""
    binary = folder / Path(package).name
    subprocess.run(
        ["go", "build", "-tags", tags, "-o", binary, package], cwd=ROOT, check=True
    )
    return binary


def output(*command: str | Path) -> str:
    """Runs a command, and shows its messages only if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def fastest(work: Callable[[], object]) -> float:
    """The best of at least three calls and one second, in seconds, as on facekern's side."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    time.sleep(0.25)  # lets OpenBLAS's spinning workers go to sleep
    return min(times)


def table(*headings: str) -> None:
    """Starts a Markdown table."""
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
