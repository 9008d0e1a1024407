"""Run pages side by side, each in a fresh kernel, and keep the results until an input changes."""

import glob
import hashlib
import os
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import metadata
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .. import CourseError
from ..saving import digest, notebook_text, replace_file
from . import beside, pages, solutions
from .channels import kernel_address

PACKAGE = Path(__file__).parents[2]
LIBRARIES = (
    "arch",
    "matplotlib",
    "numpy",
    "pandas",
    "pvlib",
    "scikit-learn",
    "scipy",
    "statsmodels",
)
WATCH = Path(__file__).with_name("watch.py")
CORES = min(os.cpu_count() or 1, 8)
CELL_SECONDS = 600
DIGEST = "[0-9a-f]" * 12  # in a glob, so that only the cache's own files are moved or deleted
MISSING_FILE = (
    "\nA page can read the files in its own folder, or below it, whose names it gives in full. "
    "If the code works a name out, give the name in a comment too."
)


def surroundings_digest() -> str:
    """A digest of what every page's results depend on: the helper, the data and the libraries."""
    found: list[object] = [sys.version, *map(metadata.version, LIBRARIES), WATCH.read_bytes()]
    for file in sorted(PACKAGE.rglob("*")):
        parts = file.relative_to(PACKAGE).parts
        if file.is_file() and not {"course", "__pycache__"} & set(parts):
            found += [parts, hashlib.sha256(file.read_bytes()).hexdigest()]
    return digest(repr(found))


def _file_for(page: Path, cache: Path, surroundings: str, parser: str) -> Path:
    """The file NAME.CODE.TEXT.ipynb, where CODE and TEXT are digests.

    A page runs again when CODE changes. If TEXT is the same, the page need not even be parsed.
    """
    source = page.read_text(encoding="utf-8")
    files = _digests(beside.named_in(source, page))
    text = digest("".join([surroundings, parser, source, *files]))
    name = glob.escape(page.stem)
    if unedited := next(cache.glob(f"{name}.{DIGEST}.{text}.ipynb"), None):
        return unedited
    program = pages.program(pages.read(page))
    data = _digests(beside.used_by(program, page))
    code = digest(repr([surroundings, *(cell.source for cell in program.cells), *data]))
    file = cache / f"{page.stem}.{code}.{text}.ipynb"
    for reworded in cache.glob(f"{name}.{code}.{DIGEST}.ipynb"):
        reworded.replace(file)
    return file


def _digests(files: dict[str, bytes]) -> list[str]:
    return [name + hashlib.sha256(content).hexdigest() for name, content in files.items()]


def execute(paths: list[Path], cache: Path, surroundings: str = "") -> dict[Path, Path]:
    """Each page's file of results in `cache`, after running the pages that lack a current one."""
    surroundings = surroundings or surroundings_digest()
    parser = metadata.version("jupytext") + Path(pages.__file__).read_text(encoding="utf-8")
    files = {path: _file_for(path, cache, surroundings, parser) for path in paths}
    stale = [path for path in paths if not files[path].exists()]
    if not stale:
        return files
    # Built here, the font cache cannot be announced on a page's stderr.
    import matplotlib.font_manager  # noqa: F401

    cache.mkdir(parents=True, exist_ok=True)
    print(f"Executing {len(stale)} of {len(paths)} pages", flush=True)
    failures = []
    pool = ThreadPoolExecutor(CORES)
    try:
        jobs = {pool.submit(_run, path, pages.read(path), files[path]): path for path in stale}
        for done, job in enumerate(as_completed(jobs), 1):
            try:
                outcome = f"{job.result():.1f} s"
            except CourseError as error:
                failures.append(str(error))
                outcome = "FAILED"
            print(f"  [{done}/{len(stale)}] {jobs[job].stem}: {outcome}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise CourseError("\n\n".join(failures))
    return files


def results(file: Path) -> NotebookNode:
    return nbformat.v4.reads(file.read_text(encoding="utf-8"))


def finished(page: Path, file: Path) -> NotebookNode:
    """A page with the results in `file` put in, and without any solutions that are withheld."""
    return solutions.as_published(page, pages.filled(page, results(file)))


def _run(page: Path, notebook: NotebookNode, file: Path) -> float:
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient, exceptions

    from . import watch

    start, program, position = time.monotonic(), pages.program(notebook), 0

    def note_position(cell_index: int, **_: object) -> None:
        nonlocal position
        position = cell_index

    def check(cell: NotebookNode, **_: object) -> None:
        if warned := [output.text for output in cell.outputs if output.get("name") == "stderr"]:
            raise CourseError("It gave a warning:\n" + "".join(warned))

    # With no folders to search, the kernel is this interpreter whatever else is installed.
    specs = KernelSpecManager(kernel_dirs=[])
    kernel = AsyncKernelManager(kernel_spec_manager=specs, **kernel_address())
    client = NotebookClient(
        program,
        kernel,
        timeout=CELL_SECONDS,
        startup_timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        on_cell_execute=note_position,
        on_cell_executed=check,
        extra_arguments=[
            "--HistoryManager.enabled=False",
            "--IPKernelApp.log_level=ERROR",
            f"--IPKernelApp.extra_extensions={watch.__name__}",
            # Libraries and figures make many small objects. Searching them often is time lost.
            "--IPKernelApp.exec_lines=__import__('gc').set_threshold(200_000, 2, 2)",
            # Cropping would draw each figure once more, and give each a different width.
            "--InlineBackend.print_figure_kwargs={'bbox_inches': None}",
        ],
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        settings = {"IPYTHONDIR": folder, "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
        settings["OMP_NUM_THREADS"] = "1"  # scikit-learn's threads stall beside another page
        settings["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        # The page runs among copies, so it reads no file beside it that the cache does not see.
        for name, content in beside.used_by(program, page).items():
            replace_file(Path(folder, name), content)
        try:
            client.execute(cwd=folder, env=os.environ | settings, cleanup_kc=True)
        except (CourseError, exceptions.CellControlSignal, exceptions.DeadKernelError) as error:
            detail = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            if "FileNotFoundError" in detail:
                detail += MISSING_FILE
            raise CourseError(
                f"{page.name}, {pages.locate(notebook, position)}\n{detail}"
            ) from None
        changes = Path(folder, watch.RECORD).read_text(encoding="utf-8")
    program.metadata["changed_values"] = [line.split() for line in sorted(changes.splitlines())]
    for old in file.parent.glob(f"{glob.escape(page.stem)}.{DIGEST}.{DIGEST}.ipynb"):
        old.unlink()
    replace_file(file, notebook_text(program))
    return time.monotonic() - start
