"""What a reader sees, for the tests of the site and of the PDF."""

import re
import subprocess

from tsbook.course import SOURCES
from tsbook.course.book import pages

PAGES = [page.relative_to(SOURCES).with_suffix(".html") for page in SOURCES.glob("book/**/*.md")]
PAGES = sorted(page.as_posix() for page in PAGES if ".ipynb_checkpoints" not in page.parts)
CHAPTERS = [page.stem for page in pages.chapters(SOURCES)]
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
# Each round lets the page's scripts see the last change, and skips to the end of any transition.
SETTLE = """async () => {
    for (let round = 0; round < 4; round++) {
        await new Promise(requestAnimationFrame);
        document.getAnimations().forEach(animation => animation.finish());
    }
}"""
UNFOLD = f"""() => {{
    document.querySelectorAll('.toggle-hidden').forEach(e => e.classList.remove('toggle-hidden'));
    document.querySelectorAll('article details').forEach(e => e.open = true);
    return ({SETTLE})();
}}"""
# Formulas and tables that are too small to read, or that pass the edge without saying so.
CUT_OFF_WITH_NO_CUE = """() => [...document.querySelectorAll('article :is(mjx-math, table)')]
    .filter(part => part.offsetWidth > 0).filter(part => {
        const formula = part.matches('mjx-math');
        if (formula && part.style.fontSize && parseFloat(getComputedStyle(part).fontSize) < 13)
            return true;
        for (let box = part.parentElement; box; box = box.parentElement) {
            const clips = getComputedStyle(box).overflowX != 'visible' || box.matches('article');
            const beyond = part.getBoundingClientRect().right - box.getBoundingClientRect().right;
            if (clips && box.clientWidth && beyond > 2)
                return !getComputedStyle(box, '::after').content.includes('Scroll sideways');
        }
    }).map(part => part.parentElement.textContent.slice(0, 60))"""
RIGHT_MARGIN = (21 - 2.6) / 2.54 * 72  # in points, from the paper and margins in _config.yml


def words_in_the_margin(pdf):
    """Measured on the page, since TeX does not report every display that is too wide."""
    boxes = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], encoding="utf-8")
    return [
        (number, word)
        for number, page in enumerate(boxes.split("<page "))
        for right, word in re.findall(r'xMax="([\d.]+)".*>(.*)</word>', page)
        if float(right) > RIGHT_MARGIN + 10
    ]
