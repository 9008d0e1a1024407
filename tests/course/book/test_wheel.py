import compileall
import os
import re
import shutil
import subprocess
import sys

import pytest

from tsbook.course import SOURCES
from tsbook.course.book import pages

FOLDERS = "assignments", "book", "questions"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A folder in which the wheel is installed."""
    folder = tmp_path_factory.mktemp("wheel")
    make_wheel = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(make_wheel, cwd=SOURCES, check=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "installed", "zip")
    compileall.compile_dir(folder / "installed", quiet=1)  # as pip does
    return folder / "installed"


@pytest.fixture
def installed(library, tmp_path):
    """Runs the `tsbook` command of a wheel, and fails if that has to execute a page."""
    shutil.copytree(library, tmp_path / "installed")

    def tsbook(*arguments):
        script = "from tsbook.course import SOURCES, cli; print(SOURCES); cli.main()"
        printed = subprocess.check_output(
            [sys.executable, "-c", script, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
            text=True,
        )
        assert printed.startswith(str(tmp_path / "installed")) and "Executing" not in printed

    return tsbook


def test_a_wheel_builds_the_book_away_from_the_checkout(built, installed, tmp_path):
    sources = tmp_path / "installed" / "tsbook" / "course" / "sources"
    files = [file for name in FOLDERS for file in (SOURCES / name).rglob("*") if file.is_file()]
    for file in [*files, SOURCES / "_config.yml", SOURCES / "_toc.yml"]:
        if not {"__pycache__", ".ipynb_checkpoints"} & set(file.parts):
            assert (sources / file.relative_to(SOURCES)).read_bytes() == file.read_bytes()

    # The wheel has every source, then, and two chapters with their assignment show that it builds.
    toc = (sources / "_toc.yml").read_text(encoding="utf-8")
    shorter = re.sub(r".*book/(?!0[12])\d\d-.*\n", "", toc)
    (sources / "_toc.yml").write_text(shorter, encoding="utf-8")
    # These results serve only if the wheel's helper and data are the checkout's, byte for byte.
    shutil.copytree(built / "executed", tmp_path / "out" / "executed")
    installed("build", "--out", "out")
    site = tmp_path / "out" / "html"
    chapters = {page.stem for page in pages.chapters(SOURCES)[:2]}
    assert {page.stem for page in site.glob("book/[0-9]*.html")} == chapters
    assert {file.stem for file in site.glob("assignments/*.ipynb")} == {"01-dependence", "project"}


def test_a_wheel_writes_the_notebooks_without_running_them(installed, tmp_path):
    installed("notebooks", "mine")
    for chapter in pages.chapters(SOURCES):
        assert (tmp_path / "mine" / f"{chapter.stem}.ipynb").exists()
