// Typesets each answer as it comes near the screen, so that a page of thousands opens at once.

window.MathJax = {
  // No package that makes links or styles, or that loads others.
  tex: {
    packages: [
      "base", "ams", "amscd", "boldsymbol", "braket", "cancel", "cases", "centernot", "color", "empheq",
      "enclose", "extpfeil", "gensymb", "mathtools", "newcommand", "noundefined", "textcomp", "textmacros",
      "upgreek", "verb",
    ],
  },
  options: { enableMenu: false },
  startup: {
    typeset: false,
    pageReady() {
      document.head.append(MathJax.svgStylesheet());
      MathJax.startup.document.updateDocument();
      const parts = document.querySelectorAll(".typeset");
      const nearby = new IntersectionObserver((entries) => {
        for (const entry of entries) if (entry.isIntersecting) typeset(entry.target);
      }, { rootMargin: "1500px" });
      parts.forEach((part) => nearby.observe(part));
      [...parts].slice(0, 20).forEach(typeset);
      addEventListener("beforeprint", () => parts.forEach(typeset));
    },
  },
};

function typeset(part) {
  // One student's macros and labels must not change what another wrote.
  const { handlers } = MathJax.startup.input[0].parseOptions;
  for (const kind of ["Command", "Environment", "Delimiter"]) handlers.retrieve(`new-${kind}`).map.clear();
  MathJax.texReset();
  for (const formula of part.querySelectorAll(".tex:not(.set)")) {
    formula.classList.add("set");
    try {
      const set = MathJax.tex2svg(formula.textContent, { display: formula.matches(".display") });
      const error = set.querySelector("[data-mjx-error]");
      if (error) throw new Error(error.dataset.mjxError);
      formula.replaceChildren(set);
    } catch (error) {
      // The marker can still read what the student typed.
      formula.classList.add("failed");
      formula.title = error.message;
    }
  }
}
