"""The Sphinx extension that spares a rebuild the formatting of every reference."""

from typing import Any

from pybtex.backends.plaintext import Backend
from pybtex.database import Entry
from pybtex.plugin import register_plugin
from pybtex.style import FormattedEntry
from pybtex.style.formatting import plain
from sphinx.application import Sphinx


def keep_formatted_entries(app: Sphinx) -> None:
    """sphinxcontrib-bibtex formats each entry twice in every build, whatever was edited."""
    kept = vars(app.env).setdefault("tsbook_formatted_entries", {})  # saved with the environment

    class Style(plain.Style):
        def format_entry(self, label: str, entry: Entry, bib_data: Any = None) -> FormattedEntry:
            content = repr(entry)
            if content not in kept:
                kept[content] = super().format_entry(label, entry, bib_data).text
            return FormattedEntry(entry.key, kept[content], label)

    register_plugin("pybtex.style.formatting", "plain", Style, force=True)


def setup(app: Sphinx) -> dict[str, Any]:
    # Otherwise every installed package is searched for this, once for each citation.
    register_plugin("pybtex.backends", "plaintext", Backend, force=True)
    app.connect("builder-inited", keep_formatted_entries)
    return {"parallel_read_safe": True}
