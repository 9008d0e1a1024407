"""The `tsbook` command. Each subcommand imports its libraries only when it runs."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from . import SOURCES, CourseError
from .tuning import do_without, tune_for_many_notebooks

TEACH_EXTRA = (
    *("bs4", "jinja2", "jupytext", "markdown_it", "mdit_py_plugins", "nbgrader", "nh3"),
    *("rapidfuzz", "sphinx-mathjax-offline", "tqdm"),
)


def _build(options: argparse.Namespace) -> None:
    if find_spec("jupyter_book") is None:
        raise CourseError('Building needs the book extra. In a checkout: pip install ".[book]"')
    tune_for_many_notebooks()
    from .book import build

    out = options.out.resolve()
    forms = [build.pdf] * options.pdf + [build.slides] * options.slides or [build.html]
    for form in forms:
        print(f"Open {form(SOURCES, out).as_uri()}")


def _notebooks(options: argparse.Namespace) -> None:
    tune_for_many_notebooks()
    from .book.notebooks import write_notebooks

    write_notebooks(options.folder)


def _prepare_to_teach() -> None:
    if not all(map(find_spec, TEACH_EXTRA)):
        raise CourseError('This needs the teach extra. In a checkout: pip install ".[teach]"')
    # For the tests, which run side by side and off screen. Set before NumPy is imported.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")


def _release(options: argparse.Namespace) -> None:
    _prepare_to_teach()
    tune_for_many_notebooks()
    from .teaching.release import release

    source = options.source.resolve()
    # The book's own assignments have been through the same checks, in its tests.
    checked = source != (SOURCES / "assignments").resolve() and not options.skip_checks
    release(source, options.folder, options.assignment, options.secret, checked)


def _grade(options: argparse.Namespace) -> None:
    if not (options.jobs > 0 and 0 < options.timeout <= 86400 and options.memory >= 1024):
        raise CourseError("Use --jobs 1 or more, --memory 1024 or more, and --timeout up to a day.")
    if options.column and not options.gradebook:
        raise CourseError("--column names a column of the file that --gradebook gives.")
    _prepare_to_teach()
    from .teaching.grade import grade
    from .teaching.gradebook import read_gradebook
    from .teaching.own_data import read_secret
    from .teaching.sandbox import Sandbox

    private = options.submissions.resolve(), options.out.resolve()
    limits = options.timeout, options.memory, options.trust_submissions
    sandbox = Sandbox(options.source.resolve(), private, *limits)
    grade(
        options.submissions,
        options.out,
        sandbox,
        name=options.assignment,
        jobs=options.jobs,
        layout=options.layout,
        secret=read_secret(options.secret),
        gradebook=options.gradebook and read_gradebook(options.gradebook, options.column),
    )


def _exam(options: argparse.Namespace) -> None:
    if not (1 <= options.versions <= 26 and 1 <= options.minutes <= 600):
        raise CourseError("Use --versions from 1 to 26, and --minutes from 1 to 600.")
    _prepare_to_teach()
    from .exam.papers import write_exam
    from .exam.setting import Exam, read_chapters
    from .teaching.own_data import make_secret, read_secret

    chapters = read_chapters(options.chapters)
    if not options.secret.exists():
        make_secret(options.secret)
    exam = Exam(options.title, chapters, options.minutes, read_secret(options.secret))
    write_exam(exam, options.versions, options.folder, options.source)


def _baseline(options: argparse.Namespace) -> None:
    from .book.baselines import renew_baselines

    renew_baselines(options.pages)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tsbook", description="A course book on time series.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    folder: dict[str, Any] = {"type": Path, "metavar": "DIR"}
    file: dict[str, Any] = {"type": Path, "metavar": "FILE"}
    source: dict[str, Any] = {"type": Path, "metavar": "FOLDER", "default": SOURCES / "assignments"}
    source["help"] = "a folder of your own assignments (default: the book's)"

    def command(name: str, run: Callable[..., None], purpose: str) -> Callable[..., Any]:
        subparser = commands.add_parser(name, help=purpose)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    add = command("build", _build, "execute the chapters and write the book")
    add("--out", **folder, default="_build", help="write DIR/html (default: _build)")
    add("--pdf", action="store_true", help="write DIR/tsbook.pdf instead")
    add("--slides", action="store_true", help="write DIR/slides instead")

    add = command("notebooks", _notebooks, "write the chapters as notebooks to work in")
    add("folder", **folder, help="a changed file is kept")

    add = command("release", _release, "write the students' copies of the assignments")
    add("folder", **folder, help="a changed file is kept")
    add("--assignment", metavar="NAME", help="default: all")
    add("--secret", **file, help="draw students' own data from this; it is made if it is missing")
    add("--skip-checks", action="store_true", help="do not try your assignments' tests first")
    add("--source", **source)

    add = command("grade", _grade, "grade one assignment, and write feedback")
    add("submissions", type=Path, help="a folder or file per student, or an unzipped download")
    add("--out", **folder, required=True, help="for grades, marks and feedback")
    add("--assignment", metavar="NAME", help="default: the one that most students handed in")
    add("--secret", **file, help="the one that the assignment was released with")
    add("--gradebook", **file, help="from Canvas, Moodle or Blackboard; a copy is filled in")
    add("--column", metavar="TITLE", help="the gradebook's column to fill, if it has several")
    add("--layout", choices=["canvas", "plain"], help="how files are named, if you are asked")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 4), help="default: %(default)s")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for a cell (default: 60)")
    add("--memory", type=int, default=2048, metavar="MB", help="for a student (default: 2048)")
    add("--trust-submissions", action="store_true", help="run students' code with no sandbox")
    add("--source", **source)

    add = command("exam", _exam, "write exam papers and their mark schemes as PDF")
    add("folder", **folder, help="nothing in it is overwritten")
    add("--chapters", required=True, metavar="LIST", help="such as 1-6,9")
    add("--minutes", type=int, default=90, help="the length (default: 90)")
    add("--versions", type=int, default=1, help="with different numbers (default: 1)")
    add("--secret", **file, required=True, help="draws the exam; it is made if it is missing")
    add("--title", default="Time series exam", help="another title gives other questions")
    add("--source", type=Path, metavar="FOLDER", help="your own questions, which are used first")

    add = command("baseline", _baseline, "for authors: renew the outputs that tests expect")
    add("pages", nargs="*", metavar="PAGE", help="such as 04 (default: all)")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    do_without("rfc3987_syntax", "isoduration")  # jsonschema would load them, for no notebook
    do_without("jupytext.sync_contentsmanager", "jupytext.async_contentsmanager")  # for a server
    atexit.register(gc.freeze)  # skips a last search for cycles, which takes as long
    try:
        options.run(options)
    except (CourseError, OSError) as error:
        sys.exit(f"tsbook: {error}")
    except KeyboardInterrupt:
        sys.exit("tsbook: stopped. Run the command again to carry on.")
