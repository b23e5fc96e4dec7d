// A box of code. Its textarea holds the text, and is what the reader types in until CodeMirror has loaded.
import { make } from "./dom.js";

const editors = [];

// Every box gets CodeMirror at once. If that cannot be fetched, the textareas stay.
export async function upgradeEditors() {
  const module = await import("./codemirror.js").catch(() => null);
  for (const editor of editors) editor.showText ??= module?.takeOver(editor.plain);
}

export class Editor {
  // The `cell` is told when it is `edited`, and to `run` at Shift+Enter.
  // `coloured` is the book's own picture of the text, which shows through until that is changed.
  constructor(cell, coloured) {
    this.blank = cell.blank;
    this.plain = make("textarea", { ariaLabel: `Code for ${cell.name}`, spellcheck: false, autocapitalize: "off", wrap: "off" });
    this.under = make("div", { className: "coloured", ariaHidden: "true" }, make("div", {}, ...coloured.childNodes));
    this.element = make("div", { className: "code-box highlight" }, this.under, this.plain);
    this.element.onpointerenter = this.plain.onfocus = upgradeEditors;
    this.plain.onscroll = () => (this.under.scrollLeft = this.plain.scrollLeft);
    this.plain.oninput = () => {
      this.#fit();
      cell.edited();
    };
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      cell.run();
    }, { capture: true }); // before CodeMirror, which then leaves the key alone
    this.text = cell.blank;
    editors.push(this);
  }

  get text() {
    return this.plain.value;
  }

  set text(text) {
    this.plain.value = text;
    this.showText?.();
    this.#fit();
  }

  #fit() {
    this.plain.rows = this.text.split("\n").length;
    if (this.text !== this.blank) this.under.remove();
  }
}
