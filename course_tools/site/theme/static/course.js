// Light or dark, the menu on a phone, and whatever is too wide for its column.
(() => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen; // A browser may refuse storage, and the reader's choice then lasts for this page only.
  try { chosen = localStorage.getItem("theme"); } catch {}

  function showTheme() {
    root.dataset.theme = chosen ?? (system.matches ? "dark" : "light");
    document.querySelector(".theme-switch")?.setAttribute("aria-pressed", root.dataset.theme === "dark");
  }

  // A formula in a line cannot break, so a long one scrolls; and what scrolls takes the keyboard.
  function letWideThingsScroll() {
    for (const word of document.querySelectorAll("article .unbroken:not(table *)")) {
      const room = word.closest("p, li, dd, article").clientWidth;
      word.classList.toggle("wide", Math.max(word.offsetWidth, word.scrollWidth) > room);
    }
    for (const box of document.querySelectorAll("article :is(pre, table, .unbroken, mjx-container)")) {
      const scrolls = getComputedStyle(box).overflowX === "auto" && box.scrollWidth > box.clientWidth;
      if (scrolls) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  }

  showTheme();
  system.addEventListener("change", showTheme);

  addEventListener("DOMContentLoaded", async () => {
    showTheme();
    document.querySelector(".theme-switch").addEventListener("click", () => {
      chosen = root.dataset.theme === "dark" ? "light" : "dark";
      try { localStorage.setItem("theme", chosen); } catch {}
      showTheme();
    });

    const menu = document.querySelector(".menu-switch");
    const showMenu = (open) => menu.setAttribute("aria-expanded", open);
    menu.addEventListener("click", () => showMenu(menu.getAttribute("aria-expanded") !== "true"));
    addEventListener("keydown", (event) => event.key === "Escape" && showMenu(false));
    const contents = document.querySelector("nav.contents");
    const here = contents.querySelector(".toctree-l1.current");
    if (here) contents.scrollTop = here.offsetTop + here.offsetHeight + 80 - contents.clientHeight;
    contents.addEventListener("click", (event) => {
      if (event.target.closest("a")) showMenu(false);
    });

    // The article changes size when the window does, and when a solution is unfolded.
    await window.MathJax?.startup?.promise;
    const later = () => requestAnimationFrame(letWideThingsScroll);
    new ResizeObserver(later).observe(document.querySelector("article"));
  });
})();
