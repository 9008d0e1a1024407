"""What a reader sees under `make lab`, and what an author saves under `make edit`."""

import json
import os
import re
import subprocess
import sys
import time

import jupytext
import nbformat
import pytest
from playwright.sync_api import expect

from tsbook.course import SOURCES
from tsbook.course.book import baselines, editing, execution, notebooks, pages

FIRST = """
$$
y_t = \\phi y_{t-1}
$$ (eq-01-ar)

By {eq}`eq-01-ar`, {numref}`fig-01-line` and {numref}`sec-02-last`; see {cite:t}`wilks1938`.

```{code-cell} ipython3
---
tags: [hide-input]
mystnb:
  figure:
    name: fig-01-line
    caption: A line.
---
import matplotlib.pyplot as plt

plt.plot([0, x])
plt.show()
```

````{admonition} Question
:class: question

Is it small?

```{admonition} Answer
:class: dropdown

Yes, if $\\phi < 1$.
```
````

## Exercises

```{exercise} Thrice
:label: ex-01-thrice

Triple it.
```

```{solution-start} ex-01-thrice
:class: dropdown
```

Multiply by three.

```{code-cell} ipython3
print("tripled", 3 * x)
```

```{solution-end}
```
"""
SECOND = "\nA paragraph.\n" * 60 + "\n(sec-02-last)=\n## Last, and optional*\n\nThe end.\n"


@pytest.fixture
def book(small_book):
    for page, more in zip(pages.chapters(small_book), [FIRST, SECOND], strict=True):
        page.write_text(page.read_text(encoding="utf-8") + more, encoding="utf-8")
    return small_book


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """JupyterLab's description of itself, as it runs with the settings that `make` gives it."""
    own, root = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.getbasetemp()
    home = {f"JUPYTER_{kind}_DIR": str(own / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    settings = os.environ | home | {"JUPYTER_CONFIG_PATH": str(SOURCES / ".jupyter")}
    settings.pop("MPLBACKEND", None)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0", root]
    with subprocess.Popen(command, env=settings) as process:
        try:
            deadline = time.monotonic() + 120
            # The page that redirects to the server is written after the file that describes it.
            while not list(own.glob("RUNTIME/jpserver-*-open.html")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield json.loads(next(own.glob("RUNTIME/jpserver-*.json")).read_text())
        finally:
            process.terminate()


@pytest.fixture
def lab(book, browser, server):
    """Opens a file of the small book in JupyterLab, with no other file open."""
    tab = browser.new_page(viewport={"width": 1200, "height": 1400})
    tab.set_default_timeout(60_000)

    def open_file(name):
        path = (book / name).relative_to(server["root_dir"]).as_posix()
        workspace = f"lab/workspaces/{book.parent.name}"
        tab.goto(f"{server['url']}{workspace}/tree/{path}?token={server['token']}")
        expect(tab.locator("#jp-main-statusbar")).to_contain_text("Idle")
        return tab

    yield open_file
    tab.close()


def choose(tab, menu, item):
    tab.get_by_role("menuitem", name=menu, exact=True).click()
    tab.locator(".lm-Menu").get_by_text(item, exact=True).click()


def test_after_one_run_all_a_notebook_reads_as_the_site_does(book, lab):
    notebooks.write_notebooks(book / "mine", book)
    tab = lab("mine/01-one.ipynb")
    choose(tab, "Run", "Run All Cells")
    notebook = tab.locator(".jp-Notebook:visible")
    expect(notebook.locator(".jp-RenderedImage img")).to_be_visible()
    expect(notebook.locator("mjx-container:visible")).to_have_count(1)
    shown = notebook.inner_text()
    assert "The answer is −0.667." in shown and "they stay the same when you change" in shown
    assert "By (1.1), Fig. 1.1 and Section 2.1; see Wilks (1938)." in shown
    assert "Fig. 1.1 A line." in shown and "Exercise 1.1 (Thrice)" in shown
    assert not re.search(r"[{}`$\\]|fig-|Multiply|tripled|Yes, if|plt\.plot", shown)

    notebook.get_by_text("Answer", exact=True).click()
    expect(notebook.locator("details mjx-container")).to_be_visible()
    notebook.locator(".jp-showHiddenCellsButton").click()
    expect(notebook).to_contain_text("tripled 2.0")

    notebook.get_by_role("link", name="Section 2.1").click()
    expect(tab.get_by_role("heading", name="Last, and optional*")).to_be_in_viewport()


def test_an_author_who_changes_one_number_changes_one_line(book, lab):
    page = book / "book" / "01-one.md"
    before = page.read_text(encoding="utf-8")
    tab = lab("book/01-one.md")
    tab.get_by_text("x = 2 / 3").click()
    tab.keyboard.press("End")
    tab.keyboard.type("0")
    with tab.expect_response(lambda to: to.request.method == "PUT" and "01-one.md" in to.url):
        tab.keyboard.press("Control+s")
    assert page.read_text(encoding="utf-8") == before.replace("2 / 3", "2 / 30")


@pytest.mark.parametrize("page", pages.with_code(SOURCES), ids=lambda page: page.stem)
def test_saving_a_page_unedited_changes_no_line_but_blank_ones(page):
    old = page.read_text(encoding="utf-8")
    saved = editing.in_the_style_of(old, jupytext.writes(jupytext.reads(old, "myst"), "myst"))
    assert list(filter(None, saved.splitlines())) == list(filter(None, old.splitlines()))


def test_an_edit_to_a_cells_options_is_saved(book):
    old = (book / "book" / "01-one.md").read_text(encoding="utf-8")
    notebook = jupytext.reads(old, "myst")
    notebook.cells[3].metadata.tags.append("slide")
    saved = editing.in_the_style_of(old, jupytext.writes(notebook, "myst"))
    assert jupytext.reads(saved, "myst").cells[3].metadata.tags == ["hide-input", "slide"]


def test_the_books_notebooks_need_nothing_run_and_all_their_links_lead_somewhere(
    tmp_path, monkeypatch
):
    monkeypatch.delattr(execution, "execute")
    notebooks.write_notebooks(tmp_path)
    prose = {}
    for file in tmp_path.iterdir():
        cells = execution.results(file).cells
        prose[file.name] = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert {f"{page.stem}.ipynb" for page in pages.chapters(SOURCES)} <= prose.keys()
    linked = set()
    for text in prose.values():
        assert not re.search(r"\{[\w:]+\}`|```\{", text)
        for name, anchor in re.findall(r"\]\(([\w-]+\.ipynb)#?((?:[^()]|\(\w*\))*)\)", text):
            headings = re.findall(r"^#+ (.+)", prose[name].replace("-", " "), re.MULTILINE)
            assert not anchor or anchor.replace("-", " ") in headings
            linked.add(name)
    assert linked == prose.keys()


def test_a_page_whose_code_is_newer_than_its_baseline_is_run(small_book, tmp_path, capsys):
    baselines.renew_baselines([], small_book)
    one = small_book / "book" / "01-one.md"
    one.write_text(one.read_text().replace("2 / 3", "1 / 4") + "\nSee [this](02-two.md#top).\n")
    notebooks.write_notebooks(tmp_path / "mine", small_book)
    written = nbformat.read(tmp_path / "mine" / "01-one.ipynb", 4)
    assert "The answer is −0.250.\n\nSee [this](02-two.ipynb)." in [c.source for c in written.cells]
    assert "Executing 1 of 1" in capsys.readouterr().out
