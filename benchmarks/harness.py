"""Timing in Python and in R by one rule, and printing the comparison."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ENOUGH_SECONDS = 0.2
ROUNDS = 3

R_PRELUDE = f"""
timed <- function(job) {{
  cpu <- function() sum(proc.time()[1:2])
  start <- cpu(); answer <- job(); first <- cpu() - start
  if (first > {ROUNDS * ENOUGH_SECONDS}) return(list(seconds = first, answer = answer))
  rounds <- replicate({ROUNDS}, {{
    start <- cpu(); calls <- 0
    while (cpu() - start < {ENOUGH_SECONDS}) {{ job(); calls <- calls + 1 }}
    (cpu() - start) / calls
  }})
  list(seconds = median(rounds), answer = answer)
}}
"""


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """CPU seconds a call, and the answer. A quick job is repeated, and the median round kept."""
    start = time.process_time()
    answer = job()
    first = time.process_time() - start
    if first > ROUNDS * ENOUGH_SECONDS:
        return first, answer
    rounds = []
    for _ in range(ROUNDS):
        start, calls = time.process_time(), 0
        while time.process_time() - start < ENOUGH_SECONDS:
            job()
            calls += 1
        rounds.append((time.process_time() - start) / calls)
    return statistics.median(rounds), answer


def in_r(code: str, **inputs: Any) -> Any:
    """The value of R code, which sees `inputs` as variables and may call `timed(job)`."""
    if shutil.which("Rscript") is None:
        raise SystemExit("The benchmarks need R. docs/benchmarks.md lists what to install.")
    with tempfile.TemporaryDirectory() as folder:
        given = json.dumps(inputs, default=lambda values: np.asarray(values).tolist())
        Path(folder, "in.json").write_text(given.replace("NaN", "null"))
        Path(folder, "job.R").write_text(
            f"{R_PRELUDE}\ninvisible(list2env(jsonlite::fromJSON('in.json', "
            f"simplifyMatrix = FALSE, simplifyDataFrame = FALSE), globalenv()))\n"
            f"value <- {{\n{code}\n}}\n"
            "jsonlite::write_json(value, 'out.json', auto_unbox = TRUE, digits = NA, na = 'null')"
        )
        subprocess.run(["Rscript", "job.R"], cwd=folder, check=True)
        return json.loads(Path(folder, "out.json").read_text())


def race(job: str, ours: float, peers: dict[str, float], **answers: Any) -> dict[str, Any]:
    """Our seconds beside the fastest peer's; `answers` says how the results agree."""
    peer = min(peers, key=peers.__getitem__)
    times = {"tsbook, ms": 1e3 * ours, "fastest peer": peer, "peer, ms": 1e3 * peers[peer]}
    return {"job": job, **times, "speed ratio": peers[peer] / ours, **answers}


def growth(
    job: str, prepare: Callable[[int], Callable[[], Any]], sizes: Iterable[int]
) -> list[dict[str, Any]]:
    """The time and peak memory of `prepare(size)()` at each size, and over those at the last."""
    rows: list[dict[str, Any]] = []
    for size in sizes:
        call = prepare(size)
        tracemalloc.start()
        call()  # first, since memory that is new to a process can cost more than the job
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row = {"ms": 1e3 * timed(call)[0], "MB": peak / 1e6}
        grown = {f"{unit} grew by": row[unit] / rows[-1][unit] for unit in row if rows}
        rows.append({"job": job, "size": size, **row, **grown})
    return rows


def report(title: str, rows: list[dict[str, Any]] | pd.DataFrame) -> None:
    """Print a table."""
    text = pd.DataFrame(rows).to_string(index=False, float_format="{:.4g}".format, na_rep="")
    print(f"\n{title}\n{text}", flush=True)
