import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright
from seen import DESKTOP

from tsbook.course import SOURCES
from tsbook.course.book import build

CHAPTER = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# TITLE

```{code-cell} ipython3
x = 2 / 3
```

The answer is {eval}`f"{-x:.3f}"`.
"""


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test skips, except in CI, where it fails."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder for all the workers of this run."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def built(shared):
    """The folder that `make book` writes, brought up to date by the first worker that needs it."""
    with FileLock(shared / "built.lock"):
        if not (shared / "built").exists():
            build.html(SOURCES, SOURCES / "_build")
            (shared / "built").touch()
    return SOURCES / "_build"


@pytest.fixture(scope="session")
def browser(program):
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=60_000)  # other tests share the cores
    with sync_playwright() as playwright:
        # A page lives for seconds, too short a time to repay optimising its scripts.
        scripts = "--max-opt=1 --always-sparkplug --no-flush-bytecode --single-threaded"
        scripts += " --min-semi-space-size=64 --initial-old-space-size=256"
        options = ["--disable-gpu", f"--js-flags={scripts}"]
        options.append(
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        )
        yield playwright.chromium.launch(executable_path=path, args=options)


@pytest.fixture(scope="session")
def served(built):
    """The address of the site, which lies under a sub-path as it does on GitHub Pages."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=built)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html/"
        server.shutdown()


class Tab:
    """A browser tab that notes every error, and every request for what is not the site's."""

    def __init__(self, browser, **options):
        self.faults, self.requested = [], []
        self.page = browser.new_page(**options)
        self.page.set_default_timeout(120_000)
        self.page.on("request", self._note_request)
        self.page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))

    def _note_request(self, request):
        self.requested.append(request.url)
        if not request.url.startswith((self._home, "data:", "blob:")):
            self.faults.append(f"request to {request.url}")

    def open(self, url):
        """The page, with its mathematics set."""
        self._home = re.match(r".*/(html|slides)/", url)[0]
        self.page.goto(url)
        self.page.evaluate("window.MathJax?.startup?.promise")
        return self.page


@pytest.fixture
def visit(browser):
    """Opens a page as a new reader would, and fails on an error or a request to another host."""
    tabs = []

    def open_page(url, **options):
        tabs.append(Tab(browser, **options))
        return tabs[-1].open(url)

    yield open_page
    for each in tabs:
        each.page.close()
    assert not [fault for each in tabs for fault in each.faults]


@pytest.fixture(scope="session")
def kept_tab(browser):
    return Tab(browser, has_touch=True)


@pytest.fixture
def tab(kept_tab):
    """One tab for a long run of pages, in which the site's scripts are compiled only once."""
    kept_tab.faults.clear()
    kept_tab.requested.clear()
    kept_tab.page.emulate_media(color_scheme="light")
    kept_tab.page.set_viewport_size(DESKTOP["viewport"])
    yield kept_tab
    kept_tab.page.goto("about:blank")
    assert not kept_tab.faults


@pytest.fixture
def small_book(tmp_path):
    """A book of two tiny chapters, with the real configuration."""
    root = tmp_path / "small"
    shutil.copytree(SOURCES / "book", root / "book", ignore=shutil.ignore_patterns("*.md"))
    shutil.copy(SOURCES / "_config.yml", root)
    works = root / "book" / "references.bib"  # slow to parse, and the tests cite only this
    entry = re.search(r"(?ms)^@\w+\{wilks1938,.*?(?=^@|\Z)", works.read_text(encoding="utf-8"))
    works.write_text(entry[0], encoding="utf-8")
    (root / "tests" / "baseline").mkdir(parents=True)
    (root / "book" / "index.md").write_text("# Small\n")
    for name in "01-one", "02-two":
        (root / "book" / f"{name}.md").write_text(CHAPTER.replace("TITLE", name))
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nchapters:\n- file: book/01-one\n- file: book/02-two\n"
    )
    return root
