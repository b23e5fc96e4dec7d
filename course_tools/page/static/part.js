// A part of a page that the reader fills in, with its Reset, its Undo and its earlier versions.
// Its `input` holds its text, and each kind of part can `refresh` what it shows of that.
import { button, make } from "./dom.js";

export class Part {
  #replaced;
  #list = make("div", { className: "version-list" });
  #reset = button("Reset", () => this.replace({ text: this.blank, outputs: [], ran: [] }));
  #undo = button("Undo", () => {
    this.replace(this.#replaced);
    this.#reset.focus();
    this.#undo.hidden = true;
  }, { hidden: true });
  input = make("textarea", { oninput: () => this.#edited() });
  buttons = [this.#reset, this.#undo];
  earlier = make("details", { className: "versions", hidden: true, ontoggle: () => this.#listVersions() }, make("summary", {}, "Earlier versions"), this.#list);

  constructor(spec, drafts) {
    Object.assign(this, spec, { drafts });
    this.input.value = this.blank;
  }

  get text() {
    return this.input.value;
  }

  // Show the latest draft. The total's code is always the page's own.
  load() {
    const text = this.drafts.of(this.id)[0]?.text ?? this.blank;
    if (text !== this.text && this.kind !== "total") this.input.value = text;
    this.refresh();
    this.#listVersions();
  }

  #edited() {
    this.drafts.save(this.id, { text: this.text });
    this.#undo.hidden = true;
    this.load();
  }

  // Makes `{text, outputs, ran}` the part's work. What it replaces stays among the drafts.
  replace(work) {
    const [latest = { text: this.blank }] = this.drafts.of(this.id);
    if (latest.text !== work.text) [this.#replaced, this.#undo.hidden] = [latest, false];
    this.stop?.();
    this.drafts.save(this.id, work, true);
    this.load();
  }

  #listVersions() {
    const seen = new Set([this.blank, this.text]);
    const others = this.drafts.of(this.id).filter(({ text }) => text.trim() && !seen.has(text) && seen.add(text));
    this.earlier.hidden = !others.length;
    this.#list.replaceChildren(...(this.earlier.open ? others.map((draft) => this.#version(draft)) : []));
  }

  #version(draft) {
    const when = new Date(draft.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const restore = button("Restore", () => {
      this.earlier.open = false;
      this.replace(draft);
      this.#undo.focus();
    });
    const bar = make("div", { className: "cell-bar" }, restore, when, draft.outputs?.length ? " · was run" : "");
    return make("div", {}, bar, make("pre", { tabIndex: 0 }, draft.text));
  }
}
