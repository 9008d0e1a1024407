"""axe's serious findings on a page.

axe's time grows with the number of elements. Four in five of a chapter's are parts of formulas or
repeats of a coloured word of code, so those are merged before it looks.
"""

from axe_playwright_python.sync_playwright import Axe

MERGE_REPEATS = """() => {
    // Each formula has the same markup, so a few are kept, with all that scroll.
    const formulas = [...document.querySelectorAll('mjx-container:not(.too-wide, .too-wide *)')];
    for (const formula of formulas.slice(3))
        (formula.closest('span.math') ?? formula).replaceWith(formula.textContent.slice(0, 9));

    const place = part => part && `${place(part.parentElement)} ${part.tagName}.${part.className}`;
    const seen = new Set();
    for (const code of document.querySelectorAll('pre')) {
        const where = place(code);
        for (const word of code.querySelectorAll(':scope > span:not([style], :has(*))')) {
            const kind = `${where} ${word.className} ${word.textContent.trim().length > 1}`;
            seen.has(kind) ? word.replaceWith(word.textContent) : seen.add(kind);
        }
        code.normalize();
    }
}"""
# Text of one colour and size on the same backgrounds has one contrast, so three of each are tried.
RUN = """async () => {
    const counts = {};
    (function mark(part, behind) {
        const style = getComputedStyle(part);
        const layer = [style.backgroundColor, style.backgroundImage, style.opacity].join();
        if (layer != 'rgba(0, 0, 0, 0),none,1') behind += layer;
        const kind = [behind, part.tagName, style.color, style.fontSize, style.fontWeight];
        const hasWords = [...part.childNodes].some(node => /\\w\\w/.test(node.nodeValue ?? ''));
        const isShown = hasWords && part.checkVisibility();
        if (isShown) counts[kind] = (counts[kind] ?? 0) + 1;
        part.toggleAttribute('data-contrast', isShown && counts[kind] <= 3);
        for (const child of part.children) mark(child, behind);
    })(document.body, '');
    axe.configure({rules: [{id: 'color-contrast', selector: '[data-contrast]'}]});
    const {violations} = await axe.run({
        resultTypes: ['violations'],
        preload: false,  // it would make requests
        rules: {region: {enabled: false}},  // slow, and never serious
    });
    return violations.filter(rule => ['serious', 'critical'].includes(rule.impact))
        .flatMap(rule => rule.nodes.slice(0, 3).map(node => [rule.id, node.html.slice(0, 200)]));
}"""


def serious_findings(page):
    """Each as a rule and an element. Make other checks first, since the page is changed."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
        page.evaluate(MERGE_REPEATS)
    return page.evaluate(RUN)
