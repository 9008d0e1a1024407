"""From a chapter's source to its page, on a book of two tiny chapters."""

import shutil
import socket
import subprocess
import sys

import nbformat
import pytest
from jupyter_client.connect import LocalPortCache

from tsbook.course import SOURCES, CourseError
from tsbook.course.book import baselines, build, execution, notebooks, pages
from tsbook.course.sphinx import extension


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_only_what_changed_runs_again_and_no_page_is_stale(
    small_book, tmp_path, monkeypatch, capsys
):
    helper = tmp_path / "helper"
    (helper / "data").mkdir(parents=True)
    monkeypatch.setattr(execution, "PACKAGE", helper)
    data, one = helper / "data" / "x.csv", small_book / "book" / "01-one.md"
    data.write_text("2")
    edit(one, "2 / 3", f"int(open({str(data)!r}).read()) / 3")

    def rebuild():
        page = build.html(small_book, small_book / "_build").parent / "book" / "01-one.html"
        return page.read_text(encoding="utf-8"), capsys.readouterr().out

    page, progress = rebuild()
    assert "The answer is −0.667." in page and "[2/2]" in progress
    edit(one, "The answer is", "We get")
    page, progress = rebuild()
    assert "We get −0.667." in page and "Executing" not in progress
    edit(one, "/ 3", "/ 8")
    page, progress = rebuild()
    assert "We get −0.250." in page and "Executing 1 of 2" in progress
    data.write_text("4")
    page, progress = rebuild()
    assert "We get −0.500." in page and "Executing 2 of 2" in progress


def test_the_pages_are_written_again_by_another_version_of_the_builder(small_book, monkeypatch):
    def written():
        site = build.html(small_book, small_book / "_build").parent
        return (site / "book" / "01-one.html").stat().st_mtime_ns

    first = written()
    assert written() == first
    monkeypatch.setattr(extension, "builder_digest", lambda: "another")
    assert written() != first


def test_the_search_index_follows_an_edit_and_is_otherwise_kept(small_book):
    def index():
        return build.html(small_book, small_book / "_build").with_name("search-index.js")

    made = index().stat().st_mtime_ns
    assert index().stat().st_mtime_ns == made
    edit(small_book / "book" / "02-two.md", "The answer", "The zebra")
    assert '"zebra"' in index().read_text(encoding="utf-8")
    edit(small_book / "_toc.yml", "- file: book/02-two\n", "")
    assert '"zebra"' not in index().read_text(encoding="utf-8")


def test_a_corrected_reference_reaches_the_bibliography(small_book):
    def page():
        site = build.html(small_book, small_book / "_build").parent
        return (site / "book" / "index.html").read_text(encoding="utf-8")

    works = small_book / "book" / "references.bib"
    works.write_text("@book{t, author={{An Office}}, title={Tdies}, publisher={P}, year=1927}")
    (small_book / "book" / "index.md").write_text("# Small\n\n{cite}`t`\n\n```{bibliography}\n```")
    assert "Tdies" in page()
    edit(works, "Tdies", "Tides")
    assert "Tides" in page()


def test_a_page_is_parsed_only_after_an_edit_and_then_once(small_book, monkeypatch):
    paths, cache, parsed = pages.chapters(small_book), small_book / "cache", []
    execution.execute(paths, cache)
    parse = pages.myst_to_notebook
    monkeypatch.setattr(
        pages, "myst_to_notebook", lambda text, **how: parsed.append(text) or parse(text, **how)
    )
    pages._parsed.cache_clear()
    edit(paths[0], "The answer is", "We get")
    file = execution.execute(paths, cache)[paths[0]]
    for _ in range(2):
        assert execution.finished(paths[0], file).cells[-1].source == "We get −0.667."
    assert len(parsed) == 1 and len(list(cache.iterdir())) == 2


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("2 / 3", "2 / 0", r"02-two.md, line 9, code cell 1(?s:.*)ZeroDivisionError"),
        (
            "x = 2 / 3",
            "import warnings; x = warnings.warn('odd')",
            r"code cell 1\n.*warning(?s:.*)odd",
        ),
        ("{-x:", "{-y:", r"02-two.md, line \d+, an \{eval\}(?s:.*)NameError"),
    ],
)
def test_a_failure_names_the_chapter_and_the_cell(small_book, old, new, message):
    edit(small_book / "book" / "02-two.md", old, new)
    with pytest.raises(CourseError, match=message):
        execution.execute([small_book / "book" / "02-two.md"], small_book / "cache")
    assert not list((small_book / "cache").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems use Jupyter's ports")
def test_a_page_runs_though_the_ports_picked_for_its_kernel_are_taken(small_book, monkeypatch):
    page = small_book / "book" / "01-one.md"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(LocalPortCache, "find_available_port", lambda *_: port)
        monkeypatch.setattr(LocalPortCache, "return_port", lambda *_: None)
        file = execution.execute([page], small_book / "cache")[page]
    assert execution.finished(page, file).cells[-1].source == "The answer is −0.667."


def test_a_broken_link_fails_every_build_until_it_is_mended(small_book):
    edit(small_book / "book" / "index.md", "# Small", "# Small\n\n[Gone](03-gone.md)")
    for _ in range(2):
        with pytest.raises(CourseError, match="build failed"):
            build.html(small_book, small_book / "_build")


def test_nbval_goes_red_when_a_number_in_the_prose_changes(small_book):
    baselines.renew_baselines(["01"], small_book)
    for file in "conftest.py", "tests/warm.py":
        shutil.copy(SOURCES / file, small_book)
    edit(small_book / "warm.py", "LIBRARIES.split()", "[]")  # these chapters use none
    baseline = small_book / "tests" / "baseline" / "01-one.ipynb"

    edit(shutil.copy(baseline, baseline.with_stem("changed")), "2 / 3", "2.01 / 3")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "nbval"]
    command += ["--nbval", "--nbval-current-env", "-rA", "tests"]
    report = subprocess.run(command, cwd=small_book, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in report and "-0.670" in report
    assert "FAILED tests/baseline/changed.ipynb::Cell 1" in report


def test_plain_jupyter_book_builds_and_a_repository_turns_on_the_links(small_book):
    edit(small_book / "_config.yml", 'url: ""', "url: https://github.com/owner/name")
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    subprocess.run([*command, "build", "-W", "."], cwd=small_book, check=True)
    page = (small_book / "_build/html/book/01-one.html").read_text(encoding="utf-8")
    assert "The answer is −0.667." in page
    assert "github/owner/name/blob/launch-notebooks/01-one.ipynb" in page
    assert "mybinder.org/v2/gh/owner/name/launch-notebooks?labpath=01-one.ipynb" in page
    assert "github.com/owner/name/edit/main/book/01-one.md" in page
    launched = nbformat.read(small_book / "_build/launch/01-one.ipynb", 4)
    assert "git+https://github.com/owner/name" in launched.cells[0].source


def test_a_build_leaves_a_folder_of_someone_elses_alone(small_book, tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "index.html").write_text("mine")
    build.slides(small_book, tmp_path)
    with pytest.raises(CourseError, match="did not write.*--out"):
        build.html(small_book, tmp_path)
    assert (tmp_path / "html" / "index.html").read_text() == "mine"


def test_the_cache_moves_and_deletes_only_its_own_files(small_book):
    page, cache = small_book / "book" / "01-one.md", small_book / "executed"
    file = execution.execute([page], cache)[page]
    _, code, text, _ = file.name.split(".")
    names = "my-analysis", f"{code}.mine", f"mine.{text}"
    mine = [cache / f"01-one.{name}.ipynb" for name in names]
    for file in mine:
        file.write_text("mine")
    for old, new in ("The answer", "The result"), ("2 / 3", "1 / 3"):
        edit(page, old, new)
        execution.execute([page], cache)
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert len(list(cache.iterdir())) == 4


def test_a_build_recovers_from_one_that_was_killed(small_book, monkeypatch):
    drawing = "x = 2 / 3\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    edit(small_book / "book" / "01-one.md", "x = 2 / 3", drawing)
    out = small_book / "_build"
    run_sphinx = build._sphinx

    def killed(*arguments):
        run_sphinx(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(build, "_sphinx", killed)
        build.html(small_book, out)
    # A kill can leave any one file half written, except those that replace_file writes.
    patterns = ".doctrees/book/*", "html/book/*", "html/.buildinfo", "html/search*", "**/*.png"
    whole = {file: file.read_bytes() for pattern in patterns for file in out.glob(pattern)}
    for file, content in whole.items():
        file.write_bytes(content[:20])
    build.html(small_book, out)
    (figure,) = out.glob("html/_images/*.png")
    assert figure.read_bytes() == whole[figure]
    assert "The answer is −0.667." in (out / "html/book/02-two.html").read_text(encoding="utf-8")


def test_the_pdf_is_built_after_tex_has_failed(small_book, program):
    program("xelatex")
    for page in pages.chapters(small_book):
        page.write_text("# Title\n\nA **term**.\n\n$\\nonsense$\n")
    edit(small_book / "_toc.yml", "chapters:", "parts:\n- caption: All\n  numbered: 2\n  chapters:")
    edit(small_book / "_toc.yml", "- file", "  - file")
    with pytest.raises(CourseError, match="TeX failed"):
        build.pdf(small_book, small_book / "_build")
    for page in pages.chapters(small_book):
        edit(page, "\\nonsense", "x")
    assert build.pdf(small_book, small_book / "_build").read_bytes().startswith(b"%PDF")


def test_the_student_copies_return_when_the_site_is_deleted_and_rebuilt(small_book):
    (small_book / "assignments").mkdir()
    shutil.copy(SOURCES / "assignments" / "project.md", small_book / "assignments")
    edit(small_book / "book" / "index.md", "# Small", "# Small\n\n```{assignments}\n```")
    for _ in range(2):
        site = build.html(small_book, small_book / "_build").parent
        assert (site / "assignments" / "project.ipynb").exists()
        shutil.rmtree(site)


def test_notebooks_never_overwrite_a_students_work(small_book, tmp_path):
    notebooks.write_notebooks(tmp_path / "mine", small_book)
    one, two = sorted((tmp_path / "mine").glob("*.ipynb"))
    edit(one, "2 / 3", "my own work")
    two.unlink()
    notebooks.write_notebooks(tmp_path / "mine", small_book)
    assert "my own work" in one.read_text(encoding="utf-8")
    assert nbformat.read(two, 4).cells[-2].source == "The answer is −0.667."


def test_a_reference_to_no_label_is_refused(small_book, tmp_path):
    edit(pages.chapters(small_book)[0], "The answer", "See {eq}`elsewhere`. The answer")
    with pytest.raises(CourseError, match=r"01-one.md has \{eq\}"):
        notebooks.write_notebooks(tmp_path / "mine", small_book)


def test_without_tex_the_message_says_what_to_install(small_book, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CourseError, match="xelatex.*apt-get install texlive-xetex"):
        build.pdf(small_book, small_book / "_build")
