// Make the slides ready to show: typeset the maths, number the steps and fit the type.
"use strict";

window.MathJax = { chtml: { matchFontHeight: false }, options: { enableMenu: false } };

async function layOutSlides() {
  const TYPE_SIZES = [36, 34, 32, 30, 28, 26, 25, 24];
  const PATIENCE = 15_000; // milliseconds, after which another font must do
  const all = (root, selector) => [...root.querySelectorAll(selector)];

  // The rows of a formula or table, the items of a list, or the blocks of a box.
  function stepsOf(block) {
    if (block.matches(".quick-check")) return [block, block.querySelector(".quick-check-answer")];
    if (block.matches(".admonition")) {
      const parts = all(block, ":scope > :not(.admonition-title, span)");
      return parts.flatMap((part) => (part.matches("ol, ul") ? [...part.children] : part));
    }
    if (block.matches("ol, ul, .cell")) return [...block.children];
    if (!block.matches(".math")) return all(block, "tbody > tr");
    // Sphinx wraps a formula's rows in a table of one row, so look for the first with more.
    const table = all(block, "mjx-itable").find((rows) => rows.children.length > 1);
    return table ? [...table.children] : [];
  }

  function numberSteps(slide) {
    let last = -1;
    const reveal = (element) => {
      element.classList.add("fragment");
      element.dataset.fragmentIndex = last;
    };
    for (const column of all(slide, ".column")) {
      const first = last;
      for (const block of [...column.children]) {
        if (block.matches(".pause")) {
          last += 1;
          block.remove();
          continue;
        }
        if (last > first) reveal(block);
        for (const step of "steps" in block.dataset ? stepsOf(block).slice(1) : []) {
          last += 1;
          reveal(step);
        }
      }
    }
  }

  function fitType(frame) {
    const boxes = all(frame, ".columns, .column, .math:is(div), pre, .admonition, .explorer");
    const overflows = (box) =>
      box.scrollWidth > box.clientWidth + 1 ||
      (box.matches(".columns, .column, .explorer") && box.scrollHeight > box.clientHeight + 1);
    const dense = frame.querySelector(".admonition, table, .column + .column");
    for (const size of TYPE_SIZES.slice(dense ? 2 : 0)) {
      frame.style.fontSize = `${size}px`;
      if (!boxes.some(overflows)) return;
    }
    frame.classList.add("full"); // as a last resort, printed lines may wrap
  }

  // Nothing here waits for a picture, which may never come. Its room does not depend on it.
  all(document, "img").forEach((image) => (image.loading = "eager"));
  await MathJax.startup?.promise.catch(console.error); // a deck with raw TeX is better than none
  document.body.getBoundingClientRect(); // laying the page out asks for its fonts
  const fonts = [...document.fonts].filter((font) => font.status === "loading");
  await Promise.race([
    Promise.allSettled(fonts.map((font) => font.loaded)),
    new Promise((giveUp) => setTimeout(giveUp, PATIENCE)),
  ]);
  all(document, ".slides > section").forEach(numberSteps);
  all(document, ".frame:not(.cover)").forEach(fitType);
}
