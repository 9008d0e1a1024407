"""The three forms of the book, from one set of sources. Each returns the file to open."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from .. import CourseError
from . import pages, selection
from .slides import write_decks
from .tex import require_tex, typeset

# What Sphinx and TeX read back from the build before.
TEX_FILES = "aux", "fdb_latexmk", "fls", "idx", "ind", "log", "out", "toc", "xdv"
REMEMBERED = {
    "html": [".buildinfo", "search-index.js"],
    "latex": [f"tsbook.{ending}" for ending in TEX_FILES],
}


def html(root: Path, out: Path) -> Path:
    with _building(out, "html"):
        return _sphinx(root, out, "html") / "index.html"


def pdf(root: Path, out: Path) -> Path:
    require_tex()
    with _building(out, "latex"):
        return typeset(_sphinx(root, out, "latex"))


def slides(root: Path, out: Path) -> Path:
    folder = claim(out, "slides")
    for page in set(pages.chapters(root)) - set(selection.chapters(root)):
        (folder / f"{page.stem}.html").unlink(missing_ok=True)
    write_decks(root, folder, out / "executed")
    return folder / "index.html"


def _doctrees(out: Path, builder: str) -> Path:
    return out / (".doctrees" if builder == "html" else f".doctrees-{builder}")


@contextmanager
def _building(out: Path, builder: str) -> Iterator[None]:
    """Mark a build as unfinished until it succeeds, and trust nothing that such a build left.

    One that was killed may leave a file half written. After one that failed, Sphinx would not
    read the faulty page again, and would pass in silence.
    """
    folder = claim(out, builder)
    doctrees = _doctrees(out, builder)
    if any(out.glob(".doctrees*/unfinished")):
        # MyST-NB names a figure by its digest, and never writes the same name again.
        for figure in out.glob(f"jupyter_execute/{'[0-9a-f]' * 64}.*"):
            if hashlib.sha256(figure.read_bytes()).hexdigest() != figure.stem:
                figure.unlink()
    mark = doctrees / "unfinished"
    if mark.exists():
        (doctrees / "environment.pickle").unlink(missing_ok=True)
        for name in REMEMBERED[builder]:
            (folder / name).unlink(missing_ok=True)
    doctrees.mkdir(exist_ok=True)
    mark.touch()
    yield
    mark.unlink(missing_ok=True)


def _sphinx(root: Path, out: Path, builder: str) -> Path:
    """Run one of Sphinx's builders as `jupyter-book build` would, with warnings as errors."""
    from jupyter_book.sphinx import build_sphinx

    # A mistake in either file is reported here, where Sphinx would give a traceback.
    selection.check(root)
    toc = _doctrees(out, builder) / "_toc.yml"
    toc.write_text(yaml.safe_dump(selection.toc(root)), encoding="utf-8")
    failed = build_sphinx(
        root,
        out / builder,
        doctreedir=_doctrees(out, builder),
        noconfig=True,
        path_config=str(root / "_config.yml"),
        confoverrides={
            "external_toc_path": toc.resolve().as_posix(),
            "latex_individualpages": False,
        },
        builder=builder,
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    if failed:
        raise CourseError("The build failed; the messages above say where.")
    return out / builder


def claim(out: Path, name: str) -> Path:
    """A folder to write into, unless it holds files that no build wrote."""
    folder = out / name
    if out.is_file() or folder.is_file():
        raise CourseError(f"{out if out.is_file() else folder} is a file. Choose another --out.")
    ours = (folder / ".tsbook").exists() or (folder / ".buildinfo").exists()
    if not ours and folder.is_dir() and any(folder.iterdir()):
        raise CourseError(f"{folder} holds files that tsbook did not write. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".tsbook").touch()
    return folder
