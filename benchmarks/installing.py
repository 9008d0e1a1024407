"""What a newcomer waits for in a fresh clone, by the clock and with nothing cached.

The clone holds what is committed. The time includes the downloads, so it depends on the network.
`python -m benchmarks installing lab`, `book` or `test` runs a part. `book` also times the book
after an edit to its prose, and `test` does all that and then times `make test`.
"""

import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from tsbook.course import SOURCES

from .harness import report

TARGET_SECONDS = {"make lab": 40, "make book": 180, "after editing prose": 3, "make test": 360}
EDITED = "03-trend-and-seasonality", "10-arima", "14-gamma-rain", "19-vector-autoregression"


def lab(clone: Path, environment: dict[str, str]) -> None:
    """Returns once the server has sent the first chapter."""
    command = ["make", "lab", "LAB_OPTIONS=--no-browser --allow-root --port=0"]
    runtime = Path(environment["JUPYTER_RUNTIME_DIR"])
    with subprocess.Popen(command, cwd=clone, env=environment, start_new_session=True) as server:
        try:
            while not list(runtime.glob("jpserver-*-open.html")):
                if server.poll() is not None:
                    raise SystemExit("make lab failed.")
                time.sleep(0.1)
            running = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            first = min((clone / "my-notebooks").iterdir()).name
            urlopen(f"{running['url']}api/contents/{first}?token={running['token']}").read()
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)


def make(target: str, clone: Path, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(["make", target], cwd=clone, env=environment, check=True)
    return time.perf_counter() - start


def after_editing_prose(clone: Path, environment: dict[str, str]) -> float:
    """The median over several chapters."""
    times = []
    for name in EDITED:
        with (clone / "book" / f"{name}.md").open("a", encoding="utf-8") as chapter:
            chapter.write("\nOne more sentence.\n")
        times.append(make("book", clone, environment))
    return statistics.median(times)


def run(*names: str) -> None:
    seconds = {}
    for name in names or ("lab", "test"):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            clone = Path(folder, "clone")
            empty = "UV_CACHE_DIR", "PIP_CACHE_DIR", "MPLCONFIGDIR", "JUPYTER_RUNTIME_DIR"
            environment = os.environ | {setting: f"{folder}/{setting}" for setting in empty}
            environment.pop("PYTHONPATH", None)
            start = time.perf_counter()
            subprocess.run(["git", "clone", "--quiet", SOURCES, clone], check=True)
            if name == "lab":
                lab(clone, environment)
                seconds["make lab"] = time.perf_counter() - start
                continue
            make("book", clone, environment)
            seconds["make book"] = time.perf_counter() - start
            seconds["after editing prose"] = after_editing_prose(clone, environment)
            if name == "test":
                seconds["make test"] = make("test", clone, environment)
    rows = [{"job": job, "seconds": s, "target": TARGET_SECONDS[job]} for job, s in seconds.items()]
    report("In a fresh clone (wall clock)", rows)
