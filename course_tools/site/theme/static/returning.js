// Back and Reload find the page as it was left: the same solutions open, and the same line on top.
// A link to a solution opens it.
addEventListener("DOMContentLoaded", async () => {
  const folds = [...document.querySelectorAll("article details")];
  const blocks = [...document.querySelectorAll("article :is(h1, h2, h3, p, div.math, div.cell)")];
  const key = () => `place ${location.pathname}${location.hash}`;
  const returned = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const top = (block) => block.getBoundingClientRect().top;

  // A browser may refuse storage, and the page then opens as new.
  function remember() {
    const block = blocks.findLastIndex((one) => one.checkVisibility?.() && top(one) < innerHeight / 4);
    const place = { open: folds.map((fold) => fold.open), count: blocks.length, block, top: blocks[block] && top(blocks[block]) };
    try { sessionStorage.setItem(key(), JSON.stringify(place)); } catch {}
  }
  function openTarget() {
    document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
  }

  addEventListener("hashchange", openTarget);
  addEventListener("pagehide", remember);
  let before;
  try { before = returned && JSON.parse(sessionStorage.getItem(key())); } catch {}
  if (before?.count !== blocks.length) return openTarget();
  folds.forEach((fold, i) => { fold.open ||= before.open[i]; });

  // The browser goes back to a distance from the top, but before the formulas have their sizes.
  let hasMoved = false;
  for (const move of ["wheel", "keydown", "pointerdown"]) addEventListener(move, () => (hasMoved = true));
  await new Promise((loaded) => addEventListener("load", loaded));
  await window.MathJax?.startup?.promise;
  document.body.getBoundingClientRect(); // laying the page out asks for its fonts
  await document.fonts.ready;
  if (!hasMoved && before.block >= 0) scrollBy(0, top(blocks[before.block]) - before.top);
});
