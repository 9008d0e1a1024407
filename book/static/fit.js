// A formula that is too wide shrinks to fit, as long as it stays readable. What is still too wide
// scrolls, and is marked so that book.css can say so and the keyboard can reach it.
const SMALLEST_FORMULA = 13; // pixels

function markEdges(boxes) {
  const hidden = boxes.map((box) => [box, box.scrollLeft, box.scrollWidth - box.clientWidth - box.scrollLeft]);
  for (const [box, left, right] of hidden) {
    box.classList.toggle("more-left", left > 1);
    box.classList.toggle("more-right", right > 1);
  }
}

function overflows(box) {
  return box.scrollWidth > box.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(box).overflowX);
}

function markOverflow(boxes) {
  const wide = boxes.filter(overflows);
  for (const box of boxes) box.classList.toggle("too-wide", wide.includes(box));
  for (const box of wide) {
    box.tabIndex = 0;
    box.onscroll = () => markEdges([box]);
  }
  markEdges(wide);
}

// Each loop only measures or only changes the page, so that the browser lays it out few times.
function fit() {
  const formulas = [...document.querySelectorAll("article mjx-math")];
  for (const formula of formulas) formula.style.fontSize = "";
  for (const box of document.querySelectorAll("article .too-wide")) box.classList.remove("too-wide");

  const measured = formulas.map((formula) => {
    const box = formula.closest("span.math") ?? formula.parentElement;
    return { formula, box, room: box.clientWidth, width: formula.offsetWidth, size: parseFloat(getComputedStyle(formula).fontSize) };
  });
  for (const { formula, box, room, width, size } of measured) {
    if (width <= room + 1) continue;
    const fitted = (size * (room - 2)) / width;
    formula.style.fontSize = `${Math.max(fitted, SMALLEST_FORMULA)}px`;
    box.classList.toggle("too-wide", fitted < SMALLEST_FORMULA);
  }

  markOverflow([...document.querySelectorAll("article :is(div, pre, .too-wide)")]);
}

// Opening every fold, as printing does, would otherwise fit the page once for each.
let waiting;
function fitSoon() {
  cancelAnimationFrame(waiting);
  waiting = requestAnimationFrame(fit);
}

addEventListener("DOMContentLoaded", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  // A part's width changes when the window does, and when the fold that holds it is opened.
  const widths = new WeakMap();
  const observer = new ResizeObserver((changes) => {
    const changed = changes.filter(({ target, contentRect }) => widths.get(target) !== contentRect.width);
    for (const { target, contentRect } of changed) widths.set(target, contentRect.width);
    if (changed.length) fitSoon();
  });
  for (const part of document.querySelectorAll("article, article :is(.dropdown, details) > *")) observer.observe(part);
  document.addEventListener("toggle", fitSoon, { capture: true });
  // Practice sets new formulas with each question.
  const added = new MutationObserver(fitSoon);
  for (const article of document.querySelectorAll("article")) added.observe(article, { childList: true, subtree: true });
});
