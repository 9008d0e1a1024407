"""Writing files so that no work is lost, and digests that tell when a text has changed."""

import hashlib
from pathlib import Path

import nbformat


def as_bytes(content: str | bytes) -> bytes:
    """Text as UTF-8. A student's notebook may hold half a character, which becomes "?"."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def digest(text: str) -> str:
    return hashlib.sha256(as_bytes(text)).hexdigest()[:12]


def replace_file(path: Path, content: str | bytes) -> None:
    """Write all of the content or none of it, should the run be stopped or the disk fill."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(as_bytes(content))
    partial.replace(path)


def write_if_new(path: Path, content: bytes) -> None:
    """Write a file for someone to work in. One that is there and differs is kept, and reported."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        with path.open("xb") as file:
            file.write(content)
        print(f"Wrote {path}")
    elif path.read_bytes() == content:
        print(f"Up to date: {path}")
    else:
        print(f"Kept {path}, which differs. Move it away to get a fresh copy.")


def notebook_text(notebook: nbformat.NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
