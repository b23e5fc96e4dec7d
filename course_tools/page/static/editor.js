// A box of code. The reader types in the cell's own textarea until CodeMirror has loaded.
import { make } from "./dom.js";

const editors = [];

// Every box gets CodeMirror at once. If that cannot be fetched, the textareas stay.
export async function upgradeEditors() {
  const module = await import("./codemirror.js").catch(() => null);
  for (const editor of editors) editor.showText ??= module?.takeOver(editor.cell.input);
}

export class Editor {
  // `coloured` is the book's own picture of the text, which shows through until that is changed.
  constructor(cell, coloured) {
    const input = Object.assign(cell.input, { ariaLabel: `Code for ${cell.name}`, spellcheck: false, autocapitalize: "off", wrap: "off" });
    this.cell = cell;
    this.under = make("div", { className: "coloured", ariaHidden: "true" }, make("div", {}, ...coloured.childNodes));
    this.element = make("div", { className: "code-box highlight" }, this.under, input);
    this.element.onpointerenter = input.onfocus = upgradeEditors;
    input.onscroll = () => (this.under.scrollLeft = input.scrollLeft);
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      cell.run();
    }, { capture: true }); // before CodeMirror, which then leaves the key alone
    this.refresh();
    editors.push(this);
  }

  refresh() {
    const { input, text, blank } = this.cell;
    input.rows = text.split("\n").length;
    if (text !== blank) this.under.remove();
    this.showText?.();
  }
}
