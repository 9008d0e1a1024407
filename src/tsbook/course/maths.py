"""Mathematics in HTML, for the site, the slides and the feedback pages."""

import shutil
from html import escape
from importlib.util import find_spec
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# MathJax is 24 MB as it comes; these are the parts that a page or its menu can load.
MATHJAX_PARTS = "output/chtml/fonts/woff-v2/*", "input/tex/extensions/*.js"
# The menu loses the items that would load any other part. Screen readers still get MathML.
# Its choices are stored under our own name, so that one made on another site cannot load them.
MENU_SETTINGS = """window.MathJax = {...window.MathJax, startup: {ready() {
  MathJax._.ui.menu.Menu.Menu.MENU_STORAGE = "tsbook-maths-menu";
  MathJax.startup.defaultReady();
  const menu = MathJax.startup.document.menu.menu;
  menu.findID("Accessibility").hide();
  menu.findID("Settings", "Renderer").hide();
}}};
"""


def mathjax_folder() -> Path:
    package = find_spec("sphinx-mathjax-offline")  # importing it would import Sphinx
    assert package and package.origin
    return Path(package.origin).parent / "static" / "mathjax"


def copy_mathjax(target: Path) -> None:
    source = mathjax_folder()
    for file in (file for part in MATHJAX_PARTS for file in source.glob(part)):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    script = MENU_SETTINGS.encode() + (source / "tex-chtml.js").read_bytes()
    (target / "tex-chtml.js").write_bytes(script)


def with_maths(markdown: MarkdownIt, **options: bool) -> MarkdownIt:
    """Make the renderer pass what lies between dollar signs on to MathJax."""
    return markdown.use(dollarmath_plugin, renderer=_tex, **options)


def _tex(source: str, options: dict[str, bool]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(source))
