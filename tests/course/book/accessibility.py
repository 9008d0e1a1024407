"""axe's serious findings on a page.

axe's time grows with the number of elements. Four in five of a chapter's are parts of formulas or
repeats of a coloured word of code, so all but a few of each kind become plain text before it looks.
Its two rules about colour take most of the rest, and they give one verdict on all text that is
styled alike. So they skip a style that has passed, on any page.
"""

from collections import Counter

from axe_playwright_python.sync_playwright import Axe

AXE = Axe().axe_script
# This keeps every width that could be too great, so the page can still be measured.
SIMPLIFY = """() => {
    // Each formula has the same markup, so a few are kept whole.
    const formulas = [...document.querySelectorAll('mjx-math:not([width])')].slice(3)
        .map(part => [part, part.offsetWidth / parseFloat(getComputedStyle(part).fontSize)]);
    for (const [formula, ems] of formulas.filter(([_, ems]) => ems > 0)) {
        const inline = formula.closest('span.math');
        if (inline && ems < 8 && !inline.closest('table')) {  // it fits any screen
            inline.replaceWith(formula.parentElement.textContent.slice(0, 9));
        } else {  // a formula never breaks, so a box of its width will do
            formula.replaceChildren('x');
            formula.style.width = `${ems}em`;
            formula.parentElement.replaceChildren(formula);
        }
    }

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
# axe cannot judge a text that is partly covered, so a style is tried up to three times.
RUN = """async tries => {
    function mark(part, rule, style) {
        const kind = `${rule} ${style}`;
        tries[kind] = (tries[kind] ?? 0) + 1;
        if (tries[kind] <= 3) part.setAttribute(`data-${rule}`, kind);
    }
    const hasWords = part => [...part.childNodes].some(
        node => node.nodeType == Node.TEXT_NODE && /\\w\\w/.test(node.nodeValue));
    const sampled = ['color-contrast', 'link-in-text-block'];

    (function visit(part, behind, around) {
        for (const rule of sampled) part.removeAttribute(`data-${rule}`);
        const style = getComputedStyle(part);
        const layer = [style.backgroundColor, style.backgroundImage, style.opacity].join();
        if (layer != 'rgba(0, 0, 0, 0),none,1') behind += layer;
        const text = [behind, part.tagName, style.color, style.fontSize, style.fontWeight];
        if (hasWords(part) && part.checkVisibility()) mark(part, 'color-contrast', text);
        if (part.matches('a[href], [role=link]')) {
            const cues = [style.textDecoration, style.borderBottom, style.fontStyle];
            mark(part, 'link-in-text-block', [text, cues, around, hasWords(part.parentElement)]);
        }
        for (const child of part.children) visit(child, behind, text);
    })(document.body, '', '');

    axe.configure({noHtml: true, rules: sampled.map(id => ({id, selector: `[data-${id}]`}))});
    const slight = axe._audit.rules.filter(rule => ['minor', 'moderate'].includes(rule.impact));
    const {passes, incomplete, violations} = await axe.run({
        preload: false,  // it would make requests
        rules: Object.fromEntries(slight.map(rule => [rule.id, {enabled: false}])),
        elementRef: true,
        selectors: false,
    });
    const styles = results => results.filter(rule => sampled.includes(rule.id))
        .flatMap(rule => rule.nodes.map(node => node.element.getAttribute(`data-${rule.id}`)));
    return {
        passed: styles(passes),
        undecided: styles(incomplete),
        found: violations.filter(rule => ['serious', 'critical'].includes(rule.impact)).flatMap(
            rule => rule.nodes.slice(0, 3).map(
                node => [rule.id, node.element.outerHTML.slice(0, 200)])),
    };
}"""


def serious_findings(page, record):
    """Each as a rule and an element. `record` is a file with a line for each try of a style."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    with record.open("a+", encoding="utf-8") as file:
        file.seek(0)
        result = page.evaluate(RUN, dict(Counter(file.read().splitlines())))
        if not result["found"]:
            file.writelines(f"{style}\n" for style in 3 * result["passed"] + result["undecided"])
    return result["found"]
