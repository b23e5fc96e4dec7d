// A written answer, which is typeset as it is typed.
import { make } from "./dom.js";
import { Part } from "./part.js";

const HOW = "Write your proof here, in Markdown, with mathematics between dollar signs.";

export class Proof extends Part {
  #timer;
  #preview = make("div", { className: "proof-preview", role: "group", ariaLabel: `Your proof for ${this.name}, typeset` });

  // It takes the place of the paragraph under its label.
  constructor(spec, drafts) {
    super(spec, drafts);
    Object.assign(this.input, { ariaLabel: `Proof for ${this.name}`, placeholder: HOW });
    const label = [...document.querySelectorAll("article p > strong")].find((one) => one.textContent === `Answer to ${this.name}`);
    const box = make("div", { className: "proof-input" }, this.input, make("div", { className: "cell-bar" }, ...this.buttons));
    label.parentElement.nextElementSibling.replaceWith(make("div", { className: "runnable written" }, box, this.#preview, this.earlier));
  }

  refresh() {
    this.input.rows = Math.min(24, Math.max(5, this.text.split("\n").length + 1));
    if (!this.text && !this.#preview.firstChild) return;
    this.#timer ??= setTimeout(async () => {
      const module = await import("./typeset.js").catch(() => null);
      await window.MathJax?.startup?.promise;
      this.#timer = undefined;
      if (module) module.typeset(this.text, this.#preview);
      else this.#preview.textContent = "The proof cannot be typeset just now. It is saved: reload the page.";
    }, 150);
  }
}
