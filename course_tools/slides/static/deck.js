// Start reveal.js once the slides are laid out, and decide what the keys and arrows do.
"use strict";

window.deckReady = new Promise((parsed) => addEventListener("DOMContentLoaded", parsed)).then(async () => {
  const CONTROLS = "input, select, button, summary";
  const inControl = (kind = "") => document.activeElement.matches(`:is(${CONTROLS})${kind}`);

  // A control that was used with a mouse or a finger gives the keys back at once, but a menu must stay open.
  let byPointer = false;
  addEventListener("pointerdown", () => (byPointer = true), true);
  for (const sign of ["pointerup", "pointercancel", "click"]) {
    addEventListener(sign, () => byPointer && inControl(":not(select)") && document.activeElement.blur());
  }

  // One that was reached with Tab keeps them. A presenter's remote (Page Up, Page Down) and Esc leave
  // it, and so do reveal.js's own letters and the full stop, which then do what they always do.
  addEventListener("keydown", (event) => {
    byPointer = false;
    if (!inControl() || !/^([a-z.]|PageUp|PageDown|Escape)$/i.test(event.key)) return;
    event.target.blur();
    if (event.key.startsWith("Page")) event.preventDefault();
    if (event.key === "Escape") event.stopPropagation(); // or it would show the overview
  }, true);

  await layOutSlides();
  for (const explorer of document.querySelectorAll(".explorer")) explorer.dataset.preventSwipe = "";
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    controls: false, // they would cover the slide's number, so the deck has its own
    transition: "none",
    scrollActivationWidth: null,
    postMessage: false,
    keyboardCondition: () => !inControl(),
  });
  document.querySelector(".arrows .back").addEventListener("click", () => Reveal.prev());
  document.querySelector(".arrows .on").addEventListener("click", () => Reveal.next());
  addEventListener("beforeprint", () => Reveal.toggleOverview(false));
  Speaker.keepInStep();
  if (location.protocol !== "file:") window.Explorers?.fetchAhead(); // the connection may not last the lecture
});
