// A tap, a click or Enter shows a figure at a size at which its text can be read.
addEventListener("DOMContentLoaded", () => {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged", ariaLabel: "Enlarged figure" });
  dialog.innerHTML = '<button>Close</button><div tabindex="0"></div>';
  dialog.onclick = () => dialog.close();
  document.body.append(dialog);

  function enlarge(image) {
    dialog.lastChild.replaceChildren(Object.assign(new Image(image.naturalWidth, image.naturalHeight), { src: image.src, alt: image.alt }));
    dialog.toggleAttribute("data-true-shades", image.closest("[data-true-shades]") !== null);
    dialog.showModal();
    dialog.lastChild.scrollLeft = 0;
    markOverflow([dialog.lastChild]);
  }

  for (const image of document.querySelectorAll("article :is(figure, .cell_output) img:not(a img)")) {
    image.role = "button";
    image.tabIndex = 0;
    image.onclick = () => enlarge(image);
    image.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      enlarge(image);
    };
  }

  // A slider's hidden frames load when it comes into view, so that it does not flicker when moved.
  const sliders = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      for (const frame of target.querySelectorAll("img")) frame.loading = "eager";
    }
  });
  for (const form of document.querySelectorAll(".tsbook-panels")) sliders.observe(form);
});
