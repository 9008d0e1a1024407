"""Each command but `grade` beside its peer, by the clock, on copies of the book.

Run this on an idle machine. `python -m benchmarks commands PART` runs one of start, release,
build and baseline.
"""

import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import yaml

from tsbook.course import SOURCES
from tsbook.course.book import pages
from tsbook.course.teaching.release import release as release_copies
from tsbook.course.teaching.sources import read_source, source_files

from .harness import growth, report

# The real command, reading its sources from the folder that it is run in.
TSBOOK = (
    "import pathlib, tsbook.course as course; course.SOURCES = pathlib.Path.cwd();"
    "from tsbook.course.cli import main; main()"
)
Rows = list[dict[str, Any]]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process, if that is larger than the benchmark's own
    printed: str


def clocked(folder: Path, program: str, *arguments: str | Path) -> Run:
    """Run a program of this environment. Working in parallel is part of what is measured."""
    tools = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    start = time.perf_counter()
    with subprocess.Popen(
        [tools / program, *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        printed = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{program} failed:\n{printed}")
    # A child's peak starts from its parent's, so a smaller one cannot be seen.
    seen = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024 if seen else math.nan, printed)


def tsbook(folder: Path, *arguments: str) -> Run:
    return clocked(folder, "python", "-c", TSBOOK, *arguments)


def row(job: str, ours: Run, peers: dict[str, Run], **notes: Any) -> Rows:
    """A row for each peer, or one row if there is none."""
    own = {"job": job, "seconds": ours.seconds, "MB": ours.megabytes, **notes}
    return [
        own | {"peer": name, "peer, s": peer.seconds, "speed ratio": peer.seconds / ours.seconds}
        for name, peer in peers.items()
    ] or [own]


def copy_of_book(folder: Path) -> Path:
    for name in "book", "assignments", "questions":
        shutil.copytree(SOURCES / name, folder / name)
    for name in "_config.yml", "_toc.yml":
        shutil.copy(SOURCES / name, folder)
    (folder / "tests" / "baseline").mkdir(parents=True)
    return folder


def without_our_extensions(book: Path) -> Path:
    """Jupyter Book as it comes. Only its inline mode fills in {eval}, and that has no cache."""
    config = yaml.safe_load((book / "_config.yml").read_text(encoding="utf-8"))
    config["execute"] = {"execute_notebooks": "inline", "timeout": -1}
    sphinx = config["sphinx"]
    sphinx["extra_extensions"] = [x for x in sphinx["extra_extensions"] if "tsbook" not in x]
    sphinx["config"] |= {"nb_custom_formats": {}, "nb_eval_name_regex": ".+"}
    # It lacks our directives, and warns of them.
    (book / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return book


def cells(path: Path) -> list[nbformat.NotebookNode]:
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def code(path: Path) -> list[str]:
    return [cell.source.strip() for cell in cells(path)]


def start(folder: Path) -> Rows:
    def median(*command: str) -> Run:
        return sorted((clocked(folder, *command) for _ in range(5)), key=lambda run: run.seconds)[2]

    peers = {name: median(name, "--help") for name in ("jupyter-book", "jupytext", "nbgrader")}
    rows = row("import tsbook", median("python", "-c", "import tsbook"), {}, target=0.1)
    return rows + row("--help", median("tsbook", "--help"), peers, target=0.3)


def release(folder: Path) -> Rows:
    """nbgrader is handed the sources already converted to notebooks."""
    sources = source_files(SOURCES / "assignments")
    for name, path in sources.items():
        (folder / "source" / name).mkdir(parents=True)
        nbformat.write(read_source(path), folder / "source" / name / f"{name}.ipynb")
    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'benchmark'")
    ours = clocked(folder, "tsbook", "release", "ours")
    theirs = clocked(folder, "nbgrader", "generate_assignment", "*")

    def points(path: Path) -> list[float]:
        return [cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells(path)]

    # Only we draw data, so the code differs. The graded cells must carry the same points.
    same = all(
        sum(points(folder / "ours" / f"{name}.ipynb"))
        == sum(points(folder / "release" / name / f"{name}.ipynb"))
        for name in sources
    )

    def releasing(count: int) -> Callable[[], object]:
        (many := folder / f"{count} assignments").mkdir()
        for number in range(count):
            shutil.copy(sources["01-dependence"], many / f"{number}.md")

        def job() -> None:
            with tempfile.TemporaryDirectory() as out, redirect_stdout(None):
                release_copies(many, Path(out), None, None, checked=False)

        return job

    report("Growth", growth("student copies", releasing, [1, 10]))
    return row("release", ours, {"nbgrader generate_assignment": theirs}, same=same)


def build(folder: Path) -> Rows:
    ours = copy_of_book(folder / "ours")
    stock = without_our_extensions(copy_of_book(folder / "stock"))

    def figures(book: Path) -> dict[str, int]:
        site = (book / "_build" / "html" / "book").glob("[0-9]*.html")
        return {page.name: page.read_bytes().count(b"<figure") for page in site}

    def build_all(job: str) -> Rows:
        own = tsbook(ours, "build")
        peers = {"jupyter-book as it comes": clocked(stock, "jupyter-book", "build", ".")}
        same = figures(stock) == figures(ours)
        print(f"tsbook {job}:\n{own.printed}")  # the pages executed, and how long each took
        return row(job, own, peers, same=same)

    rows = build_all("build, cold")
    for book in ours, stock:
        with (book / "book" / "10-arima.md").open("a", encoding="utf-8") as chapter:
            chapter.write("\nOne more sentence.\n")
    rows += build_all("build, after editing prose")
    for form in "--slides", "--pdf":
        rows += row(f"then build {form}", tsbook(ours, "build", form), {})

    # jupytext leaves the roles, directives and {eval} values as they are written.
    own, sources = tsbook(ours, "notebooks", "mine"), pages.with_code(ours)
    theirs = clocked(ours, "jupytext", "--to", "ipynb", *sources)
    converted = {page.stem: code(page.with_suffix(".ipynb")) for page in sources}
    same = all(code(path) == converted[path.stem] for path in (ours / "mine").iterdir())
    return rows + row("then notebooks", own, {"jupytext": theirs}, same=same)


def baseline(folder: Path) -> Rows:
    """With nothing built, so every page is executed, as it is by `tsbook notebooks`."""
    book = copy_of_book(folder)
    sources = pages.with_code(book)
    ours = tsbook(book, "baseline")
    theirs = clocked(book, "jupytext", "--to", "ipynb", "--execute", *sources)

    def tables(path: Path) -> list[str]:
        outputs = [output for cell in cells(path) for output in cell.outputs]
        return [x.data["text/plain"] for x in outputs if x.output_type == "execute_result"]

    same = all(
        tables(page.with_suffix(".ipynb")) == tables(book / "tests/baseline" / f"{page.stem}.ipynb")
        for page in sources
    )
    return row("baseline, cold", ours, {"jupytext --execute": theirs}, same=same)


def run(*names: str) -> None:
    parts = {part.__name__: part for part in (start, release, build, baseline)}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            report(f"{name} (wall clock)", parts[name](Path(folder)))
