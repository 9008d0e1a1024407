// On a phone the contents are a drawer, which would go on covering the section that was chosen.
addEventListener("click", (event) => event.target.closest("a[href]")?.closest("dialog")?.close());

// From the disk a browser shows a linked notebook instead of saving it. NAME.ipynb.js calls saveFile.
addEventListener("click", (event) => {
  const link = event.target.closest("a[download][href$='.ipynb']");
  if (link?.protocol !== "file:") return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
});

function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// The usual fonts of formulas load beside MathJax. If they came after it, each would have the
// browser lay out every formula again.
const MATH_FONTS = { MJXZERO: "Zero", MJXTEX: "Main-Regular", "MJXTEX-I": "Math-Italic", "MJXTEX-S1": "Size1-Regular", "MJXTEX-S2": "Size2-Regular" };
for (const script of document.querySelectorAll("script[src*='mathjax/tex-chtml']")) {
  for (const [family, file] of Object.entries(MATH_FONTS)) {
    const address = new URL(`output/chtml/fonts/woff-v2/MathJax_${file}.woff`, script.src);
    new FontFace(family, `url("${address}")`).load().then((font) => document.fonts.add(font));
  }
}

// The theme would choose between light and dark only after the formulas are set, and restyle them all.
if (document.documentElement.dataset.mode === "auto") {
  document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}
