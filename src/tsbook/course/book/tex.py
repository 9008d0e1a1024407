"""Running TeX on what Sphinx wrote."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from .. import CourseError

DEBIAN_PACKAGES = (
    "texlive-xetex texlive-latex-extra texlive-fonts-recommended "
    "fonts-dejavu-core latexmk tex-gyre fonts-texgyre"
)
INSTALL = f"On Debian or Ubuntu: sudo apt-get install {DEBIAN_PACKAGES}"
CODE_OR_PICTURE = re.compile(
    r"\\begin\{sphinxVerbatim\}(?s:.*?)\\end\{sphinxVerbatim\}|\\sphinxincludegraphics\S*\.png\}"
)
SETTINGS = {
    "SOURCE_DATE_EPOCH": "0",  # with the next, so that the same source gives the same bytes
    "FORCE_SOURCE_DATE": "1",
    "texmf_casefold_search": "0",  # or TeX lists the folder for each file that it looks for
}
NONSTOP = "-interaction=nonstopmode", "-halt-on-error"


def require_tex() -> None:
    if missing := [name for name in ("xelatex", "latexmk", "makeindex") if not shutil.which(name)]:
        raise CourseError(f"The PDF needs TeX, and {', '.join(missing)} cannot be found. {INSTALL}")


def typeset(folder: Path) -> Path:
    print("Typesetting", flush=True)
    source = folder / "tsbook.tex"
    if not source.with_suffix(".aux").exists():
        _find_labels(source)
    pdf = run_tex(source, f"; see {folder / 'tsbook.log'}")
    return Path(shutil.copyfile(pdf, folder.parent / "tsbook.pdf"))


def _find_labels(source: Path) -> None:
    """The first of TeX's three passes only gathers labels, so it can do without the slow parts."""
    draft = source.with_stem("draft")
    draft.write_text(CODE_OR_PICTURE.sub("", source.read_text(encoding="utf-8")), encoding="utf-8")
    # The full passes report any error.
    _succeeds(["xelatex", "-no-pdf", *NONSTOP, f"-jobname={source.stem}", draft.name], source)
    draft.unlink()


def run_tex(source: Path, where: str = "") -> Path:
    """The PDF of a source file. The same source gives the same bytes."""
    if not _succeeds(["latexmk", "-pdfxe", "-g", *NONSTOP, source.name], source):
        log = source.with_suffix(".log").read_text(encoding="utf-8", errors="replace")
        cause = "".join(re.findall(r"(?m)^!(?:.*\n){1,6}", log)[:1])
        raise CourseError(f"TeX failed{where}.\n{cause}\nIs a file or font missing? {INSTALL}")
    return source.with_suffix(".pdf")


def _succeeds(command: list[str], source: Path) -> bool:
    run = subprocess.run(command, cwd=source.parent, env=os.environ | SETTINGS, capture_output=True)
    return run.returncode == 0
