"""The Sphinx extension that keeps small what one build saves for the next.

Every node points to its document. A node that is saved apart from its page would therefore bring
the whole page with it, and every later build would load and save tens of megabytes.
"""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def adopt_nodes(_: Sphinx, doctree: nodes.document) -> None:
    """MyST parses each {eval-rst} in a document of its own, which points to all Sphinx's state."""
    for node in doctree.findall():
        node.document = doctree


def detach_exercises(app: Sphinx, _: nodes.document) -> None:
    """sphinx-exercise saves each exercise and solution, but later needs only the title."""
    for entry in getattr(app.env, "sphinx_exercise_registry", {}).values():
        if entry["docname"] == app.env.docname:
            titled = entry["node"].copy()
            titled.extend(title.deepcopy() for title in entry["node"].children[:1])
            for node in titled.findall():
                node.document = None
            entry["node"] = titled


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", adopt_nodes, priority=900)
    app.connect("doctree-read", detach_exercises, priority=900)
    return {"parallel_read_safe": True}
