"""A deck for each chapter: its slide comments, figures, theorems and questions, in its order."""

import base64
import mimetypes
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import unquote

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from ..maths import copy_mathjax, with_maths
from . import beside, contents, execution, labels, pages, selection
from .plain import PlainText, blocks, figure_of

LONE_EQUATION = re.compile(r"^\{eq\}`([\w-]+)`$", re.MULTILINE)
HEADING = re.compile(r"^#{1,2} +(?P<heading>.+)$", re.MULTILINE)
COMMENT_OR_HEADING = re.compile(f"{pages.SLIDE.pattern}|{HEADING.pattern}", re.MULTILINE)
PICTURE = re.compile(r'<img src="(?P<name>[^":]+)"')
MARKDOWN = with_maths(MarkdownIt("commonmark").enable("table"))


@dataclass
class Slide:
    title: str
    text: str = ""  # in MyST
    cells: list[NotebookNode] = field(default_factory=list)  # their outputs go above the text
    optional: bool = False


def write_decks(root: Path, folder: Path, cache: Path) -> None:
    assets = root / "book" / "slides"
    frame = Template((assets / "deck.html").read_text(encoding="utf-8"))
    course = f"<p>{escape(contents.course_title(root))}</p>"
    links = ""
    for page, file in execution.execute(selection.chapters(root), cache).items():
        notebook = execution.finished(page, file)
        title = escape(f"{labels.chapter_number(page)}. {_title(notebook)}")
        slides = sections(page, notebook, root)
        deck = frame.substitute(title=title, opening=course, slides=slides)
        (folder / f"{page.stem}.html").write_text(deck, encoding="utf-8")
        links += f'<li><a href="{page.stem}.html">{title}</a></li>'
    index = frame.substitute(title="Slides", opening=f"{course}<ul>{links}</ul>", slides="")
    (folder / "index.html").write_text(index, encoding="utf-8")
    for name in "deck.css", "deck.js":
        shutil.copyfile(assets / name, folder / name)
    copy_mathjax(folder / "mathjax")


def sections(page: Path, finished: NotebookNode, root: Path) -> str:
    """A chapter's slides in HTML."""
    text = PlainText(page, root, ".html")

    def show_equation(match: re.Match[str]) -> str:
        label = text.labels.get(match[1])
        return f"$$\n{label.tex}$$ ({match[1]})" if label and label.tex else match[0]

    html = ""
    for slide in outline(finished, text):
        star = "<small>* optional</small>" if slide.optional else ""
        title = MARKDOWN.renderInline(text.markdown(slide.title))
        outputs = "".join(_outputs(cell, text) for cell in slide.cells)
        body = MARKDOWN.render(text.markdown(LONE_EQUATION.sub(show_equation, slide.text)))
        style = ' class="with-output"' if outputs and body else ""
        html += f"<section{style}><h2>{star}{title}</h2>\n{outputs}{body}</section>\n"
    return _with_pictures(html, page)


def _with_pictures(html: str, page: Path) -> str:
    """The slides, with the pictures from beside the page put inside them."""

    def embed(picture: re.Match[str]) -> str:
        name = unquote(picture["name"]).removeprefix("./")
        if not (content := beside.named_in(name, page).get(name)):
            return picture[0]
        source = f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(content).decode()}"
        return f'<img class="picture" src="{source}"'

    return PICTURE.sub(embed, html)


def outline(notebook: NotebookNode, text: PlainText) -> list[Slide]:
    """The slides in order. A cell tagged `slide` joins the slide comment that comes next."""
    slides: list[Slide] = []
    section = _title(notebook)
    waiting: list[NotebookNode] = []  # tagged cells that no comment has read yet
    questions = 0

    def add(title: str, body: str = "", *cells: NotebookNode) -> None:
        slides.append(Slide(title.rstrip("* "), body, list(cells), section.endswith("*")))

    def add_waiting() -> None:
        while waiting:
            add(section, "", waiting.pop(0))

    for kind, title, body, cell in _parts(notebook, text):
        if kind == "output":
            waiting.append(cell)
            continue
        if kind == "comment":
            add(title, body, *waiting)
            waiting.clear()
            continue
        add_waiting()
        if kind == "heading":
            section = title
            continue
        if kind == "question":
            questions += 1
            title = f"Question {questions}"
        add(title or section, body, *([cell] if cell.cell_type == "code" else []))
    add_waiting()
    return slides


def _parts(notebook: NotebookNode, text: PlainText) -> Iterator[tuple[str, str, str, NotebookNode]]:
    """The kind, title, text and cell of all that shapes a deck, up to the exercises."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            if any("image/png" in output.get("data", {}) for output in cell.outputs):
                yield "figure", cell.metadata.get("slide", ""), "", cell
            elif "plot.quiz(" in cell.source:
                yield "question", "", "", cell
            elif "slide" in cell.metadata.get("tags", []):
                yield "output", "", "", cell
            continue
        for block in blocks(cell.source):
            if block.name == "exercise":
                return
            if block.name in ("prf:definition", "prf:theorem"):
                yield "statement", text.heading(block), block.body, cell
            elif block.name in ("figure", "image"):
                yield "picture", "", text.block(block), cell
            elif "question" in block.options:
                yield "question", "", block.body, cell
            elif not block.name:
                for match in COMMENT_OR_HEADING.finditer(block.body):
                    if match["title"] is None:
                        yield "heading", match["heading"], "", cell
                    else:
                        yield "comment", match["title"], match["body"], cell


def _title(notebook: NotebookNode) -> str:
    return HEADING.findall(notebook.cells[0].source)[0]


def _outputs(cell: NotebookNode, text: PlainText) -> str:
    figure, shown = figure_of(cell), ""
    for output in cell.outputs:
        data = output.get("data", {})
        if "text/html" in data:
            shown += data["text/html"]
        elif "image/png" in data:
            source = f"data:image/png;base64,{data['image/png']}"
            shown += f'<img alt="{escape(figure.get("alt", "A plot"))}" src="{source}">'
        else:
            shown += f"<pre>{escape(output.get('text') or data['text/plain'])}</pre>"
    if figure:
        caption = f"**{text.labels[figure['name']].text}** {text.markdown(figure['caption'])}"
        return f"<figure>{shown}<figcaption>{MARKDOWN.renderInline(caption)}</figcaption></figure>"
    return f"<figure>{shown}</figure>" if shown.startswith("<img") else shown
