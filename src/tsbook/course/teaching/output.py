"""The files that grading writes again each time. One that is not as we left it is never lost."""

import hashlib
import itertools
import json
from pathlib import Path

from ..saving import as_bytes, replace_file

FORMAT_1_PAGE = b'mathjax.js"></script>\n'


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = folder / "results" / "written.last"
        self.written = json.loads(self.record.read_bytes()) if self.record.exists() else {}

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        content = as_bytes(content)
        before = path.read_bytes() if path.exists() else None
        if before != content:
            if before is not None and not self._is_ours(name, before):
                names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
                kept = path.rename(next(name for name in names if not name.exists()))
                print(f"{path} was yours, or had been edited. It is kept as {kept}.")
            replace_file(path, content)
        self.written[name] = hashlib.sha256(content).hexdigest()
        return path

    def _is_ours(self, name: str, content: bytes) -> bool:
        if name in self.written:
            return self.written[name] == hashlib.sha256(content).hexdigest()
        # Format 1 kept a copy of grades.csv, and no record of its pages.
        last = self.folder / "results" / "grades.last"
        return last.exists() and (content == last.read_bytes() or FORMAT_1_PAGE in content)

    def close(self) -> None:
        replace_file(self.record, json.dumps(self.written))
